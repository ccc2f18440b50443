package store

import (
	"errors"
	"slices"

	"lukechampine.com/uint128"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/rating"
)

// PreloadStale reads what Stale returns for many pools in one query.
func (t *Tx) PreloadStale(pools []catalog.Key) error {
	pools = slices.DeleteFunc(slices.Clone(pools), t.KnowsStale)
	if len(pools) == 0 {
		return nil
	}
	if t.stale == nil {
		t.stale = map[catalog.Key]civil.Set{}
	}
	for _, pool := range pools {
		t.stale[pool] = nil
	}
	return t.each("StaleOfPools", func(scan scanner) error {
		var pool catalog.Key
		var packed []byte
		var times varintsColumn
		err := errors.Join(scan(&pool, &packed), times.Scan(packed))
		for ; len(times) > 1; times = times[2:] {
			t.stale[pool] = append(t.stale[pool], civil.Span{From: civil.Instant(times[0]), To: civil.Instant(times[1])})
		}
		return err
	}, pools)
}

// KnowsStale reports whether Stale can answer without a query.
func (t *Tx) KnowsStale(pool catalog.Key) bool {
	_, known := t.stale[pool]
	return known
}

// Stale returns the time in which a pool's tallies are missing or out of date.
func (t *Tx) Stale(pool catalog.Key) (_ civil.Set, err error) {
	if !t.KnowsStale(pool) {
		err = t.PreloadStale([]catalog.Key{pool})
	}
	return t.stale[pool], err
}

// SetStale replaces that time, after it has been read.
func (t *Tx) SetStale(pool catalog.Key, stale civil.Set) error {
	t.stale[pool] = stale
	times := make([]int64, 0, 2*len(stale))
	for _, span := range stale {
		times = append(times, int64(span.From), int64(span.To))
	}
	return t.exec("PutStale", pool, packVarints(times))
}

// Grain tells hourly tallies from their daily sums.
type Grain bool

// The grains.
const (
	Hourly Grain = false
	Daily  Grain = true
)

// longestTally is more seconds than any day has had since civil.Earliest.
const longestTally = 2 * civil.Day

// DeleteTallies removes a pool's tallies of both grains that overlap span, and what the report schema has of that time.
func (t *Tx) DeleteTallies(pool catalog.Key, span civil.Span) error {
	if err := t.deleteReported(pool, span); err != nil {
		return err
	}
	return t.exec("DeleteTallies", pool, span.From, span.To, span.From-longestTally)
}

// tallyArrays are a tally's quantities and shares as columns.
type tallyArrays struct {
	kinds, prices, billed  []int64
	queues, teams          []string
	used, units, fractions []int64
}

// AddTally stores a tally of a day, or of one of its hours.
func (t *Tx) AddTally(pool catalog.Key, grain Grain, day rating.Day, tally rating.Tally) error {
	var a tallyArrays
	for _, q := range tally.Quantities {
		a.kinds, a.prices, a.billed = append(a.kinds, int64(q.Kind)), append(a.prices, int64(q.Price)), append(a.billed, int64(q.Billed))
	}
	for _, share := range tally.Shares {
		a.queues, a.teams = append(a.queues, share.Queue.Text), append(a.teams, share.Team.Text)
		units, fraction := share.Cost.QuoRem64(uint64(catalog.DecimalOne))
		a.used, a.units, a.fractions = append(a.used, int64(share.Used)), append(a.units, int64(units.Lo)), append(a.fractions, int64(fraction))
	}
	return t.exec("AddTally", pool, grain, day.Zone.At(day.Zone.Date(day.From), 0), day.Month.Seconds(), tally.From, tally.To, tally.RatedUntil, tally.Account,
		tally.Minutes, tally.MissingMinutes, tally.AssumedMinutes, tally.Unbilled,
		a.kinds, a.prices, a.billed, a.queues, a.teams, a.used, a.units, a.fractions)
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
	return byPool, t.each("Tallies", func(scan scanner) error {
		var pool catalog.Key
		var tally rating.Tally
		var a tallyArrays
		err := scan(&pool, &tally.From, &tally.To, &tally.RatedUntil, &tally.Account, &tally.Minutes, &tally.MissingMinutes, &tally.AssumedMinutes, &tally.Unbilled,
			&a.kinds, &a.prices, &a.billed, &a.queues, &a.teams, &a.used, &a.units, &a.fractions)
		if err == nil {
			err = a.fill(&tally)
		}
		byPool[pool] = append(byPool[pool], tally)
		return err
	}, pools, grain, span.From, span.To)
}

func (a *tallyArrays) fill(tally *rating.Tally) error {
	if min(len(a.prices), len(a.billed)) < len(a.kinds) || min(len(a.queues), len(a.teams), len(a.units), len(a.fractions)) < len(a.used) {
		return errDamaged
	}
	for i, kind := range a.kinds {
		tally.Quantities = append(tally.Quantities, rating.Quantity{
			Kind: rating.Kind(kind), Price: catalog.Decimal(a.prices[i]), Billed: rating.MilliCUSeconds(a.billed[i]),
		})
	}
	tally.Shares = slices.Grow(tally.Shares, len(a.used))
	for i, used := range a.used {
		tally.Shares = append(tally.Shares, rating.Share{
			Queue: catalog.NameOf(a.queues[i]), Team: catalog.NameOf(a.teams[i]), Used: rating.MilliCUSeconds(used),
			Cost: uint128.From64(uint64(a.units[i])).Mul64(uint64(catalog.DecimalOne)).Add64(uint64(a.fractions[i])),
		})
	}
	return nil
}
