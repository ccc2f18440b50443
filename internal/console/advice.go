package console

import (
	"net/http"
	"slices"
	"strings"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/exporter/report"
	"poolmeter/internal/console/chart"
	"poolmeter/internal/ledger/revisions"
	"poolmeter/internal/refusal"
	"poolmeter/rating/advisor"
	"poolmeter/rating/money"
)

// advisedPerPage is small, since each pool takes a search through weeks of usage.
const advisedPerPage = 6

type adviceListPage struct {
	frame
	Pools paged[adviceRow]
}

// adviceRow has either a pool's recommendation, or the reason why there is none.
type adviceRow struct {
	Pool     string
	Verdict  *adviceVerdict
	Followed *report.FollowedAdvice
	Refusal  string
}

// adviceVerdict is a pool's one recommendation.
type adviceVerdict struct {
	*report.Recommendation
	Badge, Tone string
}

// newAdviceVerdict is green only for a saving, which the advisor never recommends at the cost of the cover.
func newAdviceVerdict(advice *advisor.Advice, worded report.Advice) *adviceVerdict {
	piece := advice.Recommended()
	if piece == nil {
		return nil
	}
	verdict := func(tone, badge string) *adviceVerdict {
		return &adviceVerdict{Recommendation: worded.Recommendation, Tone: tone, Badge: badge}
	}
	aMonth := func(sum money.Amount) string { return amount(sum) + " " + sum.Currency.Code + " a month" }
	switch {
	case piece.Keep && advice.Reshaping() != nil && !advice.Reshaping().CurrentHolds:
		return verdict("bad", "Falls short")
	case piece.Keep:
		return verdict("plain", "Keep")
	case piece.MonthlySaving.IsZero():
		return verdict("plain", "Costs the same")
	case piece.MonthlySaving.Minor.Sign() < 0:
		return verdict("warn", "Costs "+aMonth(piece.MonthlySaving.Negated()))
	}
	return verdict("good", "Saves "+aMonth(piece.MonthlySaving))
}

func (v *visit) adviceList() error {
	history, err := v.Ledger.Catalog(v.ctx)
	if err != nil {
		return err
	}
	var rows []adviceRow
	for _, pool := range history.Pools() {
		if pool.At(v.now) != nil && history.ShowsAt(pool, v.now) {
			rows = append(rows, adviceRow{Pool: pool.Name.Text})
		}
	}
	rows = search(v, rows, func(r adviceRow) string { return r.Pool })
	p := adviceListPage{frame: v.frame("advice", "Advice"), Pools: pageOf(v, "pools", advisedPerPage, rows)}
	for i := range p.Pools.Rows {
		if err := v.addAdvice(&p.Pools.Rows[i]); err != nil {
			return err
		}
	}
	return v.show(http.StatusOK, "advice-list", p)
}

func (v *visit) addAdvice(row *adviceRow) error {
	review, err := revisions.Advise(v.ctx, v.Ledger, advisor.Request{Pool: row.Pool})
	if isServerFault(err) {
		return err
	}
	if err != nil {
		row.Refusal = wording.Message(err)
		return nil
	}
	worded := report.NewAdvices(review, wording)[0]
	row.Verdict = newAdviceVerdict(review.Pools[0], worded)
	row.Followed = worded.Followed
	return nil
}

// adviceDates are the first and the last day to learn from.
type adviceDates struct{ First, Last civil.Date }

// parameters returns the dates as pairs for a link.
func (d adviceDates) parameters() []string {
	return []string{"from", d.First.String(), "to", d.Last.String()}
}

// askedAdviceDates reads them from the query. The default is the advisor's own.
func (v *visit) askedAdviceDates(zone *civil.Zone) (adviceDates, error) {
	weeks, err := advisor.LastWeeks(zone, v.now)
	if err != nil {
		return adviceDates{}, err
	}
	first, err := v.date("from", zone.Date(weeks.From))
	if err != nil {
		return adviceDates{}, err
	}
	last, err := v.date("to", zone.Date(weeks.To-1))
	return adviceDates{First: first, Last: last}, err
}

func (v *visit) advise(pool string, dates adviceDates) (*advisor.Review, error) {
	if dates.First > dates.Last {
		return nil, refusal.Invalid.Errorf("the first date, %s, is after the last, %s; swap them", dates.First, dates.Last)
	}
	onPoolsClock := func(zone *civil.Zone, _ civil.Instant) (civil.Span, error) {
		return zone.Dates(dates.First, dates.Last), nil
	}
	request := advisor.Request{Pool: pool, Range: onPoolsClock}
	if typed := strings.TrimSpace(v.query.Get("package_price")); typed != "" {
		price, err := parseTypedPrice(typed)
		if err != nil {
			return nil, refusal.Invalid.Errorf("the package price: %w", err)
		}
		request.PackagePrice = &price
	}
	return revisions.Advise(v.ctx, v.Ledger, request)
}

type advicePage struct {
	poolFrame
	Dates          adviceDates
	Refusal        string
	Advice         report.Advice
	Verdict        *adviceVerdict
	Curve, Profile *chart.Chart
}

// ApplyLink leads to the review of a piece of advice.
func (p advicePage) ApplyLink(topic advisor.Topic) string {
	return p.Link("/edit/advice", append(p.Dates.parameters(), "topic", string(topic))...)
}

func (v *visit) advice() error {
	pool, err := v.poolFrame("Advice")
	if err != nil {
		return err
	}
	dates, err := v.askedAdviceDates(pool.Pool.Zone)
	if err != nil {
		return err
	}
	p := advicePage{poolFrame: pool, Dates: dates}
	p.Section = "advice"
	review, err := v.advise(p.Name, dates)
	if isServerFault(err) {
		return err
	}
	if err != nil {
		p.Refusal = wording.Message(err)
	} else {
		p.addReview(review)
	}
	return v.show(http.StatusOK, "advice", p)
}

func (p *advicePage) addReview(review *advisor.Review) {
	p.Advice = report.NewAdvices(review, wording)[0]
	advice := review.Pools[0]
	p.Verdict = newAdviceVerdict(advice, p.Advice)
	if advice.Subscription != nil && len(advice.Subscription.Curve) > 0 {
		p.Curve = costCurveChart(advice.Subscription, advice.Unit)
	}
	reshaping := advice.Reshaping()
	if reshaping != nil && len(reshaping.Profile) > 0 {
		p.Profile = profileChart(reshaping.Profile, p.Pool.Zone, advice.Unit)
	}
}

func adviceForm(e *poolEdit) (*form, error) {
	dates, err := e.askedAdviceDates(e.pool.Zone)
	if err != nil {
		return nil, err
	}
	review, err := e.advise(e.pool.Name.Text, dates)
	if err != nil {
		return nil, err
	}
	topic := advisor.Topic(e.query.Get("topic"))
	piece := review.Pools[0].Piece(topic)
	back := e.link("/pool/advice", dates.parameters()...)
	switch {
	case piece == nil:
		return nil, notFound("there is no advice on %s", catalog.Quote(string(topic)))
	case !piece.Writable() && review.Pools[0].Followed != nil:
		return &form{Back: back, done: "This advice is already applied."}, nil
	case !piece.Writable():
		return &form{Back: back, done: "This advice changes nothing."}, nil
	}
	words := report.NewAdvices(review, wording)[0].OnTopic(topic)
	return &form{
		Heading: "Follow the advice on the " + string(topic),
		Back:    back,
		Undated: true,
		Reasons: slices.Concat([]string{words.Sentence}, words.Notes, []string{report.SavingBasis}),
		rewrite: func(string) (string, error) { return review.Catalog(piece) },
	}, nil
}
