package ledger

import (
	"context"
	"errors"
	"io"

	"poolmeter/internal/store"
)

// Backup writes one consistent snapshot of all that cannot be derived, and returns the number of rows.
func (l *Ledger) Backup(ctx context.Context, w io.Writer) (rows int64, err error) {
	// Not through a session: a catalog that cannot be read must not stand in the way of a backup.
	err = l.store.Read(ctx, func(tx *store.Tx) error {
		rows, err = tx.Backup(w, l.clock())
		return err
	})
	return rows, err
}

// Restore loads a backup into an empty database, whole or not at all. It leaves everything to be rated.
func (l *Ledger) Restore(ctx context.Context, r io.Reader) (int64, error) {
	return change(ctx, l, func(s *session) (int64, error) {
		if empty, err := s.tx.Empty(); err != nil {
			return 0, err
		} else if !empty {
			return 0, errors.New("the database is not empty, and restore never overwrites; name a new one with --db")
		}
		rows, err := s.tx.Restore(r)
		if err != nil {
			return 0, err
		}
		// A cache of its own, since the transaction can still fail.
		restored, err := New(l.store, l.clock).terms(s.tx)
		if err != nil {
			return 0, err
		}
		s.terms = restored
		return rows, s.markEverythingStale()
	})
}

// Empty reports whether nothing has been stored.
func (l *Ledger) Empty(ctx context.Context) (bool, error) {
	return read(ctx, l, func(s *session) (bool, error) { return s.tx.Empty() })
}
