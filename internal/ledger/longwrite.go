package ledger

import (
	"context"
	"errors"

	"poolmeter/internal/store"
)

// maxTriesOnSnapshot bounds how often others can spoil a long write. After that it is they who wait.
const maxTriesOnSnapshot = 3

// Locks names the pools and accounts that a write changes. A nil Locks stands for the whole ledger.
// internal/store/locks.go has the rule.
type Locks func(*Tx) []store.Subject

// Prepare does the long part of a write. On a snapshot, what it writes is only a store.Draft.
// It can be called more than once, and returns nil if there is nothing to publish.
type Prepare func(*Tx) (Publish, error)

// Publish is the short rest of a write. It returns ErrOutdated if what others have changed since Prepare began spoils
// the work. The catalog is the same as it was then.
type Publish func(tx *Tx, meanwhile store.Changes) error

// ErrOutdated has a long write prepared again.
var ErrOutdated = errors.New("the ledger has changed while the write was being prepared")

// UpdatePart is Update for a write that holds up only those who want the same locks.
func (l *Ledger) UpdatePart(ctx context.Context, locks Locks, fn func(*Tx) error) error {
	if l.turn != nil {
		<-l.turn
	}
	if locks == nil {
		return l.Update(ctx, fn)
	}
	return l.store.WritePart(ctx, func(stored *store.Tx) error {
		tx, err := l.beginWrite(ctx, stored)
		if err != nil {
			return err
		}
		if err := stored.Lock(locks(tx)...); err != nil {
			return err
		}
		tx.Now = l.clock() // It may have waited.
		return fn(tx)
	})
}

// UpdateLong prepares a write on a snapshot, where it holds up nobody, and takes the locks only to publish it.
// If that fails a few times, or the write cannot be drafted, it is prepared under the locks.
func (l *Ledger) UpdateLong(ctx context.Context, locks Locks, prepare Prepare) error {
	return l.UpdateStaged(ctx, locks, prepare, func() error { return nil })
}

// UpdateStaged is UpdateLong for a write that is too large to be published at once. It calls stage, outside any
// transaction, between preparing on a snapshot and publishing.
func (l *Ledger) UpdateStaged(ctx context.Context, locks Locks, prepare Prepare, stage func() error) error {
	for range maxTriesOnSnapshot {
		err := l.tryOnSnapshot(ctx, locks, prepare, stage)
		if errors.Is(err, store.ErrNeedsLock) {
			break
		}
		if !errors.Is(err, ErrOutdated) {
			return err
		}
	}
	return l.UpdateAtOnce(ctx, locks, prepare)
}

// UpdateAtOnce prepares and publishes a write in one transaction, under its locks.
func (l *Ledger) UpdateAtOnce(ctx context.Context, locks Locks, prepare Prepare) error {
	return l.UpdatePart(ctx, locks, func(tx *Tx) error {
		publish, err := prepare(tx)
		if err != nil || publish == nil {
			return err
		}
		return publish(tx, nil)
	})
}

func (l *Ledger) tryOnSnapshot(ctx context.Context, locks Locks, prepare Prepare, stage func() error) error {
	var publish Publish
	var catalogSeen *CatalogSnapshot
	var versionsSeen store.Versions
	err := l.store.Prepare(ctx, func(stored *store.Tx) error {
		tx, err := l.begin(ctx, stored)
		if err != nil {
			return err
		}
		catalogSeen = tx.CatalogSnapshot
		versionsSeen, err = tx.Store.Versions()
		if err != nil {
			return err
		}
		publish, err = prepare(tx)
		return err
	})
	if err != nil || publish == nil {
		return err
	}
	if err := stage(); err != nil {
		return err
	}
	return l.UpdatePart(ctx, locks, func(tx *Tx) error {
		if tx.Version != catalogSeen.Version {
			return ErrOutdated
		}
		tx.CatalogSnapshot = catalogSeen // The work may hold pointers into it.
		meanwhile, err := tx.Store.ChangesSince(versionsSeen)
		if err != nil {
			return err
		}
		return publish(tx, meanwhile)
	})
}

// Rehearse is View for an fn that writes. Only its own reads see its writes, and nothing is stored.
func (l *Ledger) Rehearse(ctx context.Context, fn func(*Tx) error) error {
	return l.store.Try(ctx, func(stored *store.Tx) error {
		tx, err := l.begin(ctx, stored)
		if err != nil {
			return err
		}
		return fn(tx)
	})
}
