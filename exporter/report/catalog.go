package report

import (
	"poolmeter/catalog"
	"poolmeter/catalog/civil"
)

// Checked is a catalog that keeps every rule.
type Checked struct {
	File      string `json:"file"`
	Pools     int    `json:"pools"`
	Queues    int    `json:"queues"`
	Schedules int    `json:"schedules"`
}

// NewChecked counts what a catalog holds.
func NewChecked(file string, c *catalog.Catalog) Checked {
	checked := Checked{File: file, Pools: len(c.Pools)}
	for _, pool := range c.Pools {
		checked.Queues += len(pool.Queues)
		checked.Schedules += len(pool.Schedules)
	}
	return checked
}

// Log is the catalog's revisions, in the order made.
type Log []Revision

// Revision says who made a revision, and when.
type Revision struct {
	Revision   int64       `json:"revision"`
	At         Time        `json:"at"`
	AppliedAt  Time        `json:"applied_at"`
	Author     string      `json:"author"`
	Via        catalog.Via `json:"via"`
	ReplacedBy int64       `json:"replaced_by,omitempty"`
	InForce    bool        `json:"in_force" doc:"True of the newest catalog, even while a part of it waits."`
	WaitsUntil *Time       `json:"waits_until,omitempty" doc:"When its last change acts, if that is still to come."`
	YAML       string      `json:"yaml,omitempty"`
}

// WithWaits notes, by number, when the revisions that still wait will act.
func (log Log) WithWaits(waits map[int64]civil.Instant) Log {
	return mapList(log, func(revision Revision) Revision {
		if until, isWaiting := waits[revision.Revision]; isWaiting {
			revision.WaitsUntil = new(timeIn(revision.At.Zone, until))
		}
		return revision
	})
}

// NewLog returns the view of a log, without the revisions' YAML.
func NewLog(log catalog.Log, zone *civil.Zone) Log {
	replacedBy := log.Replacements()
	inForce := log.At(civil.Never)
	return mapList(log, func(entry catalog.LogEntry) Revision {
		return Revision{
			Revision:   entry.Number,
			At:         timeIn(zone, entry.At),
			AppliedAt:  timeIn(zone, entry.AppliedAt),
			Author:     entry.Author,
			Via:        entry.Via,
			ReplacedBy: replacedBy[entry.Number],
			InForce:    entry.Number == inForce.Number,
		}
	})
}
