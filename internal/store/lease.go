package store

import (
	"context"

	"poolmeter/catalog/civil"
)

// Lease says which daemon does the scheduled work. Each new holder has a new term, and each renewal a new beat.
type Lease struct {
	Term, Beat int64
	Holder     string // empty once released
	LastPass   civil.Instant
}

// Lease returns the lease as it stands.
func (t *Tx) Lease() (Lease, error) {
	lease, _, err := first(t, "Lease", func(scan scanner, l *Lease) error {
		return scan(&l.Term, &l.Beat, &l.Holder, &l.LastPass)
	})
	return lease, err
}

// NotePass records when the holder last finished a pass.
func (t *Tx) NotePass(at civil.Instant) error { return t.exec("NotePass", at) }

// TakeLease starts the next term for a holder, unless the lease has changed since it was seen.
// It is a write like any other, so no write of the old term can commit after it.
func (s *Store) TakeLease(ctx context.Context, seen Lease, holder string) (taken bool, err error) {
	if s.dialect.canEvict {
		err := s.Read(ctx, func(tx *Tx) error {
			_, _, err := value[int64](tx, "EvictHolder", seen.Term, seen.Beat)
			return err
		})
		if err != nil {
			return false, err
		}
	}
	return s.changeLease(ctx, writing, "TakeLease", seen.Term, seen.Beat, holder)
}

// RenewLease adds a beat, unless the term is over.
func (s *Store) RenewLease(ctx context.Context, held Lease) (renewed bool, err error) {
	return s.changeLease(ctx, leasing, "RenewLease", held.Term, held.Holder)
}

// ReleaseLease ends a term, so that another daemon need not wait for it.
func (s *Store) ReleaseLease(ctx context.Context, held Lease) error {
	_, err := s.changeLease(ctx, writing, "ReleaseLease", held.Term, held.Holder)
	return err
}

func (s *Store) changeLease(ctx context.Context, mode txMode, name string, args ...any) (bool, error) {
	var changed int64
	change := func(tx *Tx) (err error) {
		changed, err = tx.count(name, args...)
		return err
	}
	var err error
	if s.dialect.hasRowLocks {
		err = s.run(ctx, mode, change)
	} else {
		// One lock guards everything and takes its waiters in no order, so the lease queues up with the writers.
		err = s.Write(ctx, change)
	}
	return changed > 0 && err == nil, err
}
