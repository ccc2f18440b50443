package report

import (
	"maps"
	"slices"
	"strings"
)

// Text implements View.
func (ranges Preview) Text() string {
	if len(ranges) == 0 {
		return "The pool does not exist at that time.\n"
	}
	from := zonedHeading("From", ranges[0].From)
	units := ranges[0].Unit.Plural()
	if ranges[0].billedByUse {
		return "The pool is billed by use, so it plans nothing but its subscription.\n\n" +
			tableText([]string{from, "To", ">Subscribed " + units}, mapList(ranges, Range.subscriptionCells))
	}
	headings := []string{from, "To", ">Planned " + units, ">Subscribed", "Allocation"}
	rows := mapList(ranges, Range.cells)
	if slices.ContainsFunc(ranges, func(r Range) bool { return len(r.Boosts) > 0 }) {
		headings = append(headings, "Boosts")
		for i, r := range ranges {
			rows[i] = append(rows[i], r.boostsCell())
		}
	}
	return tableText(headings, rows)
}

func (r Range) subscriptionCells() []string {
	return []string{r.From.String(), r.To.shortAfter(r.From), Count(r.SubscribedCU)}
}

func (r Range) cells() []string {
	var allocations []string
	for _, queue := range slices.Sorted(maps.Keys(r.Queues)) {
		allocations = append(allocations, queue+" "+Count(r.Queues[queue]))
	}
	return []string{
		r.From.String(), r.To.shortAfter(r.From),
		Count(r.PlannedCU), Count(r.SubscribedCU), strings.Join(allocations, ", "),
	}
}

// Text implements View.
func (runs History) Text() string {
	if len(runs) == 0 {
		return "The pool has no runs in that month so far; preview shows those to come.\n"
	}
	headings := []string{
		"Schedule", "Plan", ">Elastic " + runs[0].Unit.Plural(),
		zonedHeading("Plan start", runs[0].PlanStart), "Plan end",
		"Actual start", "Actual end", "Status",
	}
	rows := mapList(runs, Run.cells)
	if runs.anyIsBilled() {
		headings = append(headings, ">Billed "+runs[0].Unit.String()+"-hours", ">Cost")
		for i, run := range runs {
			rows[i] = append(rows[i], run.billedQuantity, run.cost)
		}
	}
	return tableText(headings, rows)
}

func (r Run) cells() []string {
	actualStart := markIfAssumed(r.ActualStart.shortAfter(r.PlanStart), r.StartAssumed)
	status := r.Status
	if r.Reason != "" {
		status += ": " + r.Reason
	}
	if r.Stop != nil {
		status += ": " + r.Stop.words(r.PlanStart)
	}
	return []string{
		r.Schedule, r.Plan, Count(r.ElasticCU),
		r.PlanStart.String(), r.PlanEnd.shortAfter(r.PlanStart),
		actualStart, r.ActualEnd.shortAfter(r.PlanStart), status,
	}
}

// Text implements View.
func (s Stopped) Text() string {
	var p Page
	p.Linef("Stopped the run of %s in pool %s that began at %s. Its plan end is now %s.",
		s.Schedule, s.Pool, s.PlanStart, s.PlanEnd.Zoned())
	if s.LedgerOnly {
		p.Linef("%s", LedgerOnly(s.Pool))
	}
	return p.String()
}

// Text implements View.
func (resizes Resizes) Text() string {
	if len(resizes) == 0 {
		return "The pool has not been resized in that month so far.\n"
	}
	units := resizes[0].Unit.Plural()
	headings := []string{
		zonedHeading("Resized", resizes[0].At), ">From " + units, ">To " + units, "Why", "Result", "Written",
	}
	return tableText(headings, mapList(resizes, Resize.cells))
}

func (r Resize) cells() []string {
	return []string{r.At.String(), Count(r.FromCU), Count(r.ToCU), r.Why, r.Result, r.Change}
}
