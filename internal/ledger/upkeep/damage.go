package upkeep

import (
	"context"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger"
	"poolmeter/internal/ledger/invalidate"
	"poolmeter/internal/store"
)

const (
	// stretchSeconds is how much of a pool's time one transaction checks.
	stretchSeconds = 32 * civil.Day
	// One turn of a Scrubber ends at whichever of these comes first. A stretch takes several queries, even if it has
	// few rows, and some 15 full ones make up the rows.
	rowsPerTurn      = 20_000
	stretchesPerTurn = 20
)

// Scrubber walks round and round through all pools' rows, a little at a time, and keeps the record of damage true.
// Without it, damage to old facts would show only when they are needed, and perhaps after the source has dropped them.
type Scrubber struct {
	Ledger *ledger.Ledger

	// pools are the names, former ones too, that are left of this round,
	// and stretches is what is left of the first of them.
	pools     []catalog.Key
	stretches []civil.Span
}

// Turn checks again the damage that is on record, and then goes on with its round.
func (s *Scrubber) Turn(ctx context.Context) error {
	known, err := ledger.ReadStore(ctx, s.Ledger, (*store.Tx).KnownDamage)
	if err != nil {
		return err
	}
	for _, damage := range known[:min(len(known), stretchesPerTurn)] {
		if _, _, err := checkStretch(ctx, s.Ledger, damage.Pool, damage.Span()); err != nil {
			return err
		}
	}
	if len(s.pools) == 0 {
		if err := s.startRound(ctx); err != nil {
			return err
		}
	}
	rowsLeft := rowsPerTurn
	for range stretchesPerTurn {
		if len(s.pools) == 0 || rowsLeft <= 0 {
			break
		}
		_, rowCount, err := s.checkNext(ctx)
		if err != nil {
			return err
		}
		rowsLeft -= rowCount
	}
	return nil
}

func (s *Scrubber) startRound(ctx context.Context) error {
	history, err := s.Ledger.Catalog(ctx)
	if err != nil {
		return err
	}
	for _, pool := range history.Pools() {
		for _, name := range pool.Names {
			s.pools = append(s.pools, name.Key)
		}
	}
	return nil
}

func (s *Scrubber) checkNext(ctx context.Context) (found []store.Damage, rowCount int, err error) {
	pool := s.pools[0]
	if len(s.stretches) == 0 {
		s.stretches, err = ledger.Read(ctx, s.Ledger, func(tx *ledger.Tx) ([]civil.Span, error) {
			return stretchesOf(tx, pool)
		})
		if err != nil {
			return nil, 0, err
		}
	}
	stretch := s.stretches[0]
	s.stretches = s.stretches[1:]
	if len(s.stretches) == 0 {
		s.pools = s.pools[1:]
	}
	return checkStretch(ctx, s.Ledger, pool, stretch)
}

// stretchesOf divides all of time, newest first.
func stretchesOf(tx *ledger.Tx, key catalog.Key) ([]civil.Span, error) {
	pool := tx.History.Pool(key)
	if pool == nil {
		return []civil.Span{civil.Always}, nil
	}
	first, err := tx.FirstInstant(pool)
	var stretches []civil.Span
	end := civil.Always.To
	for start := tx.Now.Floor(civil.Hour) - stretchSeconds; start > first; start -= stretchSeconds {
		stretches = append(stretches, civil.Span{From: start, To: end})
		end = start
	}
	return append(stretches, civil.Until(end)), err
}

// FindAllDamage makes a whole round at once.
func FindAllDamage(ctx context.Context, l *ledger.Ledger) ([]store.Damage, error) {
	scrubber := Scrubber{Ledger: l}
	if err := scrubber.startRound(ctx); err != nil {
		return nil, err
	}
	var found []store.Damage
	for len(scrubber.pools) > 0 {
		more, _, err := scrubber.checkNext(ctx)
		found = append(found, more...)
		if err != nil {
			return found, err
		}
	}
	return found, nil
}

// checkStretch returns the damage in some whole hours of a pool. It writes only if the record of that time is wrong.
func checkStretch(
	ctx context.Context, l *ledger.Ledger, pool catalog.Key, span civil.Span,
) (found []store.Damage, rowCount int, err error) {
	var known []store.Damage
	compare := func(tx *ledger.Tx) error {
		found, rowCount, err = tx.Store.FindDamage(pool, span)
		if err != nil {
			return err
		}
		known, err = knownIn(tx, pool, span)
		return err
	}
	if err := l.View(ctx, compare); err != nil || slices.Equal(found, known) {
		return found, rowCount, err
	}
	err = l.Update(ctx, func(tx *ledger.Tx) error {
		// Another writer may have mended it meanwhile.
		if err := compare(tx); err != nil {
			return err
		}
		return recordDamage(tx, found, known)
	})
	return found, rowCount, err
}

func knownIn(tx *ledger.Tx, pool catalog.Key, span civil.Span) ([]store.Damage, error) {
	all, err := tx.Store.KnownDamage()
	var within []store.Damage
	for _, known := range all {
		if known.Pool == pool && span.Contains(known.Hour) {
			within = append(within, known.Damage)
		}
	}
	return within, err
}

// recordDamage replaces what was known by what was found, and has damaged costs rated again.
func recordDamage(tx *ledger.Tx, found, known []store.Damage) error {
	for _, damage := range known {
		if slices.Contains(found, damage) {
			continue
		}
		if err := tx.Store.ForgetDamage(damage); err != nil {
			return err
		}
	}
	for _, damage := range found {
		if err := tx.Store.NoteDamage(damage, tx.Now); err != nil {
			return err
		}
		pool := tx.History.Pool(damage.Pool)
		if damage.Part != store.DamagedCosts || pool == nil {
			continue
		}
		if err := invalidate.In(tx).Pools(invalidate.PoolTime{Pool: pool, Time: civil.Set{damage.Span()}}); err != nil {
			return err
		}
	}
	return nil
}
