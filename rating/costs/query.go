// Package costs answers "who spent what, when". It cuts cost rows by any dimensions,
// and rounds the result so that it agrees with the invoices.
package costs

import (
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/refusal"
	"poolmeter/rating"
	"poolmeter/rating/invoice"
	"poolmeter/rating/money"
	"poolmeter/rating/pricing"
)

// Query asks what was spent.
type Query struct {
	Range Range
	By    []Dimension
	// Where keeps the rows that pass every filter. LimitedTo adds those that limit what a caller sees.
	Where []Filter
	// Against, if set, is a month to compare with.
	Against *civil.Month

	// before, if set, is the range to compare with. It comes from Against, or from BreakDown.
	before *Range
	// withDays gives each row its days.
	withDays bool
	// shortlisted, if set, makes the query a list of jobs: it keeps apart those that share an ID, and remembers their
	// details. It needs only so many of the dearest.
	shortlisted int
	// maxRows, if set, takes the place of MaxRows.
	maxRows int
	// limited is set by LimitedTo.
	limited bool
}

// Range is the dates from From up to, but not including, To. Each account reads them on its own clock.
type Range struct{ From, To civil.Date }

// MonthRange returns the dates of a month.
func MonthRange(month civil.Month) Range { return Range{month.First(), (month + 1).First()} }

// Source is where a query reads from.
type Source struct {
	History *catalog.History
	Now     civil.Instant
	// Periods serves pools' costs with no period longer than a grain.
	Periods     func(grain pricing.Grain) pricing.Periods
	Charges     pricing.Charges
	Scans       rating.Scans
	Jobs        Jobs
	ManualLines func(account catalog.Key, month civil.Month) ([]invoice.ManualEntry, error)
	// HasJobs, if set, spares a query about jobs the hours of a pool that has none in a span.
	HasJobs func(pool *catalog.Timeline, span civil.Span) (bool, error)
	// Narrow, if set, limits every query to what the caller may see.
	Narrow func(Query) Query
	// RecordedTeams returns those that an account's facts name, which the catalog need not have.
	RecordedTeams func(account catalog.Key) ([]catalog.Name, error)

	// rewound is true if Now lies in the past.
	rewound bool
}

// Result is the answer to a query.
type Result struct {
	Query
	// Rows are by currency, then by each dimension in turn.
	Rows []Row
}

// Totals returns the sum of the rows of each currency. Its Values are all empty.
func (r *Result) Totals() []Row {
	var totals []Row
	for _, rows := range partition(r.Rows, func(row Row) catalog.Currency { return row.Amount.Currency }) {
		zero := money.Zero(rows[0].Amount.Currency)
		total := Row{Values: make([]string, len(r.By)), Amount: zero}
		previous, causes := zero, exactCauses{}
		for _, row := range rows {
			total.Amount = total.Amount.Plus(row.Amount)
			total.Used += row.Used
			for unit, used := range row.NotInCUs {
				total.NotInCUs.add(unit, used)
			}
			if row.Comparison == nil {
				continue
			}
			previous = previous.Plus(row.Previous)
			for _, cause := range row.Causes {
				causes.add(cause.Cause, cause.Amount.Rat())
			}
			for cause, rest := range row.roundedAway {
				causes.add(cause, rest)
			}
		}
		if r.Compares() {
			change := total.Amount.Minus(previous)
			total.Comparison = newComparison(previous, change, causes)
		}
		totals = append(totals, total)
	}
	return totals
}

// Dearest returns so many rows of each currency that cost most. It passes over those without cost or a first value.
func (r *Result) Dearest(count int) []Row {
	var dearest []Row
	for _, rows := range partition(r.Rows, func(row Row) catalog.Currency { return row.Amount.Currency }) {
		rows = slices.DeleteFunc(rows, func(row Row) bool { return row.Values[0] == "" || row.Amount.IsZero() })
		slices.SortStableFunc(rows, func(a, b Row) int { return b.Amount.Minor.Cmp(a.Amount.Minor) })
		dearest = append(dearest, rows[:min(len(rows), count)]...)
	}
	return dearest
}

// Row is what was spent for one value of each dimension, before tax.
type Row struct {
	// Values has one for each dimension of the query. It is empty where the row lacks that dimension.
	Values []string
	Amount money.Amount
	Used   rating.MilliCUSeconds
	// NotInCUs is the part of Used that is from pools with a unit of their own.
	NotInCUs UsedByUnit
	// ScansAndFeesOnly is true if the row is grouped by queue, and that is only the name of a team that stands in for one.
	ScansAndFeesOnly bool
	// Days is only there in a Breakdown. It is in order, and lacks the manual lines.
	Days []DayAmount
	// Comparison is nil unless the query compares.
	*Comparison
}

// Comparison sets a row against the same row in another month.
type Comparison struct {
	Previous, Change money.Amount
	// Causes add up to the change. The largest comes first.
	Causes []CauseAmount

	// roundedAway is what rounding took from each cause. A total puts it back, so that causes which cancel out
	// among its rows leave no stray cent.
	roundedAway exactCauses
}

// Run answers a query.
func Run(source Source, query Query) (*Result, error) {
	if query.Against != nil {
		query.before = new(MonthRange(*query.Against))
	}
	return run(source, source, query)
}

// Compares reports whether the rows are set against those of another range.
func (q Query) Compares() bool { return q.Against != nil || q.before != nil }

// run reads the range to compare with from a source of its own.
func run(source, earlier Source, query Query) (*Result, error) {
	query, err := query.resolve(source)
	if err != nil {
		return nil, err
	}
	current, err := gather(source, query, query.Range)
	if err != nil {
		return nil, err
	}
	if err := current.checkTeams(); err != nil {
		return nil, err
	}
	if query.before == nil {
		return &Result{query, rowsOf(current.rounded(), query.By)}, nil
	}
	withoutDays := query
	withoutDays.withDays = false
	previous, err := gather(earlier, withoutDays, *query.before)
	if err != nil {
		return nil, err
	}
	return &Result{query, rowsOf(compare(previous, current), query.By)}, nil
}

// resolve narrows and checks a query, and lets its filters find what has been renamed.
func (q Query) resolve(source Source) (Query, error) {
	if source.Narrow != nil {
		q = source.Narrow(q)
	}
	history := source.History
	if err := q.check(history); err != nil {
		return Query{}, err
	}
	q.Where = slices.Clone(q.Where)
	for i, filter := range q.Where {
		q.Where[i] = filter.withCurrentNames(history)
	}
	return q, nil
}

// mentions reports whether the query groups or filters by any of some dimensions.
func (q Query) mentions(dimensions ...Dimension) bool {
	filters := func(f Filter) bool { return slices.Contains(dimensions, f.Dimension) }
	return q.groupsBy(dimensions...) || slices.ContainsFunc(q.Where, filters)
}

func (q Query) listsJobs() bool { return q.shortlisted > 0 }

func (q Query) groupsBy(dimensions ...Dimension) bool {
	return slices.ContainsFunc(q.By, func(d Dimension) bool { return slices.Contains(dimensions, d) })
}

func (q Query) check(history *catalog.History) error {
	for i, dimension := range q.By {
		if slices.Contains(q.By[:i], dimension) {
			return refusal.Invalid.Errorf("the dimension %s is named twice", dimension)
		}
	}
	if q.limited {
		return nil // A refusal would tell which accounts and pools there are.
	}
	for _, filter := range q.Where {
		if err := filter.check(history); err != nil {
			return err
		}
	}
	return nil
}
