package console

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/exporter/report"
	"poolmeter/internal/ledger/control"
	"poolmeter/internal/refusal"
	"poolmeter/rating/impact"
)

// boostPage shows the form for a boost, or the review of adding or ending one.
type boostPage struct {
	poolFrame
	Heading, Button string
	Fields          fields
	Refusal         string
	Review          *report.Boosted
	Costs           []reviewedCost
}

// LedgerOnly says that the platform will not follow by itself.
func (p *boostPage) LedgerOnly() string { return report.LedgerOnly(p.Name) }

// boostChange makes a change of the boosts, or only tries it.
type boostChange func(dryRun bool) (*impact.Boosted, error)

func (v *visit) boost() error {
	pool, err := v.poolFrame("Boost")
	if err != nil {
		return err
	}
	p := &boostPage{poolFrame: pool, Heading: "Add a boost", Button: "Add the boost", Fields: boostFields(pool)}
	typed := v.typedValues()
	for _, input := range p.Fields {
		input.Value = typed.Get(input.Key)
	}
	if !v.isPost() || v.posted("step") == "edit" {
		p.Fields[0].Focus = true
		return v.show(http.StatusOK, "boost", p)
	}
	return v.reviewOrChangeBoosts(p, "The boost is stored.", func(dryRun bool) (*impact.Boosted, error) {
		request, err := v.postedBoost(pool)
		if err != nil {
			return nil, err
		}
		request.DryRun = dryRun
		return control.Boost(v.ctx, v.Ledger, request)
	})
}

func boostFields(p poolFrame) fields {
	all := fields{
		{Key: "cu", Label: "How many more", Kind: numberField, Unit: p.Units()},
		{Key: "reason", Label: "Reason", Kind: textField, Hint: "The invoice's explanation shows it."},
		{Key: "from", Label: "From", Kind: timeField, Optional: true, Hint: "If empty, as soon as it can start."},
		{Key: "until", Label: "Until", Kind: timeField, Hint: "In " + p.Pool.Zone.String() + "."},
	}
	if p.ByPlans() {
		return all
	}
	queue := &field{Key: "queue", Label: "Queue", Kind: choiceField, Hint: "The boost raises its maximum."}
	for _, listed := range p.Pool.Queues {
		queue.Options = append(queue.Options, listed.Name.Text)
	}
	return append(fields{queue}, all...)
}

func (v *visit) postedBoost(p poolFrame) (control.BoostRequest, error) {
	request := control.BoostRequest{
		Pool: p.Name, Queue: v.posted("queue"), Reason: v.posted("reason"), Author: v.caller.Author(),
	}
	var err error
	request.CU, err = parseTypedCUs(v.posted("cu"))
	if err != nil {
		return request, refusal.Invalid.Errorf("the number of %s %w", p.Units(), err)
	}
	request.Until, err = v.postedTime("until", p.Pool.Zone)
	if err != nil || v.posted("from") == "" {
		return request, err
	}
	from, err := v.postedTime("from", p.Pool.Zone)
	request.From = &from
	return request, err
}

func (v *visit) postedTime(key string, zone *civil.Zone) (civil.Instant, error) {
	stamp, err := civil.ParseStamp(strings.TrimSpace(v.posted(key)), civil.UnknownOrder)
	if err != nil {
		return 0, refusal.Invalid.Errorf("%s %s %w", key, catalog.Quote(v.posted(key)), err)
	}
	at, _ := stamp.In(zone)
	return at, nil
}

// endBoost ends the boost that the query names or, with take-back, takes it back.
func (v *visit) endBoost() error {
	pool, err := v.poolFrame("End a boost")
	if err != nil {
		return err
	}
	number, err := strconv.ParseInt(v.query.Get("number"), 10, 64)
	if err != nil || number < 1 {
		return notFound("there is no boost %s", catalog.Quote(v.query.Get("number")))
	}
	request := control.EndBoostRequest{
		Pool: pool.Name, Number: number, TakeBack: v.query.Has("take-back"), Author: v.caller.Author(),
	}
	p := &boostPage{poolFrame: pool, Heading: fmt.Sprint("End boost ", number), Button: "End the boost"}
	if request.TakeBack {
		p.Heading = fmt.Sprint("Take back boost ", number)
		p.Button = "Take it back, for the past too"
	}
	return v.reviewOrChangeBoosts(p, "The boost's end is stored.", func(dryRun bool) (*impact.Boosted, error) {
		request.DryRun = dryRun
		return control.EndBoosts(v.ctx, v.Ledger, request)
	})
}

// reviewOrChangeBoosts makes the change if the button under its review was pressed.
func (v *visit) reviewOrChangeBoosts(p *boostPage, notice string, change boostChange) error {
	agreed := v.isPost() && v.posted("step") == "apply"
	result, err := change(!agreed)
	if isServerFault(err) {
		return err
	}
	if err != nil {
		status, message := v.explain(err)
		p.Refusal = message
		return v.show(status, "boost", p)
	}
	if agreed {
		return v.finish(p.Link("/exceptions"), notice)
	}
	p.Review = new(report.NewBoosted(result))
	p.Costs = reviewedCosts(result.Costs, p.Review.Costs)
	return v.show(http.StatusOK, "boost", p)
}
