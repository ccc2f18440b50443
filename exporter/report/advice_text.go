package report

import (
	"fmt"
	"slices"
	"strings"

	"poolmeter/catalog"
	"poolmeter/rating/advisor"
)

// Text implements View.
func (advices Advices) Text() string { return strings.Join(mapList(advices, Advice.Text), "\n") }

// Text implements View.
func (a Advice) Text() string {
	var p Page
	p.Linef("Pool %s, from %s to %s", catalog.Quote(a.Pool), a.From, a.To.Zoned())
	if a.Followed != nil {
		p.Gap()
		p.Linef("%s", a.Followed.Sentence)
	}
	// The recommendation comes first.
	if a.SubscriptionIsBackground() {
		a.writeShape(&p)
		a.writeSubscription(&p)
	} else {
		a.writeSubscription(&p)
		a.writeShape(&p)
	}
	if a.Package != nil {
		a.writeWords(&p, a.Package.Recommendation)
	}
	for _, skipped := range a.Skipped {
		p.Gap()
		p.Linef("No advice on the %s: %s.", skipped.Topic, skipped.Reason)
	}
	return p.String()
}

// SavingBasis says why the review of a change shows other amounts than the advice.
const SavingBasis = "The advice prices the recorded use for 730 hours, with readings and scale-in charges. " +
	"The review of the change prices calendar months of the whole account as planned, so its amounts differ."

func (a Advice) writeWords(p *Page, words Recommendation) {
	p.Gap()
	heading := upperFirst(string(words.Topic))
	cannotBeFollowed := words.Topic == advisor.OnSubscription && !words.Writable
	if a.Recommends(words.Topic) && !words.Keep && !cannotBeFollowed {
		heading = "Recommended"
	}
	p.Linef("%s: %s", heading, words.Sentence)
	for _, note := range words.Notes {
		p.Linef("  %s", note)
	}
	if words.Writable {
		p.Linef("  %s", SavingBasis)
	}
}

func (a Advice) writeSubscription(p *Page) {
	switch {
	case a.Subscription == nil:
		return
	case a.SubscriptionIsBackground():
		p.Gap()
		p.Linef("For comparison, what each subscription would have cost with the pool sized as it was:")
	default:
		a.writeWords(p, a.Subscription.Recommendation)
	}
	var rows [][]string
	for _, point := range a.Subscription.Curve {
		rows = append(rows, []string{Count(point.CU), Grouped(point.Cost), a.marksOfSize(point.CU)})
	}
	p.Table([]string{">Subscribed " + a.Unit.Plural(), ">" + a.Currency + " for the range", ""}, rows)
}

// marksOfSize says whether a size is the current or the best one. After a change of the catalog, both are of the past.
func (a Advice) marksOfSize(size catalog.CU) string {
	current := "current"
	best := "best"
	if a.CatalogChanged != nil {
		current = "held then"
		best = "best then"
	}
	var marks []string
	if size == a.Subscription.CurrentCU {
		marks = append(marks, current)
	}
	if size == a.Subscription.BestCU {
		marks = append(marks, best)
	}
	return strings.Join(marks, ", ")
}

func (a Advice) writeShape(p *Page) {
	view := a.Shape()
	if view == nil {
		return
	}
	a.writeWords(p, view.Recommendation)
	if !view.Keep {
		runs := append(runRows("current", view.CurrentRuns), runRows("proposed", view.Runs)...)
		p.tableIfAny([]string{"Schedules", "Days", "Period", ">Elastic " + a.Unit.Plural()}, runs)
		headings := []string{"Queue", "Days", "Catalog", "Hours and maximum " + a.Unit.Plural()}
		p.tableIfAny(headings, slices.Concat(mapList(view.Maximums, AdvisedMaximum.rows)...))
	}
	hoursShort := ">" + a.Unit.Hours() + " short"
	headings := []string{"Days", "Catalog", ">" + a.Currency, ">Covered", ">Minutes short", hoursShort}
	p.Table(headings, [][]string{
		view.Fitted.Current.cells("earlier, to "+view.Fitted.To.String(), "current"),
		view.Fitted.Proposed.cells("", "proposed"),
		view.HeldOut.Current.cells("latest", "current"),
		view.HeldOut.Proposed.cells("", "proposed"),
	})
}

func runRows(whichCatalog string, runs []AdvisedRun) [][]string {
	return mapList(runs, func(r AdvisedRun) []string {
		return []string{whichCatalog, r.When(), r.Period, Count(r.ElasticCU)}
	})
}

// When names the days, with their exceptions.
func (r AdvisedRun) When() string {
	if len(r.Except) == 0 {
		return r.Days
	}
	return r.Days + ", except " + strings.Join(r.Except, ", ")
}

func (m AdvisedMaximum) rows() [][]string {
	var rows [][]string
	for _, days := range m.ByDays {
		rows = append(rows, periodRows([]string{m.Queue, days.Days, "current"}, days.CurrentMaxCU)...)
		rows = append(rows, periodRows([]string{"", "", "proposed"}, days.MaxCU)...)
	}
	return rows
}

// periodsPerRow keeps a day with 24 different maximums within a terminal's width.
const periodsPerRow = 6

// periodRows lists a day's maximums in as many rows as they need. The first has the labels.
func periodRows(labels []string, maximums [24]catalog.CU) [][]string {
	var rows [][]string
	for periods := range slices.Chunk(hourlyPeriods(maximums), periodsPerRow) {
		rows = append(rows, append(labels, strings.Join(periods, ", ")))
		labels = make([]string, len(labels))
	}
	return rows
}

func (o AdviceOutcome) cells(days, whichCatalog string) []string {
	return []string{
		days, whichCatalog, Grouped(o.Cost),
		o.Shortfall.CoveredPercent + "%", Count(o.Shortfall.Minutes), Grouped(o.Shortfall.CUHours),
	}
}

// hourlyPeriods lists maximums, with equal hours joined.
func hourlyPeriods(maximums [24]catalog.CU) []string {
	var periods []string
	start := 0
	for end := 1; end <= len(maximums); end++ {
		if end < len(maximums) && maximums[end] == maximums[start] {
			continue
		}
		periods = append(periods, fmt.Sprintf("%02d-%02d: %d", start, end, maximums[start]))
		start = end
	}
	return periods
}
