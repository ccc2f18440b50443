package report

import (
	"strconv"
	"strings"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/rating/impact"
	"poolmeter/scheduler"
)

// Boosts are some boosts of a pool, by number.
type Boosts []Boost

// Boost is more CUs for a time.
type Boost struct {
	Boost int64        `json:"boost,omitempty"` // left out in a dry run
	Queue string       `json:"queue,omitempty"`
	CU    catalog.CU   `json:"cu"`
	Unit  catalog.Unit `json:"unit,omitempty"`
	From  Time         `json:"from"`
	// To is when it ends, and Until the end that was asked for.
	To         Time   `json:"to"`
	Until      Time   `json:"until"`
	Status     string `json:"status"`
	Reason     string `json:"reason"`
	Author     string `json:"author"`
	RecordedAt Time   `json:"recorded_at"`
	EndedBy    string `json:"ended_by,omitempty"`
}

// NewBoosts returns the view of boosts as they stand at now.
func NewBoosts(boosts scheduler.Boosts, zone *civil.Zone, unit catalog.Unit, now civil.Instant) Boosts {
	return mapList(boosts, func(boost scheduler.Boost) Boost {
		return Boost{
			Boost:      boost.Number,
			Queue:      boost.Queue.Text,
			CU:         boost.CU,
			Unit:       unit,
			From:       timeIn(zone, boost.From),
			To:         timeIn(zone, boost.To),
			Until:      timeIn(zone, boost.Until),
			Status:     string(boost.Status(now)),
			Reason:     boost.Reason,
			Author:     boost.Author,
			RecordedAt: timeIn(zone, boost.RecordedAt),
			EndedBy:    boost.EndedBy,
		}
	})
}

// BoostsIn returns the view of the boosts that were asked for some part of span.
func BoostsIn(plan scheduler.Plan, span civil.Span, now civil.Instant) Boosts {
	return NewBoosts(plan.Boosts.AskedIn(span), plan.Near(now).Zone, plan.Unit(), now)
}

// Text implements View.
func (boosts Boosts) Text() string {
	if len(boosts) == 0 {
		return "The pool has no boosts.\n"
	}
	return tableText(boosts.headings("Boost"), mapList(boosts, Boost.cells))
}

func (boosts Boosts) headings(first string) []string {
	return []string{
		first, "Queue", ">More " + boosts[0].Unit.Plural(), zonedHeading("From", boosts[0].From), "To",
		"Status", "By", "Reason",
	}
}

func (b Boost) cells() []string {
	number := "new"
	if b.Boost != 0 {
		number = strconv.FormatInt(b.Boost, 10)
	}
	status := b.Status
	if b.EndedBy != "" {
		status += " (ended by " + b.EndedBy + ")"
	}
	return []string{number, b.Queue, Count(b.CU), b.From.String(), b.End().shortAfter(b.From), status, b.Author, b.Reason}
}

// End is the end to show. For a cancelled boost, that is the one that was asked for.
func (b Boost) End() Time {
	if b.To.At == b.From.At {
		return b.Until
	}
	return b.To
}

// Boosted is what adding, ending or taking back boosts does.
type Boosted struct {
	Pool   string `json:"pool"`
	DryRun bool   `json:"dry_run"`
	// Repeated is true if the very same boost was on record already.
	Repeated bool         `json:"repeated"`
	Boosts   Boosts       `json:"boosts"`
	Costs    []CostChange `json:"costs"`
	Warnings []string     `json:"warnings"`
	// LedgerOnly is true for a pool without a driver.
	LedgerOnly bool `json:"ledger_only"`
}

// NewBoosted returns the view of a change of boosts.
func NewBoosted(result *impact.Boosted) Boosted {
	pool := result.Pool
	return Boosted{
		Pool:       pool.Name.Text,
		DryRun:     result.DryRun,
		Repeated:   result.Repeated,
		Boosts:     NewBoosts(result.Boosts, pool.Near(result.Now).Zone, pool.Unit(), result.Now),
		Costs:      mapList(result.Costs, newCostChange),
		Warnings:   append([]string{}, result.Warnings...),
		LedgerOnly: pool.Driver.Key == "",
	}
}

// Text implements View.
func (b Boosted) Text() string {
	var p Page
	switch {
	case b.Repeated:
		p.Linef("Pool %s has this very boost already, so nothing was added. For a second one, give another reason.", b.Pool)
	case b.DryRun:
		p.Linef("A dry run for pool %s: nothing was stored.", b.Pool)
	default:
		p.Linef("Stored for pool %s.", b.Pool)
	}
	p.Table(b.Boosts.headings("Boost"), mapList(b.Boosts, Boost.cells))
	p.tableIfAny(costChangeHeadings, mapList(b.Costs, CostChange.cells))
	if b.LedgerOnly && !b.Repeated {
		p.Gap()
		p.Linef("%s", LedgerOnly(b.Pool))
	}
	for _, warning := range b.Warnings {
		p.Gap()
		p.Linef("Warning: %s", warning)
	}
	return p.String()
}

func boostNumbers(boosts scheduler.Boosts) []int64 {
	return mapList(boosts, func(boost scheduler.Boost) int64 { return boost.Number })
}

func (r Range) boostsCell() string {
	return strings.Join(mapList(r.Boosts, func(number int64) string { return strconv.FormatInt(number, 10) }), ", ")
}
