package catalog

import (
	"fmt"
	"strings"

	"poolmeter/internal/refusal"
)

// Path locates a value in a catalog, such as "/pools/0/queues/2/max_cu". The empty path is the whole.
type Path string

func (p Path) join(step string) Path { return p + "/" + Path(step) }

func (p Path) parent() Path { return p[:strings.LastIndexByte(string(p), '/')] }

// Problem is one broken rule.
type Problem struct {
	Path     Path
	Line     int
	Message  string // begins with the pool, queue or schedule
	Remedies []refusal.Remedy
	// Item is the innermost of those that the message begins with.
	Item Item
	// Fault is nil if the message names no key, or if only a file can break the rule.
	Fault Fault
}

// Item is an entry of one of the catalog's lists.
type Item struct {
	// Kind is such as "queue". A policy's name is its label, and a price has none.
	Kind string
	Name Name
}

// Worded returns the message, followed by the remedies in a front end's words.
func (p Problem) Worded(wording refusal.Wording) string {
	return p.Message + wording.Advice(p.Remedies)
}

// ProblemList is why a catalog is refused. Its problems are in the order of their lines.
type ProblemList struct {
	File     string
	Problems []Problem
}

// Error lists the problems without their remedies.
func (l *ProblemList) Error() string {
	return l.Worded(func(refusal.Option, string) string { return "" })
}

// Worded lists the problems, each with its remedies in a front end's words.
func (l *ProblemList) Worded(wording refusal.Wording) string {
	var text strings.Builder
	if len(l.Problems) == 1 {
		text.WriteString("the catalog has a problem:")
	} else {
		fmt.Fprintf(&text, "the catalog has %d problems:", len(l.Problems))
	}
	for _, problem := range l.Problems {
		fmt.Fprintf(&text, "\n%s, line %d: %s", l.File, problem.Line, problem.Worded(wording))
	}
	if len(l.Problems) >= maxProblems {
		fmt.Fprintf(&text, "\nThe check stopped at %d problems.", maxProblems)
	}
	return text.String()
}
