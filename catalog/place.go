package catalog

import (
	"fmt"
	"strconv"
)

// Place is a part of a catalog that problems can be reported about, such as one queue. All places of a catalog share
// one list of problems, which the reader of its file and the rules both add to.
//
// A key may reach further down, as "subscription/cu" does.
type Place struct {
	path     Path
	subject  string // such as `pool "etl", queue "a"`
	item     Item
	fault    Fault
	findings *findings
}

type findings struct {
	problems []Problem
	// unreadable has the values that could not be read. Rules skip them, so that one mistake gets one message.
	unreadable map[Path]bool
}

// Top returns the place of a whole catalog, with no problems yet.
func Top() Place { return Place{findings: &findings{unreadable: map[Path]bool{}}} }

// Section returns the place of the mapping under a key.
func (p Place) Section(key string) Place {
	p.path = p.path.join(key)
	return p.about(key)
}

// Item returns the place of a list's item. Messages call it by its kind and its name, or else its number.
func (p Place) Item(list string, index int, kind string, name Name) Place {
	p.item = Item{Kind: kind, Name: name}
	if name.Text == "" {
		return p.at(list, index).about(fmt.Sprintf("%s %d", kind, index+1))
	}
	return p.at(list, index).about(subjectOf(kind, name))
}

// at moves the path to a list's item.
func (p Place) at(list string, index int) Place {
	p.path = p.path.join(list).join(strconv.Itoa(index))
	return p
}

// about adds to what the messages begin with.
func (p Place) about(subject string) Place {
	if p.subject != "" {
		subject = p.subject + ", " + subject
	}
	p.subject = subject
	return p
}

// Breaks returns the place for reporting a problem of one kind.
func (p Place) Breaks(fault Fault) Place {
	p.fault = fault
	return p
}

// Report records a problem with the value of a key.
func (p Place) Report(key, format string, args ...any) { p.ReportOnLine(0, key, format, args...) }

// ReportOnLine is Report for a problem whose line cannot be told from its key, such as a repeated key.
func (p Place) ReportOnLine(line int, key, format string, args ...any) {
	p.add(key, Problem{Line: line, Message: fmt.Sprintf(format, args...)})
}

func (p Place) add(key string, problem Problem) {
	if p.Full() {
		return
	}
	problem.Path = p.path.join(key)
	problem.Item = p.item
	problem.Fault = p.fault
	if p.subject != "" {
		problem.Message = p.subject + ": " + problem.Message
	}
	p.findings.problems = append(p.findings.problems, problem)
}

// Problems returns all that were reported anywhere in the catalog.
func (p Place) Problems() []Problem { return p.findings.problems }

// Full reports whether there are as many problems as are ever listed, so that looking for more is no use.
func (p Place) Full() bool { return len(p.findings.problems) >= maxProblems }

// MarkUnreadable notes that the value of a key could not be read.
func (p Place) MarkUnreadable(key string) { p.findings.unreadable[p.path.join(key)] = true }

// MarkAllUnreadable notes that nothing in the place could be read.
func (p Place) MarkAllUnreadable() { p.findings.unreadable[p.path] = true }

// Readable reports whether the values of all these keys could be read. One that was left out counts as read.
func (p Place) Readable(keys ...string) bool {
	if len(p.findings.unreadable) == 0 {
		return true
	}
	for _, key := range keys {
		for path := p.path.join(key); path != ""; path = path.parent() {
			if p.findings.unreadable[path] {
				return false
			}
		}
	}
	return true
}
