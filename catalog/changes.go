package catalog

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"poolmeter/catalog/civil"
)

// Change is one thing that a revision changes, and when that acts.
type Change struct {
	Subject string // such as `pool "etl", queue "a"`
	What    string // such as "max_cu 64 → 128"
	At      civil.Instant
	Zone    *civil.Zone
	Note    string // what At does not say
}

// Changes describes the revision that turned before into after, against the one that counted at its time.
func Changes(before, after *History, revision Revision) []Change {
	was := &Catalog{}
	if previous := before.At(revision.At); previous != nil {
		was = previous.Catalog
	}
	changes := accountChanges(was, revision)
	for _, pair := range pairs(was.Pools, revision.Catalog.Pools, func(p *Pool) Name { return p.Name }) {
		atOnce := Change{Subject: named("pool", pair.name, 0), At: revision.At}
		switch {
		case pair.now == nil:
			atOnce.Zone, atOnce.What, atOnce.Note = (*pair.was).Zone, "removed", "its billing ends"
			changes = append(changes, atOnce)
		case pair.was == nil:
			atOnce.Zone, atOnce.What = (*pair.now).Zone, "added: "+summary(*pair.now)
			changes = append(changes, atOnce)
		case !samePool(*pair.was, *pair.now):
			atOnce.Zone = (*pair.now).Zone
			changes = append(changes, poolChanges(*pair.was, *pair.now, after.Pool(pair.name.Key), atOnce)...)
		}
	}
	return changes
}

func accountChanges(was *Catalog, revision Revision) []Change {
	var changes []Change
	for _, what := range fieldChanges(sellerFields(was.Seller), sellerFields(revision.Catalog.Seller)) {
		changes = append(changes, Change{Subject: "seller", What: what, At: revision.At, Zone: revision.Catalog.Zone})
	}
	for _, pair := range pairs(was.Accounts, revision.Catalog.Accounts, func(a Account) Name { return a.Name }) {
		if pair.was == nil && pair.name.Key == DefaultAccount.Key {
			continue // It always exists.
		}
		for _, what := range pair.changes(accountFields) {
			change := Change{Subject: named("account", pair.name, 0), What: what, At: revision.At, Zone: revision.Catalog.Zone}
			if strings.HasPrefix(what, "currency") || strings.HasPrefix(what, "timezone") {
				change.Note = "for all open months"
			}
			changes = append(changes, change)
		}
	}
	return changes
}

func poolChanges(was, now *Pool, timeline *Timeline, atOnce Change) []Change {
	var changes []Change
	add := func(when Change, part, note string, whats []string) {
		if part != "" {
			when.Subject += ", " + part
		}
		for _, what := range whats {
			when.What, when.Note = what, note
			changes = append(changes, when)
		}
	}
	standing, rest := timeline.Near(atOnce.At), atOnce
	if !sameTerms(standing, now) && now.Sizing == ByQueues {
		rest.At = standing.Zone.FullHour(atOnce.At)
	}
	add(rest, "", "", fieldChanges(poolFields(was), poolFields(now)))
	add(atOnce, "", "", fieldChanges([]field{{"driver", was.Driver.Text}}, []field{{"driver", now.Driver.Text}}))
	pricesNote := "each on its dates, past or future"
	if !reflect.DeepEqual(now.Prices, timeline.Prices) {
		pricesNote = "to no effect: only the newest revision's prices list counts, so put it there"
	}
	add(atOnce, "", pricesNote, fieldChanges(priceFields(was), priceFields(now)))
	standingQueues := standing.QueueKeys()
	for _, pair := range pairs(was.Queues, now.Queues, func(q Queue) Name { return q.Name }) {
		when, note := rest, ""
		switch {
		case pair.now == nil, pair.was == nil && standingQueues[pair.name.Key]:
			when = atOnce
		case pair.was == nil:
			note = "the new queues do not fit before then"
		}
		add(when, named("queue", pair.name, 0), note, pair.changes(queueFields))
	}
	const runsNote = "for runs not yet initializing"
	for _, pair := range pairs(was.Plans, now.Plans, func(p Plan) Name { return p.Name }) {
		add(atOnce, named("plan", pair.name, 0), runsNote, pair.changes(planFields))
	}
	for _, pair := range pairs(was.Schedules, now.Schedules, func(s Schedule) Name { return s.Name }) {
		note := runsNote
		if pair.was == nil || pair.now == nil || pair.was.Disabled != pair.now.Disabled {
			note = "for runs not yet started"
		}
		add(atOnce, named("schedule", pair.name, 0), note, pair.changes(scheduleFields))
	}
	return changes
}

// pair is an item in two revisions. It is nil in the one that lacks it.
type pair[T any] struct {
	name     Name
	was, now *T
}

// pairs matches items by name: first those of now, then the removed ones.
func pairs[T any](was, now []T, nameOf func(T) Name) []pair[T] {
	unmatched := make(map[Key]*T, len(was))
	for i := range was {
		unmatched[nameOf(was[i]).Key] = &was[i]
	}
	var matched []pair[T]
	for i := range now {
		name := nameOf(now[i])
		matched = append(matched, pair[T]{name, unmatched[name.Key], &now[i]})
		delete(unmatched, name.Key)
	}
	for i := range was {
		if name := nameOf(was[i]); unmatched[name.Key] != nil {
			matched = append(matched, pair[T]{name, &was[i], nil})
		}
	}
	return matched
}

func (p pair[T]) changes(fieldsOf func(*T) []field) []string {
	switch {
	case p.now == nil:
		return []string{"removed"}
	case p.was == nil:
		var stated []string
		for _, f := range fieldsOf(p.now) {
			if f.value != "" && f.key != "name" {
				stated = append(stated, f.key+" "+f.value)
			}
		}
		return []string{"added: " + strings.Join(stated, ", ")}
	}
	return fieldChanges(fieldsOf(p.was), fieldsOf(p.now))
}

func fieldChanges(was, now []field) []string {
	valueIn := func(fields []field, key string) string {
		if f := find(fields, func(f field) bool { return f.key == key }); f != nil && f.value != "" {
			return f.value
		}
		return "none"
	}
	var whats []string
	for _, f := range slices.Concat(now, was) {
		from, to := valueIn(was, f.key), valueIn(now, f.key)
		if what := fmt.Sprintf("%s %s → %s", f.key, from, to); from != to && !slices.Contains(whats, what) {
			whats = append(whats, what)
		}
	}
	return whats
}
