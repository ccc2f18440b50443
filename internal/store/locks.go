package store

import (
	"context"
	"errors"
	"hash/fnv"
	"slices"
	"time"

	"poolmeter/catalog"
)

// The locking rule:
//
//   - Write locks the whole ledger. It is right for any change, and is the only way to change the catalog, the lease,
//     the invoices or anything else that belongs to no one pool or account. It must be short.
//   - WritePart runs beside others of its kind. It locks each pool and account that it changes, with Tx.Lock.
//   - Locks are taken in one order: the ledger, pools, the list of origins, accounts. So these cannot deadlock.
//   - TimescaleDB has a lock of its own for making a table's chunk. Rating writes to two such tables, so the server
//     can end one of two raters as deadlocked. That one tries again.
//   - Long work takes no lock until it is done: see UpdateLong in package ledger.
//
// SQLite has one writer, so there every write locks the whole ledger. Tx.Lock checks the rule all the same.

// Subject is what a lock and a version stand for. Names are hashed into a fixed number of subjects, so that a large
// fleet neither fills PostgreSQL's table of locks, nor adds a row for each pool to every live minute.
type Subject int64

const (
	poolSubjects    = 256
	accountSubjects = 64

	originsSubject      Subject = poolSubjects
	firstAccountSubject         = originsSubject + 1
	lastSubject                 = firstAccountSubject + accountSubjects - 1
)

// NameSubject returns the subject of a name that facts are stored under. No pool need have that name any more.
func NameSubject(name catalog.Key) Subject { return hashOf(name) % poolSubjects }

func hashOf(name catalog.Key) Subject {
	hash := fnv.New32a()
	hash.Write([]byte(name))
	return Subject(hash.Sum32())
}

// PoolSubjects returns the subjects of some pools, under all their names.
func PoolSubjects(pools ...*catalog.Timeline) []Subject {
	var subjects []Subject
	for _, pool := range pools {
		for _, name := range pool.Names {
			subjects = append(subjects, NameSubject(name.Key))
		}
	}
	return subjects
}

// subjectRange returns the first and the last subject of some names.
func subjectRange(names []catalog.Key) (from, to Subject) {
	from = poolSubjects
	for _, name := range names {
		subject := NameSubject(name)
		from = min(from, subject)
		to = max(to, subject)
	}
	return from, to
}

func bySubject(names []catalog.Key) map[Subject][]catalog.Key {
	groups := map[Subject][]catalog.Key{}
	for _, name := range names {
		subject := NameSubject(name)
		groups[subject] = append(groups[subject], name)
	}
	return groups
}

// InOrderOfLocks puts the pools that share a lock together, and otherwise keeps their order.
func InOrderOfLocks(pools []catalog.Key) []catalog.Key {
	return slices.Concat(SplitByLocks(pools, poolSubjects)...)
}

// SplitByLocks divides pools into at most count parts, whose current names share no lock.
func SplitByLocks(pools []catalog.Key, count int) [][]catalog.Key {
	parts := make([][]catalog.Key, count)
	for _, pool := range pools {
		part := int(NameSubject(pool)) * count / poolSubjects
		parts[part] = append(parts[part], pool)
	}
	return slices.DeleteFunc(parts, func(part []catalog.Key) bool { return len(part) == 0 })
}

// AccountSubject stands for an account's scans and manual lines, and for the marks on its past months.
func AccountSubject(account catalog.Key) Subject {
	return firstAccountSubject + hashOf(account)%accountSubjects
}

var (
	errLockOrder = errors.New("a write took its locks out of order")
	errNotLocked = errors.New("a write changed a pool or an account that it had not locked")
)

// maxPartWriters leaves most of a process's connections to readers.
const maxPartWriters = 4

// Write runs fn as the only writer, and makes its work durable unless it fails. It waits out other writers.
func (s *Store) Write(ctx context.Context, fn func(*Tx) error) error {
	return s.writeInTurn(ctx, s.turn, writing, fn)
}

// WritePart is Write for an fn that locks what it changes.
func (s *Store) WritePart(ctx context.Context, fn func(*Tx) error) error {
	if s.HasOneWriter() {
		return s.writeInTurn(ctx, s.turn, writingPart, fn)
	}
	return s.writeInTurn(ctx, s.partTurns, writingPart, fn)
}

// HasOneWriter reports whether every write locks the whole ledger.
func (s *Store) HasOneWriter() bool { return !s.dialect.hasRowLocks }

// GiveWay belongs between writes that follow each other at once. SQLite has no queue, so without it a writer in
// another process might never find the lock free.
func (s *Store) GiveWay() {
	if s.HasOneWriter() {
		time.Sleep(writeRetryInterval + writeRetryInterval/2)
	}
}

func (s *Store) writeInTurn(ctx context.Context, turns chan struct{}, mode txMode, fn func(*Tx) error) error {
	s.beforeTransaction(ctx)
	select {
	case turns <- struct{}{}:
		defer func() { <-turns }()
	case <-ctx.Done():
		return failed("waiting to write", ctx.Err())
	}
	return s.runTimed(ctx, mode, s.stall.time, func(tx *Tx) error {
		s.writersAtWork.Add(1)
		defer s.writersAtWork.Add(-1)
		return fn(tx)
	})
}

// Lock waits until no other writer has any of some subjects, and keeps them to the end of the transaction.
// Those that it does not have yet must come later in the order than all that it has.
// Outside WritePart there is nothing to do.
func (t *Tx) Lock(subjects ...Subject) error {
	if t.mode != writingPart {
		return nil
	}
	wanted := slices.Compact(slices.Sorted(slices.Values(subjects)))
	wanted = slices.DeleteFunc(wanted, t.hasLocked)
	if len(wanted) == 0 {
		return nil
	}
	if len(t.locked) > 0 && wanted[0] < t.locked[len(t.locked)-1] {
		return errLockOrder
	}
	t.locked = append(t.locked, wanted...)
	// Others may have written to these pools and accounts until now.
	t.staged = nil
	if wanted[0] < poolSubjects {
		t.forgetRecent()
	}
	if !t.dialect.hasRowLocks {
		return nil
	}
	ids := make([]int64, len(wanted))
	for i, subject := range wanted {
		ids[i] = firstSubjectLock + int64(subject)
	}
	return t.timed(func() error {
		_, _, err := value[int64](t, "LockSubjects", ids)
		return err
	})
}

func (t *Tx) hasLocked(subject Subject) bool {
	_, found := slices.BinarySearch(t.locked, subject)
	return found || t.mode == writing
}

// lockedRange returns the first and the last subject that a write of a part has locked. For others it spans them all.
func (t *Tx) lockedRange() (from, to Subject) {
	if len(t.locked) == 0 {
		return 0, lastSubject
	}
	return t.locked[0], t.locked[len(t.locked)-1]
}
