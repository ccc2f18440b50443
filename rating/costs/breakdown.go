package costs

import (
	"maps"
	"math/big"
	"slices"

	"poolmeter/catalog/civil"
	"poolmeter/rating/money"
)

// Breakdown is a result whose rows also have their days, which one pass over the costs gives.
type Breakdown struct {
	*Result
	// Before is the range that the rows are compared with, or nil.
	Before *Range
	// BeforeUntil is where Before was cut off, since the query's own range is still running. It is civil.Never if
	// all of it counts.
	BeforeUntil civil.Instant
}

// DayAmount is a row's cost on one day.
type DayAmount struct {
	Day    civil.Date
	Amount money.Amount
}

// SourceAsOf serves the costs as they stand at an instant.
type SourceAsOf func(now civil.Instant) Source

// BreakDown answers a query, and compares it with another range unless that is nil. A range that is still running is
// set against what the other had cost when it had run as long.
func BreakDown(sourceAsOf SourceAsOf, now civil.Instant, query Query, before *Range) (*Breakdown, error) {
	source := sourceAsOf(now)
	query.withDays = true
	query.before = before
	breakdown := &Breakdown{Before: before, BeforeUntil: civil.Never}
	earlier := source
	zone := source.History.Zone()
	today := zone.Date(now)
	if before != nil && before.From < query.Range.From && query.Range.From <= today && today < query.Range.To {
		then := zone.At(before.From+today-query.Range.From, secondsOnTheClock(now, zone))
		earlier = sourceAsOf(max(then, civil.Earliest))
		earlier.rewound = true
		if zone.Date(then) < before.To {
			breakdown.BeforeUntil = then
		}
	}
	var err error
	breakdown.Result, err = run(source, earlier, query)
	return breakdown, err
}

func (c *cell) addToDay(day civil.Date, fine *big.Int) {
	if c.days == nil {
		c.days = map[civil.Date]*big.Int{}
	}
	sum := c.days[day]
	if sum == nil {
		sum = new(big.Int)
		c.days[day] = sum
	}
	sum.Add(sum, fine)
}

// roundedDays add up to the cell's amount without its manual lines, which have no day.
func (c *cell) roundedDays() []DayAmount {
	if len(c.days) == 0 {
		return nil
	}
	dates := slices.Sorted(maps.Keys(c.days))
	fine := make([]*big.Int, len(dates))
	for i, date := range dates {
		fine[i] = c.days[date]
	}
	days := make([]DayAmount, len(dates))
	for i, minor := range money.RoundToTotal(fine, finePerMinor, c.amount.Minus(c.manual()).Minor) {
		days[i] = DayAmount{Day: dates[i], Amount: money.Amount{Minor: minor, Currency: c.amount.Currency}}
	}
	return days
}
