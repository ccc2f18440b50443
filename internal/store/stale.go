package store

import (
	"errors"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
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
