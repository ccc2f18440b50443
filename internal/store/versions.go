package store

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
)

// Each write raises the version of the subjects that it changes, and notes which time it changed. So work that was done
// on a snapshot can tell whether it still holds, and a live minute does not spoil the closing of last month.

// maxRecentChanges is how many changes of a subject are kept apart. Older ones are merged, which can only make work
// seem outdated when it is not.
const maxRecentChanges = 32

// maxVersionStep bounds the random step from one version to the next. So a server that loses its last commits, as in
// a failover, does not come back to a version that a process remembers.
const maxVersionStep = 1 << 24

// Versions has the subjects' versions at one moment.
type Versions map[Subject]int64

// change is the time that the writes up to a version have changed, since the change before it.
type change struct {
	version int64
	span    civil.Span
}

// changeLog has a subject's recent changes, oldest first.
type changeLog []change

func (log changeLog) version() int64 {
	if len(log) == 0 {
		return 0
	}
	return log[len(log)-1].version
}

// with adds a change, which takes the place of those that it covers.
func (log changeLog) with(span civil.Span) changeLog {
	newest := change{version: log.version() + 1 + rand.Int64N(maxVersionStep), span: span}
	log = slices.DeleteFunc(log, func(old change) bool { return old.span.Clip(span) == old.span })
	if len(log) >= maxRecentChanges {
		log[1].span = log[1].span.Hull(log[0].span)
		log = log[1:]
	}
	return append(log, newest)
}

func (log changeLog) since(version int64) civil.Set {
	var spans []civil.Span
	for _, each := range log {
		if each.version > version {
			spans = append(spans, each.span)
		}
	}
	return civil.NewSet(spans...)
}

func (t *Tx) changeLogs(from, to Subject) (map[Subject]changeLog, error) {
	logs := map[Subject]changeLog{}
	err := t.each("ChangeLogs", func(scan scanner) error {
		var subject int64
		var packed []byte
		if err := scan(&subject, &packed); err != nil {
			return err
		}
		const leastBytesPerChange = 11
		log := make(changeLog, 0, len(packed)/leastBytesPerChange)
		in := varintReader{packed: packed}
		for in.more() {
			log = append(log, change{version: in.next(), span: secondsSpan(in.next(), in.next())})
		}
		logs[Subject(subject)] = log
		return in.finish()
	}, int64(from), int64(to))
	return logs, err
}

// Versions returns those of all subjects. The result must not be changed.
func (t *Tx) Versions() (Versions, error) {
	versions, err := t.versionsOf(0, lastSubject)
	if t.mode == reading && err == nil {
		t.versions = versions // They cannot change in a snapshot.
	}
	return versions, err
}

func (t *Tx) versionsOf(from, to Subject) (Versions, error) {
	logs, err := t.changeLogs(from, to)
	versions := make(Versions, len(logs))
	for subject, log := range logs {
		versions[subject] = log.version()
	}
	return versions, err
}

// Changes has the time that has changed of each subject. It may have more than that, and never less.
type Changes map[Subject]civil.Set

// ChangesSince is complete for the subjects that the transaction has locked, and may lack the others.
func (t *Tx) ChangesSince(seen Versions) (Changes, error) {
	logs, err := t.changeLogs(t.lockedRange())
	changes := Changes{}
	for subject, log := range logs {
		if log.version() != seen[subject] {
			changes[subject] = log.since(seen[subject])
		}
	}
	return changes, err
}

// Under returns the changed time under one of a pool's names.
func (c Changes) Under(name catalog.Key) civil.Set { return c[NameSubject(name)] }

// OfPool returns the time in which a pool's facts or costs have changed.
func (c Changes) OfPool(pool *catalog.Timeline) civil.Set {
	if len(c) == 0 {
		return nil
	}
	var changed civil.Set
	for _, name := range pool.Names {
		changed = changed.With(c.Under(name.Key)...)
	}
	return changed
}

// OfAccount returns the time in which an account's scans or manual lines have changed.
func (c Changes) OfAccount(account catalog.Key) civil.Set { return c[AccountSubject(account)] }

// ReachCostsBefore reports whether they can have changed what an account owes for the time before an instant.
func (c Changes) ReachCostsBefore(history *catalog.History, account catalog.Key, end civil.Instant) bool {
	before := civil.Until(end)
	isReached := func(pool *catalog.Timeline) bool { return c.OfPool(pool).Overlaps(before) }
	return c.OfAccount(account).Overlaps(before) || slices.ContainsFunc(history.PoolsOf(account), isReached)
}

// NotePoolChange says that the transaction changes a pool's facts or costs in a span.
func (t *Tx) NotePoolChange(pool catalog.Key, span civil.Span) { t.noteChange(NameSubject(pool), span) }

// NoteAccountChange says that the transaction changes what an account owes for a span, other than through a pool.
func (t *Tx) NoteAccountChange(account catalog.Key, span civil.Span) {
	t.noteChange(AccountSubject(account), span)
}

func (t *Tx) noteChange(subject Subject, span civil.Span) {
	// Whole hours let one live minute cover the one before.
	t.noteExactChange(subject, span.Widen(civil.Hour))
}

func (t *Tx) noteExactChange(subject Subject, span civil.Span) {
	if t.changed == nil {
		t.changed = map[Subject]civil.Span{}
	}
	t.changed[subject] = span.Hull(cmp.Or(t.changed[subject], span))
}

// raiseVersions is the last step of every write.
func (t *Tx) raiseVersions() error {
	subjects := slices.Sorted(maps.Keys(t.changed))
	firstInput, _ := slices.BinarySearch(subjects, firstInputSubject)
	if err := t.raiseVersionsOf(subjects[:firstInput]); err != nil {
		return err
	}
	return t.raiseVersionsOf(subjects[firstInput:])
}

func (t *Tx) raiseVersionsOf(subjects []Subject) error {
	if len(subjects) == 0 {
		return nil
	}
	logs, err := t.changeLogs(subjects[0], subjects[len(subjects)-1])
	if err != nil {
		return err
	}
	for _, subject := range subjects {
		if !t.hasLocked(subject % firstInputSubject) {
			return errNotLocked
		}
		log := logs[subject].with(t.changed[subject])
		if t.versions != nil {
			t.versions[subject] = log.version()
		}
		var packed []byte
		for _, each := range log {
			packed = appendVarints(packed, each.version, int64(each.span.From), int64(each.span.To))
		}
		if err := t.exec("PutChangeLog", int64(subject), packed); err != nil {
			return err
		}
	}
	return nil
}
