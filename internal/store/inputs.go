package store

import (
	"poolmeter/catalog"
	"poolmeter/catalog/civil"
)

// A pool's subject has a second log, of where its inputs changed. The first has all the time whose cost can change, in
// whole hours, and so cannot tell a new minute from a late one. The pool's lock covers both.
const firstInputSubject = lastSubject + 1

func inputSubject(pool catalog.Key) Subject { return firstInputSubject + NameSubject(pool) }

// NoteInputChange says that the transaction changes what a pool is rated from, at an instant and perhaps later.
func (t *Tx) NoteInputChange(pool catalog.Key, from civil.Instant) {
	t.noteExactChange(inputSubject(pool), civil.Since(from))
}

// InputChanges has the recent changes to what the pools are rated from. It may have more than that, and never less.
type InputChanges struct{ logs map[Subject]changeLog }

// InputChanges returns those of some pools, or of all if none is named. It must be asked about no other.
func (t *Tx) InputChanges(pools ...catalog.Key) (InputChanges, error) {
	from, to := Subject(0), Subject(poolSubjects-1)
	if len(pools) > 0 {
		from, to = subjectRange(pools)
	}
	logs, err := t.changeLogs(firstInputSubject+from, firstInputSubject+to)
	return InputChanges{logs: logs}, err
}

// Version returns that of a pool's inputs.
func (c InputChanges) Version(pool catalog.Key) int64 { return c.logs[inputSubject(pool)].version() }

// EarliestSince returns the earliest time at which a pool's inputs differ from a version's, or civil.Never.
func (c InputChanges) EarliestSince(pool catalog.Key, version int64) civil.Instant {
	log := c.logs[inputSubject(pool)]
	if log.version() < version {
		return civil.Dawn // That version is from a later snapshot.
	}
	earliest := civil.Never
	for _, each := range log {
		if each.version > version {
			earliest = min(earliest, each.span.From)
		}
	}
	return earliest
}
