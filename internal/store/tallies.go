package store

import (
	"slices"

	"lukechampine.com/uint128"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/rating"
)

// Grain tells hourly tallies from their daily sums.
type Grain bool

// The grains.
const (
	Hourly Grain = false
	Daily  Grain = true
)

// No hour or day on any clock has been this long since civil.Earliest.
const (
	longestHour = 2 * civil.Hour
	longestDay  = 2 * civil.Day
)

// DeleteTallies removes a pool's tallies of both grains that overlap span, and what the report schema has of that time.
func (t *Tx) DeleteTallies(pool catalog.Key, span civil.Span) error {
	if err := t.deleteReported(pool, span); err != nil {
		return err
	}
	if err := t.exec("DeleteTallies", pool, span.From, span.To, span.From-longestHour); err != nil {
		return err
	}
	return t.exec("DeleteDaySums", pool, span.From, span.To, span.From-longestDay)
}

// tallyArrays are a tally's quantities and shares as columns.
type tallyArrays struct {
	kinds, prices, billed []int64
	queues, teams         []string
	used, high, low       []int64
}

// costBase splits a share's cost, which can exceed 64 bits.
const costBase = 1e18

func arraysOf(tally rating.Tally) (a tallyArrays) {
	for _, q := range tally.Quantities {
		a.kinds, a.prices, a.billed = append(a.kinds, int64(q.Kind)), append(a.prices, int64(q.Price)), append(a.billed, int64(q.Billed))
	}
	for _, share := range tally.Shares {
		a.queues, a.teams = append(a.queues, share.Queue.Text), append(a.teams, share.Team.Text)
		high, low := share.Cost.QuoRem64(costBase)
		a.used, a.high, a.low = append(a.used, int64(share.Used)), append(a.high, int64(high.Lo)), append(a.low, int64(low))
	}
	return a
}

// AddTally stores the tally of one of a day's hours.
func (t *Tx) AddTally(pool catalog.Key, day rating.Day, tally rating.Tally) error {
	a := arraysOf(tally)
	for len(a.high) > 0 && a.high[len(a.high)-1] == 0 {
		a.high = a.high[:len(a.high)-1]
	}
	return t.exec("AddTally", pool, day.Zone.At(day.Zone.Date(day.From), 0), day.Month.Seconds(), tally.From, tally.To, tally.RatedUntil, tally.Account,
		tally.Minutes, tally.MissingMinutes, tally.AssumedMinutes, tally.Unbilled,
		a.kinds, a.prices, a.billed, a.queues, a.teams, a.used, a.high, a.low)
}

// Tallies returns a pool's tallies that start in span, in order.
func (t *Tx) Tallies(pool catalog.Key, grain Grain, span civil.Span) ([]rating.Tally, error) {
	byPool, err := t.TalliesOfPools([]catalog.Key{pool}, grain, span)
	return byPool[pool], err
}

// TalliesOfPools is Tallies for many pools in one query. The result has every one of them.
func (t *Tx) TalliesOfPools(pools []catalog.Key, grain Grain, span civil.Span) (map[catalog.Key][]rating.Tally, error) {
	byPool := make(map[catalog.Key][]rating.Tally, len(pools))
	for _, pool := range pools {
		byPool[pool] = nil
	}
	name, read := "Tallies", scanHour
	if grain == Daily {
		name, read = "DaySums", scanDaySum
	}
	return byPool, t.each(name, func(scan scanner) error {
		pool, tally, err := read(scan)
		byPool[pool] = append(byPool[pool], tally)
		return err
	}, pools, span.From, span.To)
}

func scanHour(scan scanner) (pool catalog.Key, tally rating.Tally, err error) {
	var a tallyArrays
	err = scan(&pool, &tally.From, &tally.To, &tally.RatedUntil, &tally.Account, &tally.Minutes, &tally.MissingMinutes, &tally.AssumedMinutes, &tally.Unbilled,
		&a.kinds, &a.prices, &a.billed, &a.queues, &a.teams, &a.used, &a.high, &a.low)
	if err == nil {
		err = a.fill(&tally)
	}
	return pool, tally, err
}

func (a *tallyArrays) fill(tally *rating.Tally) error {
	if min(len(a.prices), len(a.billed)) < len(a.kinds) || min(len(a.queues), len(a.teams), len(a.low)) < len(a.used) {
		return errDamaged
	}
	for i, kind := range a.kinds {
		tally.Quantities = append(tally.Quantities, rating.Quantity{
			Kind: rating.Kind(kind), Price: catalog.Decimal(a.prices[i]), Billed: rating.MilliCUSeconds(a.billed[i]),
		})
	}
	tally.Shares = slices.Grow(tally.Shares, len(a.used))
	for i, used := range a.used {
		cost := uint128.From64(uint64(a.low[i]))
		if i < len(a.high) {
			cost = uint128.From64(uint64(a.high[i])).Mul64(costBase).Add(cost)
		}
		tally.Shares = append(tally.Shares, rating.Share{
			Queue: catalog.NameOf(a.queues[i]), Team: catalog.NameOf(a.teams[i]), Used: rating.MilliCUSeconds(used), Cost: cost,
		})
	}
	return nil
}
