package catalog

import "poolmeter/catalog/civil"

// LogEntry says who made a revision, and when.
type LogEntry struct {
	Number    int64 // counts from 1, in the order made
	At        civil.Instant
	AppliedAt civil.Instant // later than At if it was backdated
	Author    string
	Via       Via
}

// Log is every revision ever made, in the order made.
type Log []LogEntry

// At returns the entry of the revision that counts at t, or nil.
func (l Log) At(t civil.Instant) *LogEntry {
	var found *LogEntry
	for i := range l {
		if l[i].At <= t && (found == nil || l[i].At >= found.At) {
			found = &l[i]
		}
	}
	return found
}

// Replacements maps the number of each superseded revision to the number of the one that took its place.
func (l Log) Replacements() map[int64]int64 {
	replacedBy := map[int64]int64{}
	latest := map[civil.Instant]int64{}
	for _, entry := range l {
		if earlier, ok := latest[entry.At]; ok {
			replacedBy[earlier] = entry.Number
		}
		latest[entry.At] = entry.Number
	}
	return replacedBy
}

// Via is the way by which a revision came.
type Via string

// The ways by which a revision can come.
const (
	ViaFile    Via = "file"
	ViaAPI     Via = "api"
	ViaConsole Via = "console"
)

// Edits groups the log by what was done at once. A backdated change that is carried through later revisions is
// stored as its own revision, and a copy of each of those that takes its place.
func (l Log) Edits() []Log {
	var edits []Log
	isTaken := map[civil.Instant]bool{}
	for i, entry := range l {
		if isTaken[entry.At] && entry.continues(l[i-1]) {
			edits[len(edits)-1] = append(edits[len(edits)-1], entry)
		} else {
			edits = append(edits, Log{entry})
		}
		isTaken[entry.At] = true
	}
	return edits
}

func (e LogEntry) continues(previous LogEntry) bool {
	return e.AppliedAt == previous.AppliedAt && e.Author == previous.Author && e.At > previous.At
}
