package store

import (
	"maps"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
)

// StaleTimes has, for each pool, the time whose rated hours are missing or out of date.
type StaleTimes map[catalog.Key]civil.Set

// Stale returns the stale time of some pools.
func (t *Tx) Stale(pools ...catalog.Key) (StaleTimes, error) {
	if len(pools) == 0 {
		return StaleTimes{}, nil
	}
	return t.readStale(make(StaleTimes, len(pools)), "StaleOfPools", pools)
}

// AllStale returns the stale time of every pool.
func (t *Tx) AllStale() (StaleTimes, error) { return t.readStale(StaleTimes{}, "AllStale") }

func (t *Tx) readStale(stale StaleTimes, name string, args ...any) (StaleTimes, error) {
	var pool string
	var packed []byte
	columns := []any{&pool, &packed}
	err := t.each(name, func(scan scanner) error {
		if err := scan(columns...); err != nil {
			return err
		}
		var set civil.Set
		times := varintReader{rest: packed}
		for times.more() {
			set = append(set, civil.Span{From: civil.Instant(times.next()), To: civil.Instant(times.next())})
		}
		stale[catalog.Key(pool)] = set
		return times.finish()
	}, args...)
	if t.draft != nil {
		maps.Copy(stale, t.draft.stale)
	}
	return stale, err
}

// SetStale replaces a pool's stale time.
func (t *Tx) SetStale(pool catalog.Key, stale civil.Set) error {
	if t.draft != nil {
		if t.draft.stale == nil {
			t.draft.stale = StaleTimes{}
		}
		t.draft.stale[pool] = stale
	}
	packed := []byte{}
	for _, span := range stale {
		packed = appendVarints(packed, int64(span.From), int64(span.To))
	}
	return t.exec("PutStale", pool, packed)
}
