// Package control holds what steers real capacity: the lease that says which daemon acts, the drivers' state, stops,
// boosts, and how vendors' settings differ from the catalog.
package control

import (
	"context"
	"strings"

	"poolmeter/internal/ledger"
	"poolmeter/internal/store"
)

// Lease says which daemon does the scheduled work.
type Lease = store.Lease

// CurrentLease returns the lease as it stands.
func CurrentLease(ctx context.Context, l *ledger.Ledger) (Lease, error) {
	return ledger.ReadStore(ctx, l, (*store.Tx).Lease)
}

// TakeLease starts the next term for a holder. It returns nil if the lease has changed since it was seen.
func TakeLease(ctx context.Context, l *ledger.Ledger, seen Lease, holder string) (*Lease, error) {
	taken, err := l.Store().TakeLease(ctx, seen, holder)
	if !taken {
		return nil, err
	}
	return &Lease{Term: seen.Term + 1, Holder: holder}, nil
}

// RenewLease shows that the holder is alive, unless its term is over.
func RenewLease(ctx context.Context, l *ledger.Ledger, held Lease) (renewed bool, err error) {
	return l.Store().RenewLease(ctx, held)
}

// ReleaseLease ends a term, so that another daemon need not wait for it.
func ReleaseLease(ctx context.Context, l *ledger.Ledger, held Lease) error {
	return l.Store().ReleaseLease(ctx, held)
}

// NotePass records that the scheduled work is done up to now.
func NotePass(ctx context.Context, l *ledger.Ledger) error {
	return l.Update(ctx, func(tx *ledger.Tx) error {
		if err := tx.Store.ClearRatingFailure(); err != nil {
			return err
		}
		return tx.Store.NotePass(tx.Now)
	})
}

// NoteFailedPass is NotePass for a pass that could not rate everything.
func NoteFailedPass(ctx context.Context, l *ledger.Ledger, cause error) error {
	// When the database is at fault, there is a line for each of many pools.
	firstLine, _, _ := strings.Cut(cause.Error(), "\n")
	return l.Update(ctx, func(tx *ledger.Tx) error {
		if err := tx.Store.NoteRatingFailure(tx.Now, firstLine); err != nil {
			return err
		}
		return tx.Store.NotePass(tx.Now)
	})
}

// PlanVersion returns a value that changes with every revision, stop and boost.
func PlanVersion(ctx context.Context, l *ledger.Ledger) (int64, error) {
	version, err := ledger.ReadStore(ctx, l, (*store.Tx).CatalogVersion)
	return version.LastRevision + version.Stops + version.BoostChanges, err
}
