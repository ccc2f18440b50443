package catalog

import "slices"

// named is an item of a list in which no name is there twice.
type named interface{ name() Name }

func (a Account) name() Name  { return a.Name }
func (p *Pool) name() Name    { return p.Name }
func (q Queue) name() Name    { return q.Name }
func (p Plan) name() Name     { return p.Name }
func (s Schedule) name() Name { return s.Name }

// Pool returns the pool with a key, or nil.
func (c *Catalog) Pool(key Key) *Pool {
	for _, pool := range c.Pools {
		if pool.Name.Key == key {
			return pool
		}
	}
	return nil
}

// Plan returns the plan with a key, or nil.
func (p *Pool) Plan(key Key) *Plan { return findByKey(p.Plans, key) }

// Schedule returns the schedule with a key, or nil.
func (p *Pool) Schedule(key Key) *Schedule { return findByKey(p.Schedules, key) }

// Queue returns the queue with a key, or nil.
func (p *Pool) Queue(key Key) *Queue { return findByKey(p.Queues, key) }

// QueueKeys returns the set of the pool's queues.
func (p *Pool) QueueKeys() map[Key]bool {
	keys := make(map[Key]bool, len(p.Queues))
	for i := range p.Queues {
		keys[p.Queues[i].Name.Key] = true
	}
	return keys
}

// AccountNames returns the accounts' names as they are written.
func (c *Catalog) AccountNames() []string { return namesOf(c.Accounts) }

func (c *Catalog) poolsByKey() map[Key]*Pool {
	pools := make(map[Key]*Pool, len(c.Pools))
	for _, pool := range c.Pools {
		pools[pool.Name.Key] = pool
	}
	return pools
}

func findByKey[T named](items []T, key Key) *T {
	i := slices.IndexFunc(items, func(item T) bool { return item.name().Key == key })
	if i < 0 {
		return nil
	}
	return &items[i]
}

func namesOf[T named](items []T) []string {
	names := make([]string, len(items))
	for i, item := range items {
		names[i] = item.name().Text
	}
	return names
}

// pair is an item in two versions of a list. It is nil in the one that lacks it.
type pair[T any] struct {
	name          Name
	before, after *T
}

// pairByName matches the items of two lists: first those of after, then the removed ones.
func pairByName[T named](before, after []T) []pair[T] {
	unmatched := make(map[Key]*T, len(before))
	for i := range before {
		unmatched[before[i].name().Key] = &before[i]
	}
	var pairs []pair[T]
	for i := range after {
		name := after[i].name()
		pairs = append(pairs, pair[T]{name: name, before: unmatched[name.Key], after: &after[i]})
		delete(unmatched, name.Key)
	}
	for i := range before {
		name := before[i].name()
		if unmatched[name.Key] != nil {
			pairs = append(pairs, pair[T]{name: name, before: &before[i]})
		}
	}
	return pairs
}
