package catalog

import (
	"cmp"
	"maps"
	"slices"
	"sort"

	"poolmeter/catalog/civil"
	"poolmeter/internal/refusal"
)

// Revision is a catalog with the time from which it counts.
type Revision struct {
	At      civil.Instant
	Catalog *Catalog
}

// History is all revisions, resolved into what is in force when. It is never changed, so goroutines can share it.
type History struct {
	made           []Revision // in the order made
	revisions      []Revision // by time, without those that were superseded
	renames        renames
	currencies     Currencies
	accounts       map[Key][]datedAccount
	pools          map[Key]*Timeline
	poolsByName    []*Timeline
	poolsByAccount map[Key][]*Timeline
	// firstTerms has, by account, when any of its pools first has tiers or a discount.
	firstTerms map[Key]civil.Instant
	// shown is nil unless the history is that of a limited caller.
	shown *shownNames
}

// datedAccount is an account as one revision has it.
type datedAccount struct {
	at      civil.Instant
	account *Account
}

// NewHistory takes revisions in the order they were made. One with the same time as an earlier one supersedes it.
func NewHistory(made ...Revision) *History {
	standing := withoutSuperseded(made)
	names := findRenames(withEndedRenames(made, standing))
	names.accounts = findAccountNames(made, standing)
	h := resolve(standing, names)
	h.made = slices.Clone(made)
	for _, revision := range made {
		h.currencies.addFrom(revision.Catalog)
	}
	return h
}

// resolve takes revisions by time, of which none is superseded.
func resolve(revisions []Revision, renames renames) *History {
	h := &History{
		made:           revisions,
		revisions:      revisions,
		renames:        renames,
		currencies:     Currencies{},
		accounts:       map[Key][]datedAccount{},
		pools:          map[Key]*Timeline{},
		poolsByAccount: map[Key][]*Timeline{},
		firstTerms:     map[Key]civil.Instant{},
	}
	for _, revision := range h.revisions {
		for i := range revision.Catalog.Accounts {
			account := &revision.Catalog.Accounts[i]
			key := account.Name.Key
			h.accounts[key] = append(h.accounts[key], datedAccount{revision.At, account})
		}
	}
	edits := h.editsByPool()
	for _, key := range slices.Sorted(maps.Keys(edits)) {
		h.addPool(newTimeline(edits[key], h))
	}
	return h
}

// withoutSuperseded sorts revisions by time, and keeps the last made of those with the same time.
func withoutSuperseded(made []Revision) []Revision {
	revisions := slices.Clone(made)
	slices.Reverse(revisions)
	slices.SortStableFunc(revisions, func(a, b Revision) int { return cmp.Compare(a.At, b.At) })
	return slices.CompactFunc(revisions, func(a, b Revision) bool { return a.At == b.At })
}

func (h *History) editsByPool() map[Key][]poolEdit {
	edits := map[Key][]poolEdit{}
	var before map[Key]*Pool
	for _, revision := range h.revisions {
		after := h.WithCurrentNames(revision.Catalog).poolsByKey()
		for key, pool := range after {
			if !samePool(before[key], pool) {
				edits[key] = append(edits[key], poolEdit{at: revision.At, pool: pool})
			}
		}
		for key := range before {
			if after[key] == nil {
				edits[key] = append(edits[key], poolEdit{at: revision.At, pool: nil})
			}
		}
		before = after
	}
	return edits
}

func (h *History) addPool(pool *Timeline) {
	for _, name := range pool.Names {
		h.pools[name.Key] = pool
	}
	h.poolsByName = append(h.poolsByName, pool)
	for _, tenure := range pool.Tenures {
		owned := h.poolsByAccount[tenure.Account]
		ownedBefore := len(owned) > 0 && owned[len(owned)-1] == pool
		if !ownedBefore {
			h.poolsByAccount[tenure.Account] = append(owned, pool)
			h.noteTerms(tenure.Account, pool)
		}
	}
}

// With returns the history after more revisions.
func (h *History) With(more ...Revision) *History { return NewHistory(slices.Concat(h.made, more)...) }

// countBefore returns the number of revisions before t.
func (h *History) countBefore(t civil.Instant) int {
	return sort.Search(len(h.revisions), func(i int) bool { return h.revisions[i].At >= t })
}

// At returns the last revision at or before t, or nil.
func (h *History) At(t civil.Instant) *Revision {
	count := h.countBefore(t + 1)
	if count == 0 {
		return nil
	}
	return &h.revisions[count-1]
}

// After returns the first revision after t, or nil.
func (h *History) After(t civil.Instant) *Revision {
	count := h.countBefore(t + 1)
	if count == len(h.revisions) {
		return nil
	}
	return &h.revisions[count]
}

// Zone returns the newest catalog's own time zone, or UTC before the first.
func (h *History) Zone() *civil.Zone {
	newest := h.At(civil.Never)
	if newest == nil {
		return civil.UTC
	}
	return newest.Catalog.Zone
}

// Seller returns the newest catalog's seller.
func (h *History) Seller() Seller {
	newest := h.At(civil.Never)
	if newest == nil {
		return Seller{}
	}
	return newest.Catalog.Seller
}

// Currencies returns those that any revision has used.
func (h *History) Currencies() Currencies { return h.currencies }

// Pool returns the timeline of a pool that any revision has, by its current name or a former one, or nil.
func (h *History) Pool(key Key) *Timeline { return h.pools[key] }

// Pools returns every timeline, by name.
func (h *History) Pools() []*Timeline { return h.poolsByName }

// PoolsOf returns the pools that ever belong to an account, by name.
func (h *History) PoolsOf(account Key) []*Timeline { return h.poolsByAccount[account] }

// FindPool is Pool for a name that a user gave.
func (h *History) FindPool(name string) (*Timeline, error) {
	if pool, ok := h.pools[NameOf(name).Key]; ok && h.showsPool(pool) {
		return pool, nil
	}
	var names []string
	for _, pool := range h.Pools() {
		if h.showsPool(pool) {
			names = append(names, pool.Name.Text)
		}
	}
	return nil, refusal.NotFound.Errorf("pool %s is not %s%s", Quote(name), h.whereMissing(), Hint(name, names))
}

// Teams returns those that any revision lists or gives a queue, and those that a fee names, by name.
func (h *History) Teams() []Name {
	teams := map[Key]Name{}
	for _, pool := range distinctPools(h.revisions) {
		for i := range pool.Queues {
			team := pool.Queues[i].Team
			teams[team.Key] = team
		}
	}
	for _, revision := range h.revisions {
		for _, team := range revision.Catalog.Teams {
			teams[team.Name.Key] = team.Name
		}
	}
	for key := range h.accounts {
		for _, fee := range h.Account(key, civil.Never).Fees {
			for _, weight := range fee.Weights {
				teams[weight.Team.Key] = cmp.Or(teams[weight.Team.Key], weight.Team)
			}
		}
	}
	delete(teams, "")
	return slices.SortedFunc(maps.Values(teams), Name.Compare)
}

// Accounts returns the keys of the accounts that any revision has, in order.
func (h *History) Accounts() []Key { return slices.Sorted(maps.Keys(h.accounts)) }

// FindAccount returns the key of an account that a user named.
func (h *History) FindAccount(name string) (Key, error) {
	key := h.AccountKey(NameOf(name).Key)
	if _, ok := h.accounts[key]; ok && h.ShowsAccount(key) {
		return key, nil
	}
	var names []string
	for _, other := range h.ShownAccounts() {
		names = append(names, h.Account(other, civil.Never).Name.Text)
	}
	return "", refusal.NotFound.Errorf("account %s is not %s%s", Quote(name), h.whereMissing(), Hint(name, names))
}

// Account returns one of Accounts as it stood at t, or else as it first stood.
// Its name, zone, currency, buyer, packages and fees are always the newest.
func (h *History) Account(key Key, t civil.Instant) Account {
	versions := h.accounts[key]
	account := *versions[max(0, countUpTo(versions, t)-1)].account
	newest := versions[len(versions)-1].account
	account.Name = newest.Name
	account.Zone = newest.Zone
	account.Currency = newest.Currency
	account.Buyer = newest.Buyer
	account.Packages = newest.Packages
	account.Fees = newest.Fees
	return account
}

// Lists reports whether the revision that counts at t has an account.
func (h *History) Lists(key Key, t civil.Instant) bool {
	versions := h.accounts[key]
	count := countUpTo(versions, t)
	return count > 0 && versions[count-1].at == h.At(t).At
}

// countUpTo returns the number of versions at or before t.
func countUpTo(versions []datedAccount, t civil.Instant) int {
	return sort.Search(len(versions), func(i int) bool { return versions[i].at > t })
}

// ScanPrice returns an account's price for a GiB scanned at t, or nil if it had none or did not exist then.
func (h *History) ScanPrice(key Key, t civil.Instant) *Decimal {
	if !h.Lists(key, t) {
		return nil
	}
	return h.Account(key, t).ScanPrice
}

// Share makes a catalog use an earlier one's pools where they are the same, so that a revision takes memory and time
// only for what it changes. Call it before anything else sees the catalog.
func (c *Catalog) Share(earlier *Catalog) {
	earlierPools := earlier.poolsByKey()
	for i, pool := range c.Pools {
		earlierPool := earlierPools[pool.Name.Key]
		if samePool(earlierPool, pool) {
			c.Pools[i] = earlierPool
		}
	}
}
