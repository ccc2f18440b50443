package catalog

import (
	"fmt"

	"poolmeter/internal/refusal"
)

// renamable is a pool or a queue.
type renamable interface {
	named
	names() []Name
}

// checkFormerNames reports a former name that another item of the list has, or had too.
func checkFormerNames[T renamable](at Place, list, kind string, items []T) {
	owners := make(map[Key]Name, len(items))
	for _, item := range items {
		owners[item.name().Key] = item.name()
	}
	for i, item := range items {
		for _, former := range item.names()[1:] {
			owner, taken := owners[former.Key]
			switch {
			case !taken:
				owners[former.Key] = item.name()
			case owner.Key != item.name().Key:
				at.Item(list, i, kind, item.name()).Report("formerly",
					"formerly has %s, which also names %s; a name can belong to only one %s",
					Quote(former.Text), subjectOf(kind, owner), kind)
			}
		}
	}
}

// checkRenames has the rules on names that depend on other revisions.
func (s Succession) checkRenames(top Place, before, after *History, applied *Catalog) {
	if before.renames.none() && after.renames.none() {
		return
	}
	after.renames.accounts.check(top, applied)
	clashes := findClashes(after, applied)
	for i, pool := range applied.Pools {
		timeline := after.Pool(pool.Name.Key)
		at := top.Item("pools", i, "pool", pool.Name)
		clashes.report(at, clashKey{pool: timeline.Name.Key})
		was := before.Counterpart(timeline)
		if was != nil {
			s.checkNamesStay(at, was.Names, timeline.Names)
		}
		for j, queue := range pool.Queues {
			names := timeline.QueueAliases.Names(queue.Name)
			clashes.report(at.queue(pool, j), clashKey{pool: timeline.Name.Key, queue: names[0].Key})
			if was != nil {
				s.checkNamesStay(at.queue(pool, j), was.QueueAliases.namesOfAny(names), names)
			}
		}
	}
}

// namesOfAny is Names for the first of some names that has aliases, or nil if none has.
func (a Aliases) namesOfAny(names []Name) []Name {
	for _, name := range names {
		if all, renamed := a[name.Key]; renamed {
			return all
		}
	}
	return nil
}

// checkNamesStay catches a revision that takes the place of the only one with a formerly, and lacks it.
func (s Succession) checkNamesStay(at Place, before, after []Name) {
	if s.AllowRemove {
		return
	}
	for _, lost := range namesMissingFrom(after, before) {
		at.add("formerly", Problem{
			Message: fmt.Sprintf("it would lose what is on record under the name %s, since the revision "+
				"that links the names is replaced; list that name under formerly", Quote(lost.Text)),
			Remedies: []refusal.Remedy{{Purpose: "if the link was a mistake", Option: refusal.AllowRemove}},
		})
	}
}

// clashKey has current names. It has no queue for a pool itself.
type clashKey struct{ pool, queue Key }

// clashes says for each pool or queue why its names cannot be those of one thing.
type clashes map[clashKey]string

func findClashes(h *History, applied *Catalog) clashes {
	found := clashes{}
	var previous map[Key]*Pool
	for _, revision := range h.revisions {
		where := fmt.Sprintf("the revision of %s", revision.At)
		if revision.Catalog == applied {
			where = "this catalog"
		}
		for current, names := range listedTwice(revision.Catalog.Pools, h.renames.pools) {
			found[clashKey{pool: current}] = listedTwiceInWords("pool", names, where)
		}
		listed := map[Key]*Pool{}
		for _, pool := range revision.Catalog.Pools {
			key := h.CurrentPoolName(pool.Name).Key
			listed[key] = pool
			for current, names := range listedTwice(pool.Queues, h.renames.queues[key]) {
				found[clashKey{pool: key, queue: current}] = listedTwiceInWords("queue", names, where)
			}
			if was := previous[key]; was != nil && was.Name.Key != pool.Name.Key && was.Sizing != pool.Sizing {
				found[clashKey{pool: key}] = fmt.Sprintf("%s has sizing: %s and %s has sizing: %s, so they are two pools",
					Quote(was.Name.Text), was.Sizing, Quote(pool.Name.Text), pool.Sizing)
			}
		}
		previous = listed
	}
	return found
}

// listedTwice returns, by current name, the names of two items of a list that are one thing.
func listedTwice[T named](items []T, aliases Aliases) map[Key][2]Name {
	if len(aliases) == 0 {
		return nil
	}
	twice := map[Key][2]Name{}
	firstListed := map[Key]Name{}
	for _, item := range items {
		current := aliases.Current(item.name()).Key
		if first, listed := firstListed[current]; listed {
			twice[current] = [2]Name{first, item.name()}
		} else {
			firstListed[current] = item.name()
		}
	}
	return twice
}

func listedTwiceInWords(kind string, names [2]Name, where string) string {
	return fmt.Sprintf("formerly makes %s and %s names of one %s, but %s lists both; "+
		"a former name cannot go to another %[3]s, and two %[3]ss cannot be merged",
		Quote(names[0].Text), Quote(names[1].Text), kind, where)
}

// report reports a clash once, though both of its items may be in the catalog.
func (c clashes) report(at Place, key clashKey) {
	if message, found := c[key]; found {
		at.Report("name", "%s", message)
		delete(c, key)
	}
}
