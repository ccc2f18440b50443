package catalog

import (
	"cmp"
	"maps"
	"slices"
)

// This file says which names belong together. Nothing that is stored is rewritten for a rename: revisions, facts and
// closed invoices keep the names that they were stored with, and whoever reads them asks for the current ones.

// Aliases maps each name of a renamed pool or queue to all of its names. The current one comes first.
type Aliases map[Key][]Name

// Names returns all names of whatever has or had a name. The current one comes first.
func (a Aliases) Names(name Name) []Name {
	if names, renamed := a[name.Key]; renamed {
		return names
	}
	return []Name{name}
}

// Current returns the name that took the place of a former one, and any other name as it is.
func (a Aliases) Current(name Name) Name {
	if names, renamed := a[name.Key]; renamed && names[0].Key != name.Key {
		return names[0]
	}
	return name
}

// link makes some names, and all that they are linked to already, the names of one thing.
func (a Aliases) link(names []Name) {
	byKey := map[Key]Name{}
	for _, name := range names {
		if _, gathered := byKey[name.Key]; gathered {
			continue
		}
		for _, linked := range a.Names(name) {
			byKey[linked.Key] = linked
		}
	}
	if len(byKey) == 1 {
		return
	}
	all := slices.SortedFunc(maps.Values(byKey), Name.Compare)
	for key := range byKey {
		a[key] = all
	}
}

// makeCurrent puts a name first. All names of one thing share a list, so that shows under each.
func (a Aliases) makeCurrent(name Name) {
	names := a[name.Key]
	if len(names) == 0 || names[0] == name {
		return
	}
	names[indexOfName(names, name)] = names[0]
	names[0] = name
	slices.SortFunc(names[1:], Name.Compare)
}

func (a Aliases) equal(other Aliases) bool { return maps.EqualFunc(a, other, slices.Equal) }

func indexOfName(names []Name, name Name) int {
	return slices.IndexFunc(names, func(other Name) bool { return other.Key == name.Key })
}

// namesMissingFrom returns those of some names that another list lacks.
func namesMissingFrom(list, names []Name) []Name {
	return slices.DeleteFunc(slices.Clone(names), func(name Name) bool { return indexOfName(list, name) >= 0 })
}

// renames has the aliases of a whole history. A formerly in any revision counts for all time, and the current name is
// the one that was listed last.
type renames struct {
	pools    Aliases
	queues   map[Key]Aliases // by the pool's current name
	storedAs map[Key]Key     // likewise
	accounts accountNames
}

// findRenames takes revisions by time.
func findRenames(revisions []Revision) renames {
	r := renames{pools: Aliases{}, queues: map[Key]Aliases{}}
	listed := distinctPools(revisions)
	for _, pool := range listed {
		if len(pool.Formerly) > 0 {
			r.pools.link(pool.names())
		}
	}
	for _, pool := range listed {
		r.pools.makeCurrent(pool.Name)
	}
	r.storedAs = r.storageKeys(revisions)
	for _, pool := range listed {
		r.linkQueues(pool)
	}
	for _, pool := range listed {
		if aliases := r.queuesOf(pool.Name); len(aliases) > 0 {
			for i := range pool.Queues {
				aliases.makeCurrent(pool.Queues[i].Name)
			}
		}
	}
	return r
}

// storageKeys returns, by current name, the name that each renamed pool had just before its first formerly.
func (r renames) storageKeys(revisions []Revision) map[Key]Key {
	if len(r.pools) == 0 {
		return nil
	}
	keys := map[Key]Key{}
	var listedBefore map[Key]Key
	for _, revision := range revisions {
		listed := map[Key]Key{}
		for _, pool := range revision.Catalog.Pools {
			if r.pools[pool.Name.Key] == nil {
				continue
			}
			current := r.pools.Current(pool.Name).Key
			listed[current] = pool.Name.Key
			if len(pool.Formerly) > 0 && keys[current] == "" {
				keys[current] = cmp.Or(listedBefore[current], pool.Name.Key)
			}
		}
		listedBefore = listed
	}
	return keys
}

// distinctPools lists the pools of all revisions in order. One that several revisions share stands where it last does.
func distinctPools(revisions []Revision) []*Pool {
	var pools []*Pool
	seen := map[*Pool]bool{}
	for _, revision := range slices.Backward(revisions) {
		for _, pool := range revision.Catalog.Pools {
			if !seen[pool] {
				seen[pool] = true
				pools = append(pools, pool)
			}
		}
	}
	slices.Reverse(pools)
	return pools
}

func (r renames) linkQueues(pool *Pool) {
	key := r.pools.Current(pool.Name).Key
	for i := range pool.Queues {
		if len(pool.Queues[i].Formerly) == 0 {
			continue
		}
		if r.queues[key] == nil {
			r.queues[key] = Aliases{}
		}
		r.queues[key].link(pool.Queues[i].names())
	}
}

func (r renames) queuesOf(pool Name) Aliases { return r.queues[r.pools.Current(pool).Key] }

func (r renames) none() bool { return len(r.pools)+len(r.queues)+len(r.accounts.renamed) == 0 }

// inCatalog returns a catalog with the current names and no former ones, so that a rename alone is no edit.
func (r renames) inCatalog(c *Catalog) *Catalog {
	if r.none() {
		return c
	}
	renamed := *c
	renamed.Accounts = r.accounts.current(c.Accounts)
	renamed.Pools = make([]*Pool, len(c.Pools))
	for i, pool := range c.Pools {
		renamed.Pools[i] = r.inPool(pool)
	}
	return &renamed
}

func (r renames) inPool(pool *Pool) *Pool {
	queueAliases := r.queuesOf(pool.Name)
	if r.pools[pool.Name.Key] == nil && queueAliases == nil {
		return pool
	}
	renamed := *pool
	renamed.Name = r.pools.Current(pool.Name)
	renamed.Formerly = nil
	renamed.Queues = slices.Clone(pool.Queues)
	for i := range renamed.Queues {
		queue := &renamed.Queues[i]
		queue.Name = queueAliases.Current(queue.Name)
		queue.Formerly = nil
	}
	return &renamed
}

// WithCurrentNames returns a catalog as it would read if everything had always had its current name.
func (h *History) WithCurrentNames(c *Catalog) *Catalog { return h.renames.inCatalog(c) }

// InOwnNames is WithCurrentNames for a catalog that is no part of the history, and may have renames of its own.
func (h *History) InOwnNames(c *Catalog) *Catalog {
	// As the oldest revision, it adds its links but decides no current name that the history has.
	return findRenames(slices.Concat([]Revision{{Catalog: c}}, withEndedRenames(h.made, h.revisions))).inCatalog(c)
}

// CurrentPoolName returns the name that took the place of a pool's former one, and any other name as it is.
func (h *History) CurrentPoolName(pool Name) Name { return h.renames.pools.Current(pool) }

// CurrentQueueName is CurrentPoolName for a queue. Its pool may go by any of its names.
func (h *History) CurrentQueueName(pool, queue Name) Name {
	return h.renames.queuesOf(pool).Current(queue)
}

// Counterpart returns the timeline that this history has for a pool of another history, or nil.
func (h *History) Counterpart(pool *Timeline) *Timeline {
	for _, name := range pool.Names {
		if found := h.Pool(name.Key); found != nil {
			return found
		}
	}
	return nil
}

// KnownAs reports whether the pool has or had a name.
func (tl *Timeline) KnownAs(key Key) bool { return indexOfName(tl.Names, Name{Key: key}) >= 0 }

// names returns the name and the former ones, as one revision lists them.
func (p *Pool) names() []Name { return append([]Name{p.Name}, p.Formerly...) }

func (q Queue) names() []Name { return append([]Name{q.Name}, q.Formerly...) }
