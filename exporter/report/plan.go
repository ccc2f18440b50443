package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/scheduler"
)

// Preview is a pool's planned CUs and their allocation through some days.
type Preview []Range

// Range is a time with one planned size and one allocation.
type Range struct {
	From         Time                  `json:"from"`
	To           Time                  `json:"to"`
	PlannedCU    catalog.CU            `json:"planned_cu"`
	SubscribedCU catalog.CU            `json:"subscribed_cu"`
	Queues       map[string]catalog.CU `json:"queues"`
}

// NewPreview shapes ranges.
func NewPreview(ranges []scheduler.Range, zone *civil.Zone) Preview {
	return each(ranges, func(r scheduler.Range) Range {
		queues := make(map[string]catalog.CU, len(r.Allocations))
		for _, a := range r.Allocations {
			queues[a.Queue.Name.Text] = a.CU
		}
		return Range{Time{r.From, zone}, Time{r.To, zone}, r.PlannedCU, r.SubscribedCU, queues}
	})
}

// Text implements View.
func (ranges Preview) Text() string {
	if len(ranges) == 0 {
		return "The pool does not exist at that time.\n"
	}
	var p Page
	p.Table([]string{fmt.Sprintf("From (%s)", ranges[0].From.Zone), "To", ">Planned CUs", ">Subscribed", "Allocation"}, each(ranges, func(r Range) []string {
		shares := each(slices.Sorted(maps.Keys(r.Queues)), func(name string) string { return name + " " + Count(r.Queues[name]) })
		return []string{r.From.String(), r.To.after(r.From), Count(r.PlannedCU), Count(r.SubscribedCU), strings.Join(shares, ", ")}
	}))
	return p.String()
}

// History is a pool's runs, by plan start.
type History []Run

// Run is one schedule on one date.
type Run struct {
	Schedule     string     `json:"schedule"`
	Plan         string     `json:"plan"`
	ElasticCU    catalog.CU `json:"elastic_cu"`
	PlanStart    Time       `json:"plan_start"`
	PlanEnd      Time       `json:"plan_end"`
	ActualStart  Time       `json:"actual_start"`
	ActualEnd    Time       `json:"actual_end"`
	StartAssumed bool       `json:"start_assumed"`
	Status       string     `json:"status"`
	Reason       string     `json:"reason,omitempty"`
}

// NewHistory shapes runs.
func NewHistory(runs []scheduler.Progress, zone *civil.Zone) History {
	return each(runs, func(r scheduler.Progress) Run {
		return Run{
			r.Schedule.Text, r.Plan.Text, r.ElasticCU,
			Time{r.PlanStart, zone}, Time{r.PlanEnd, zone}, Time{r.ActualStart, zone}, Time{r.ActualEnd, zone},
			r.StartAssumed, string(r.Status), r.Reason,
		}
	})
}

// Text implements View.
func (runs History) Text() string {
	if len(runs) == 0 {
		return "The pool has no runs in that month so far; preview shows those to come.\n"
	}
	var p Page
	headings := []string{"Schedule", "Plan", ">Elastic CUs", fmt.Sprintf("Plan start (%s)", runs[0].PlanStart.Zone), "Plan end", "Actual start", "Actual end", "Status"}
	p.Table(headings, each(runs, func(r Run) []string {
		start, status := r.ActualStart.after(r.PlanStart), r.Status
		if r.StartAssumed {
			start += " (assumed)"
		}
		if r.Reason != "" {
			status += ": " + r.Reason
		}
		return []string{r.Schedule, r.Plan, Count(r.ElasticCU), r.PlanStart.String(), r.PlanEnd.after(r.PlanStart), start, r.ActualEnd.after(r.PlanStart), status}
	}))
	return p.String()
}

// Stopped is a run after a stop.
type Stopped struct {
	Pool      string `json:"pool"`
	Schedule  string `json:"schedule"`
	PlanStart Time   `json:"plan_start"`
	PlanEnd   Time   `json:"plan_end"`
	// LedgerOnly is true for a pool without a driver.
	LedgerOnly bool `json:"ledger_only"`
}

// NewStopped shapes a stopped run.
func NewStopped(pool *catalog.Timeline, run scheduler.Run) Stopped {
	zone := pool.Near(run.PlanStart).Zone
	return Stopped{pool.Name.Text, run.Schedule.Text, Time{run.PlanStart, zone}, Time{run.PlanEnd, zone}, pool.Driver.Key == ""}
}

// Text implements View.
func (s Stopped) Text() string {
	var p Page
	p.Linef("Stopped the run of %s in pool %s that began at %s. Its plan end is now %s.", s.Schedule, s.Pool, s.PlanStart, s.PlanEnd.Zoned())
	if s.LedgerOnly {
		p.Linef("%s", LedgerOnly(s.Pool))
	}
	return p.String()
}

// Resizes are the changes of a pool's size and allocation, in order.
type Resizes []Resize

// Resize is one change, and what came of it.
type Resize struct {
	At     Time       `json:"at"`
	FromCU catalog.CU `json:"from_cu"`
	ToCU   catalog.CU `json:"to_cu"`
	Why    string     `json:"why"`
	Change string     `json:"change,omitempty"`
	Result string     `json:"result"`
}

// NewResizes shapes resizes.
func NewResizes(resizes []scheduler.Resize, zone *civil.Zone) Resizes {
	return each(resizes, func(r scheduler.Resize) Resize {
		return Resize{Time{r.At, zone}, r.FromCU, r.ToCU, r.Why, r.Change, r.Result}
	})
}

// Text implements View.
func (resizes Resizes) Text() string {
	if len(resizes) == 0 {
		return "The pool has not been resized in that month so far.\n"
	}
	var p Page
	p.Table([]string{fmt.Sprintf("Resized (%s)", resizes[0].At.Zone), ">From CUs", ">To CUs", "Why", "Result", "Written"}, each(resizes, func(r Resize) []string {
		return []string{r.At.String(), Count(r.FromCU), Count(r.ToCU), r.Why, r.Result, r.Change}
	}))
	return p.String()
}
