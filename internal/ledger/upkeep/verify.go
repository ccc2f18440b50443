// Package upkeep looks after the ledger as a whole: backup, restore, verifying and rebuilding.
package upkeep

import (
	"context"

	"poolmeter/internal/ledger"
	"poolmeter/internal/ledger/billing"
	"poolmeter/internal/ledger/ratecache"
)

// maxDifferences bounds the list, not the count.
const maxDifferences = 100

// Verified is the outcome of deriving everything again.
type Verified struct {
	Pools, Hours, Invoices int64
	// Unrated counts the hours that are over and wait to be rated, and so have nothing to compare.
	Unrated int64
	// Count is the number of differences, of which the first are listed.
	Count       int64
	Differences []string
}

func (v *Verified) add(differences []string) {
	v.Count += int64(len(differences))
	room := maxDifferences - len(v.Differences)
	v.Differences = append(v.Differences, differences[:min(room, len(differences))]...)
}

// Verify reads every fact, rates all time again, and compares that with what is stored.
// It changes nothing, except that it puts damaged rows on record.
func Verify(ctx context.Context, l *ledger.Ledger) (*Verified, error) {
	history, err := l.Catalog(ctx)
	if err != nil {
		return nil, err
	}
	verified := &Verified{}
	found, err := FindAllDamage(ctx, l)
	if err != nil {
		return nil, err
	}
	for _, damage := range found {
		verified.add([]string{damage.Error()})
	}
	// A transaction for each pool, so that none is held for long.
	for _, listed := range history.Pools() {
		err := l.View(ctx, func(tx *ledger.Tx) error {
			pool := tx.History.Pool(listed.Name.Key)
			if pool == nil {
				return nil
			}
			ofPool, err := ratecache.Verify(tx, pool)
			verified.Pools++
			verified.Hours += ofPool.Hours
			verified.Unrated += ofPool.Unrated
			verified.add(ofPool.Differences)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	err = l.View(ctx, func(tx *ledger.Tx) error {
		count, differences, err := billing.Verify(tx)
		verified.Invoices = count
		verified.add(differences)
		return err
	})
	return verified, err
}
