package store

import (
	"maps"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
)

// Each live minute reads the stale time of all pools, so the pools of one lock share a row. For each pool it has, as
// varints: the name's length, the name, the number of spans, and each span's start and end.

// StaleTimes has, for each pool, the time whose rated hours are missing or out of date.
type StaleTimes map[catalog.Key]civil.Set

// Stale returns the stale time of some pools. That is all time for one of which nothing is on record.
func (t *Tx) Stale(pools ...catalog.Key) (StaleTimes, error) {
	stale := make(StaleTimes, len(pools))
	if len(pools) == 0 {
		return stale, nil
	}
	rows, err := t.staleRows(subjectRange(pools))
	if err != nil {
		return nil, err
	}
	unpacked := map[Subject]StaleTimes{}
	for _, pool := range pools {
		subject := NameSubject(pool)
		if unpacked[subject] == nil {
			unpacked[subject] = unpackStale(rows[subject])
		}
		set, isKnown := t.newStale[pool]
		if !isKnown {
			set, isKnown = unpacked[subject][pool]
		}
		if !isKnown {
			set = civil.Set{civil.Always}
		}
		stale[pool] = set
	}
	return stale, nil
}

// SetStale replaces a pool's stale time.
func (t *Tx) SetStale(pool catalog.Key, stale civil.Set) error {
	if t.IsDrafting() && t.trial == nil {
		return ErrNeedsLock
	}
	if !t.IsDrafting() && !t.hasLocked(NameSubject(pool)) {
		return errNotLocked
	}
	if t.newStale == nil {
		t.newStale = StaleTimes{}
	}
	t.newStale[pool] = stale
	return nil
}

// storeStale writes what SetStale was given.
func (t *Tx) storeStale() error {
	if len(t.newStale) == 0 {
		return nil
	}
	pools := slices.Collect(maps.Keys(t.newStale))
	rows, err := t.staleRows(subjectRange(pools))
	if err != nil {
		return err
	}
	for subject, changed := range bySubject(pools) {
		stale := unpackStale(rows[subject])
		for _, pool := range changed {
			stale[pool] = t.newStale[pool]
		}
		if err := t.exec("PutStaleTimes", int64(subject), packStale(stale)); err != nil {
			return err
		}
	}
	return nil
}

func (t *Tx) staleRows(from, to Subject) (map[Subject][]byte, error) {
	rows := map[Subject][]byte{}
	err := t.each("StaleTimes", func(scan scanner) error {
		var subject int64
		var packed []byte
		err := scan(&subject, &packed)
		rows[Subject(subject)] = packed
		return err
	}, int64(from), int64(to))
	return rows, err
}

func packStale(stale StaleTimes) []byte {
	var packed []byte
	for pool, set := range stale {
		packed = appendVarints(packed, int64(len(pool)))
		packed = append(packed, pool...)
		packed = appendVarints(packed, int64(len(set)))
		for _, span := range set {
			packed = appendVarints(packed, int64(span.From), int64(span.To))
		}
	}
	return packed
}

// unpackStale finds no pool in a row that cannot be read, so they all are rated again.
func unpackStale(packed []byte) StaleTimes {
	const usualBytesPerPool = 20
	stale := make(StaleTimes, len(packed)/usualBytesPerPool)
	in := varintReader{packed: packed}
	for in.more() {
		pool := catalog.Key(in.text())
		set := make(civil.Set, in.count())
		for i := range set {
			set[i] = secondsSpan(in.next(), in.next())
		}
		stale[pool] = set
	}
	if in.finish() != nil {
		return StaleTimes{}
	}
	return stale
}
