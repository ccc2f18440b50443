package ledger

import (
	"context"
	"errors"

	"poolmeter/internal/store"
)

// Lease says which daemon does the scheduled work.
type Lease = store.Lease

// ErrFenced is what a daemon gets for a write after its lease has passed to another.
var ErrFenced = errors.New("another daemon has taken over the lease")

// Under returns a ledger whose writes go through only while a lease stands.
func (l *Ledger) Under(lease Lease) *Ledger {
	fenced := *l
	fenced.fence = &lease
	return &fenced
}

func (l *Ledger) checkFence(tx *store.Tx) error {
	if l.fence == nil {
		return nil
	}
	standing, err := tx.Lease()
	if err == nil && (standing.Term != l.fence.Term || standing.Holder != l.fence.Holder) {
		return ErrFenced
	}
	return err
}

// Lease returns the lease as it stands.
func (l *Ledger) Lease(ctx context.Context) (lease Lease, err error) {
	err = l.store.Read(ctx, func(tx *store.Tx) error {
		lease, err = tx.Lease()
		return err
	})
	return lease, err
}

// TakeLease starts the next term for a holder. It returns nil if the lease has changed since it was seen.
func (l *Ledger) TakeLease(ctx context.Context, seen Lease, holder string) (*Lease, error) {
	if taken, err := l.store.TakeLease(ctx, seen, holder); !taken {
		return nil, err
	}
	return &Lease{Term: seen.Term + 1, Holder: holder}, nil
}

// RenewLease shows that the holder is alive, unless its term is over.
func (l *Ledger) RenewLease(ctx context.Context, held Lease) (renewed bool, err error) {
	return l.store.RenewLease(ctx, held)
}

// ReleaseLease ends a term, so that another daemon need not wait for it.
func (l *Ledger) ReleaseLease(ctx context.Context, held Lease) error {
	return l.store.ReleaseLease(ctx, held)
}

// NotePass records that the scheduled work is done up to now.
func (l *Ledger) NotePass(ctx context.Context) error {
	return l.write(ctx, func(s *session) error { return s.tx.NotePass(s.now) })
}

// Unavailable reports whether an error is the database's, so that the same call may succeed later.
func Unavailable(err error) bool {
	_, ok := errors.AsType[store.Failure](err)
	return ok
}
