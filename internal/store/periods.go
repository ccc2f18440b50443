package store

import (
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/rating/pricing"
)

// Periods returns a pool's rated hours, or the sums of its days or months, that start in span, in order.
func (t *Tx) Periods(pool catalog.Key, grain pricing.Grain, span civil.Span) ([]pricing.Period, error) {
	byPool, err := t.periodsOfPools([]catalog.Key{pool}, periodQuery{grain: grain, span: span})
	return byPool[pool], err
}

var periodQueries = [...]string{pricing.Hourly: "RatedHours", pricing.Daily: "DaySums", pricing.Monthly: "MonthSums"}

type periodQuery struct {
	grain         pricing.Grain
	span          civil.Span
	withoutShares bool
}

// periodsOfPools has an entry for every one of the pools.
func (t *Tx) periodsOfPools(pools []catalog.Key, q periodQuery) (map[catalog.Key][]pricing.Period, error) {
	byPool := make(map[catalog.Key][]pricing.Period, len(pools))
	for _, pool := range pools {
		byPool[pool] = nil
	}
	name := periodQueries[q.grain]
	read := (&daySumScanner{withoutShares: q.withoutShares}).scan
	if q.grain == pricing.Hourly {
		read = func(scan scanner) (catalog.Key, pricing.Period, error) { return scanRatedHour(scan, q.withoutShares) }
	}
	err := t.each(name, func(scan scanner) error {
		pool, period, err := read(scan)
		if err != nil {
			return err
		}
		if byPool[pool] == nil {
			byPool[pool] = make([]pricing.Period, 0, min(q.periodCount(), 32))
		}
		byPool[pool] = append(byPool[pool], period)
		return nil
	}, pools, q.span.From, q.span.To)
	return byPool, err
}

func (q periodQuery) periodCount() int64 {
	seconds := [...]int64{pricing.Hourly: civil.Hour, pricing.Daily: civil.Day, pricing.Monthly: longestMonth}
	return q.span.Seconds()/seconds[q.grain] + 1
}

const (
	// maxSharesAhead bounds the memory of the periods that a PeriodBatch reads before they are asked for.
	maxSharesAhead = 150_000
	// poolsAheadPerServed bounds what is read in vain for a caller that takes the pools in another order.
	poolsAheadPerServed = 32
)

// PeriodBatch serves a caller that asks for the same periods of one account's pools, one pool after another.
// Rated hours must not be written while it is in use.
type PeriodBatch struct {
	tx      *Tx
	history *catalog.History
	ahead   map[periodQuery]*periodsAhead

	withoutShares bool
}

// periodsAhead is the result of one query.
type periodsAhead struct {
	// waiting has the pools that have not asked yet.
	waiting     map[catalog.Key][]pricing.Period
	servedCount int
	lastServed  catalog.Key
}

// ChargeBatch is PeriodBatch for a caller that needs only the periods' times and charges.
func (t *Tx) ChargeBatch(history *catalog.History) *PeriodBatch {
	batch := t.PeriodBatch(history)
	batch.withoutShares = true
	return batch
}

// PeriodBatch takes the order of the pools from a history.
func (t *Tx) PeriodBatch(history *catalog.History) *PeriodBatch {
	return &PeriodBatch{tx: t, history: history, ahead: map[periodQuery]*periodsAhead{}}
}

// Periods is Tx.Periods. From the second pool that asks the same on, it reads for the account's next pools too.
func (b *PeriodBatch) Periods(pool *catalog.Timeline, grain pricing.Grain, span civil.Span) ([]pricing.Period, error) {
	key := pool.Name.Key
	q := periodQuery{grain: grain, span: span, withoutShares: b.withoutShares}
	ahead := b.ahead[q]
	if ahead == nil {
		ahead = &periodsAhead{}
	}
	if ahead.lastServed == key {
		// A pool that asks again is read alone, so that the waiting ones are kept.
		byPool, err := b.tx.periodsOfPools([]catalog.Key{key}, q)
		return byPool[key], err
	}
	if _, isWaiting := ahead.waiting[key]; !isWaiting {
		next := b.poolsAfter(pool, q, min(ahead.servedCount*poolsAheadPerServed, poolsPerQuery))
		byPool, err := b.tx.periodsOfPools(append([]catalog.Key{key}, next...), q)
		if err != nil {
			return nil, err
		}
		ahead = &periodsAhead{waiting: byPool}
		b.ahead[q] = ahead
	}
	periods := ahead.waiting[key]
	delete(ahead.waiting, key)
	ahead.servedCount++
	ahead.lastServed = key
	return periods, nil
}

func (b *PeriodBatch) poolsAfter(pool *catalog.Timeline, q periodQuery, most int) []catalog.Key {
	pools := b.history.PoolsOf(pool.Tenure(q.span.From).Account)
	position, _ := slices.BinarySearchFunc(pools, pool, func(a, b *catalog.Timeline) int { return a.Name.Compare(b.Name) })
	var keys []catalog.Key
	var shares int64
	for _, next := range pools[min(position+1, len(pools)):] {
		shares += q.periodCount() * int64(1+len(next.Near(q.span.From).Queues))
		if shares > maxSharesAhead || len(keys) == most {
			break
		}
		keys = append(keys, next.Name.Key)
	}
	return keys
}
