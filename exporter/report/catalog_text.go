package report

import (
	"fmt"
	"strings"
)

// Text implements View.
func (c Checked) Text() string {
	return fmt.Sprintf("%s keeps every rule: %s, %s, %s.\n",
		c.File, Plural(c.Pools, "pool"), Plural(c.Queues, "queue"), Plural(c.Schedules, "schedule"))
}

// Text implements View.
func (log Log) Text() string {
	if len(log) == 0 {
		return "No catalog has been applied.\n"
	}
	headings := []string{">Revision", zonedHeading("Counts from", log[0].At), "Applied", "By", "Via", "Note"}
	return tableText(headings, mapList(log, Revision.cells))
}

func (r Revision) cells() []string {
	return []string{Count(r.Revision), r.At.String(), r.AppliedAt.String(), r.Author, string(r.Via), r.notes()}
}

func (r Revision) notes() string {
	var notes []string
	if r.WaitsUntil != nil {
		notes = append(notes, "waits until "+r.WaitsUntil.String())
	} else if r.InForce {
		notes = append(notes, "in force")
	}
	if r.At.At < r.AppliedAt.At {
		notes = append(notes, "backdated")
	}
	if r.ReplacedBy != 0 {
		notes = append(notes, fmt.Sprintf("replaced by %d", r.ReplacedBy))
	}
	return strings.Join(notes, ", ")
}

// Text is the revision's file, as it was applied.
func (r Revision) Text() string { return r.YAML }
