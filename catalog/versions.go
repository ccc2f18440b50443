package catalog

import (
	"reflect"
	"slices"

	"poolmeter/catalog/civil"
)

// This file says when a change to a pool acts.

// poolEdit is a revision that changes a pool, and what it makes of it. A nil pool is a removal.
type poolEdit struct {
	at   civil.Instant
	pool *Pool
}

// version is a pool as it is in force. While a part of an edit waits for the full hour, it blends two revisions.
type version struct {
	civil.Span
	pool    *Pool
	revised civil.Instant // the time of the edit that led to it
}

func samePool(a, b *Pool) bool { return a == b || reflect.DeepEqual(a, b) }

// sameTerms is samePool apart from the dated prices, the driver and Unmetered, of which only the newest count.
func sameTerms(a, b *Pool) bool {
	return a == b || samePool(termsOf(a), termsOf(b))
}

func termsOf(pool *Pool) *Pool {
	terms := *pool
	terms.Prices = nil
	terms.Driver = Name{}
	terms.Unmetered = false
	terms.VendorID = ""
	terms.Advised = Advised{}
	return &terms
}

// versionsInForce works out when each edit acts. Most of an edit to a ByQueues pool waits for the next full hour of
// the pool's clock, as it does at the vendor. Any other acts at once.
func versionsInForce(edits []poolEdit) []version {
	var versions versionList
	for i, edit := range edits {
		current := versions.current()
		if current == nil || edit.pool == nil || current.Sizing != ByQueues {
			versions.switchTo(edit.pool, edit.at, edit.at)
			continue
		}
		fullHour := current.Zone.FullHour(edit.at)
		if fullHour > edit.at {
			versions.switchTo(withQueuesOf(current, edit.pool), edit.at, edit.at)
		}
		// The last edit before the hour, or on it, wins.
		overtaken := i+1 < len(edits) && edits[i+1].at <= fullHour
		if !overtaken {
			versions.switchTo(edit.pool, fullHour, edit.at)
		}
	}
	return versions
}

// versionList is a pool's versions so far. The last has no end, unless the pool was removed.
type versionList []version

// current returns the pool that is in force after all versions so far, or nil.
func (l versionList) current() *Pool {
	if len(l) == 0 || l[len(l)-1].To != civil.Never {
		return nil
	}
	return l[len(l)-1].pool
}

// switchTo puts a pool in force from a time on, or ends it if pool is nil.
func (l *versionList) switchTo(pool *Pool, from, revised civil.Instant) {
	if current := l.current(); current != nil {
		if pool != nil && sameTerms(current, pool) {
			return
		}
		(*l)[len(*l)-1].To = from
	}
	if pool != nil {
		*l = append(*l, version{Span: civil.Since(from), pool: pool, revised: revised})
	}
}

// withQueuesOf returns the current pool after the part of an edit that acts at once: queues are removed, and the
// new ones are added if all of them fit.
func withQueuesOf(current, wanted *Pool) *Pool {
	wantedKeys := wanted.QueueKeys()
	reduced := *current
	reduced.Queues = nil
	for _, queue := range current.Queues {
		if wantedKeys[queue.Name.Key] {
			reduced.Queues = append(reduced.Queues, queue)
		}
	}

	currentKeys := current.QueueKeys()
	grown := reduced
	grown.Queues = slices.Clone(reduced.Queues)
	for _, queue := range wanted.Queues {
		if !currentKeys[queue.Name.Key] {
			grown.Queues = append(grown.Queues, queue)
		}
	}
	if queuesFitRange(&grown) {
		return &grown
	}
	return &reduced
}
