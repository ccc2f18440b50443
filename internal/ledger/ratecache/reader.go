// Package ratecache stores rated and priced hours, and sums of days and months. They are only a cache: a Reader rates
// what is stale as it reads, so that reading never writes, and is right even when no daemon runs.
package ratecache

import (
	"cmp"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger"
	"poolmeter/internal/store"
	"poolmeter/meter"
	"poolmeter/rating"
	"poolmeter/rating/pricing"
	"poolmeter/scheduler"
)

// Reader serves the costs of pools within one transaction, which must not rate meanwhile.
type Reader struct {
	tx    *ledger.Tx
	batch *store.PeriodBatch
	// chargeBatch is like batch, without shares.
	chargeBatch *store.PeriodBatch
	// stale is read when it is first needed.
	stale      store.StaleTimes
	storedOnly bool
	// running is read when it is first needed, which is only if storedOnly.
	running *store.RunningHours
	// runningFacts is made when it is first needed.
	runningFacts *store.FactBatch
	room         meter.Room
}

// NewReader returns a reader of what the facts give now.
func NewReader(tx *ledger.Tx) *Reader {
	return &Reader{tx: tx, batch: tx.Store.PeriodBatch(tx.History), chargeBatch: tx.Store.ChargeBatch(tx.History)}
}

// NewStoredReader returns a reader that takes the stored hours as they are, and rates nothing.
func NewStoredReader(tx *ledger.Tx) *Reader {
	reader := NewReader(tx)
	reader.storedOnly = true
	return reader
}

// Source serves pricing with the fewest periods.
func (r *Reader) Source() pricing.Source { return r.SourceAt(pricing.Daily) }

// TotalsSource is Source for a reader that needs only a month's totals.
func (r *Reader) TotalsSource(month pricing.Month) pricing.Source {
	source := r.Source()
	if !month.HasSteps() {
		source.Periods = r.Periods(pricing.Monthly)
	}
	return source
}

// SourceAt serves pricing with periods that are no longer than a grain.
func (r *Reader) SourceAt(grain pricing.Grain) pricing.Source {
	return pricing.Source{Periods: r.Periods(grain), Grain: grain, Charges: r.Charges, Scans: r.tx.Store.Scans}
}

// Charges is a pricing.Charges.
func (r *Reader) Charges(grain pricing.Grain) pricing.Periods {
	read := r.periodsFrom(r.chargeBatch, grain)
	if grain == pricing.Daily {
		return read
	}
	return pricing.ToTheSecond(read, r.tx.Inputs, r.tx.Now)
}

// Periods serves periods that are no longer than a grain.
func (r *Reader) Periods(grain pricing.Grain) pricing.Periods { return r.periodsFrom(r.batch, grain) }

func (r *Reader) periodsFrom(batch *store.PeriodBatch, grain pricing.Grain) pricing.Periods {
	return func(pool *catalog.Timeline, span civil.Span) ([]pricing.Period, error) {
		stored, err := r.readStored(batch, pool, grain, span)
		if store.IsDamage(err) && !r.storedOnly {
			// If it is only the cache that is damaged, the facts still have the answer.
			stored = storedCosts{stale: civil.Set{span}}
		} else if err != nil {
			return nil, err
		}
		rated, err := r.rateHours(pool, stored.stale)
		if err != nil {
			return nil, err
		}
		if len(stored.hours)+len(rated) == 0 {
			return stored.sums, nil
		}
		periods := append(append(stored.sums, stored.hours...), rated...)
		slices.SortFunc(periods, func(a, b pricing.Period) int { return cmp.Compare(a.From, b.From) })
		if grain == pricing.Hourly {
			return periods, nil
		}
		return r.inWholeDays(pool, periods, span), nil
	}
}

// storedCosts is what the cache has of a span.
type storedCosts struct {
	// sums are a month or days.
	sums, hours []pricing.Period
	// stale is the time that they leave out.
	stale civil.Set
}

// readStored takes a month or days where it may, and then hours.
func (r *Reader) readStored(
	batch *store.PeriodBatch, pool *catalog.Timeline, grain pricing.Grain, span civil.Span,
) (storedCosts, error) {
	stale, err := r.staleHours(pool, span)
	if err != nil {
		return storedCosts{}, err
	}
	if grain == pricing.Monthly {
		months, err := batch.Periods(pool, pricing.Monthly, span)
		isGood := len(months) == 1 && months[0].Span == span && !stale.Overlaps(span)
		if isGood || err != nil {
			return storedCosts{sums: months}, err
		}
	}
	stored := storedCosts{stale: stale.Clip(span)}
	if grain != pricing.Hourly {
		days, err := batch.Periods(pool, pricing.Daily, span)
		if err != nil {
			return storedCosts{}, err
		}
		stored.sums = slices.DeleteFunc(days, func(day pricing.Period) bool { return stale.Overlaps(day.Span) })
	}
	settled := slices.Clone(stale)
	for i := range stored.sums {
		settled = append(settled, stored.sums[i].Span)
	}
	for _, gap := range civil.NewSet(settled...).Gaps(span) {
		hours, err := batch.Periods(pool, pricing.Hourly, gap)
		if err != nil {
			return storedCosts{}, err
		}
		running, err := r.runningHour(pool, gap)
		if err != nil {
			return storedCosts{}, err
		}
		stored.hours = append(append(stored.hours, hours...), running...)
	}
	return stored, nil
}

// rateHours rates some time from the facts.
func (r *Reader) rateHours(pool *catalog.Timeline, times civil.Set) ([]pricing.Period, error) {
	toRate, err := withoutEmptyDays(r.tx, pool, times)
	if err != nil {
		return nil, err
	}
	var all []pricing.Period
	for _, part := range toRate {
		hours, err := pricing.FromFacts(r.tx.Plan(pool), r.factsOf(pool).Reusing(&r.room), part, r.tx.Now)
		if err != nil {
			return nil, err
		}
		all = append(all, hours...)
	}
	return all, nil
}

// inWholeDays sums up the hours of each day in span that is over, as rating would have. Pricing rounds period by
// period, and its result must not depend on what happens to be stored.
func (r *Reader) inWholeDays(pool *catalog.Timeline, periods []pricing.Period, span civil.Span) []pricing.Period {
	settled := span.Clip(civil.Until(unsettled(r.tx.Plan(pool), r.tx.Now).From))
	var days []pricing.Period
	for len(periods) > 0 && periods[0].From < settled.To {
		day := dayAt(pool, periods[0].From)
		ofDay := periods[:max(1, len(civil.Within(periods, day.Span)))]
		periods = periods[len(ofDay):]
		if ofDay[0].Span == day.Span || settled.Clip(day.Span) != day.Span {
			days = append(days, ofDay...)
			continue
		}
		days = append(days, sumToStore(r.tx, day, ofDay))
	}
	if len(days) == 0 {
		return periods
	}
	return append(days, periods...)
}

// runningHour returns what the leader has stored of the hour that is running, if that starts in span.
// Any reader that may rate has no use for it, since it is stale.
func (r *Reader) runningHour(pool *catalog.Timeline, span civil.Span) (_ []pricing.Period, err error) {
	if !r.storedOnly {
		return nil, nil
	}
	if r.running == nil {
		r.running, err = r.tx.Store.RunningHours()
		if err != nil {
			return nil, err
		}
	}
	return r.running.Of(pool.Name.Key, span)
}

// factsOf reads the running hour of many pools at once for the leader, whose review goes through them all.
func (r *Reader) factsOf(pool *catalog.Timeline) rating.Facts {
	tx := r.tx
	if tx.Known == nil {
		return tx.Facts(pool)
	}
	if r.runningFacts == nil {
		accountOf := func(pool *catalog.Timeline) catalog.Key { return pool.Tenure(tx.Now).Account }
		byAccount := func(a, b *catalog.Timeline) int { return cmp.Compare(accountOf(a), accountOf(b)) }
		pools := slices.SortedStableFunc(slices.Values(tx.History.Pools()), byAccount)
		r.runningFacts = tx.FactBatch(pools, func(pool *catalog.Timeline) civil.Span {
			// The hour before is still stale as the next begins.
			return civil.Span{From: pool.Tenure(tx.Now).Zone.HourStart(tx.Now - civil.Minute), To: tx.Now + 1}
		})
	}
	return tx.FactsFrom(r.runningFacts, pool)
}

// staleHours returns the hours that must be rated, from a span's start to the end of its last day.
func (r *Reader) staleHours(pool *catalog.Timeline, span civil.Span) (civil.Set, error) {
	if r.storedOnly {
		return nil, nil
	}
	if r.stale == nil {
		stale, err := r.tx.AllStale()
		if err != nil {
			return nil, err
		}
		r.stale = stale
	}
	stale := r.stale[pool.Name.Key].With(unsettled(r.tx.Plan(pool), r.tx.Now))
	return rating.WholeHours(pool, stale.Clip(civil.Span{From: span.From, To: span.To + civil.Day})), nil
}

// unsettled is the time whose rated hours cannot be final yet, whatever is stored: the clock may have gone back.
func unsettled(plan scheduler.Plan, now civil.Instant) civil.Span {
	return civil.Since(plan.Settled(now.Floor(civil.Minute)))
}
