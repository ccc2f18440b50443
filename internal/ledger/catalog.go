package ledger

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"sync"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/store"
	"poolmeter/internal/store/stored"
	"poolmeter/scheduler"
)

// CatalogSnapshot is the revisions, stops and boosts of one version. It is never changed.
type CatalogSnapshot struct {
	Version store.CatalogVersion
	// Log and Revisions are both in the order made.
	Log       catalog.Log
	Revisions []catalog.Revision
	History   *catalog.History

	stops  map[catalog.Key][]civil.Instant
	boosts map[catalog.Key]scheduler.Boosts
	// memos are for the pools that have had plans.
	memos map[*catalog.Timeline]*scheduler.RunMemo
	// decoded has the catalogs by the hash of what is stored, since many revisions repeat another.
	decoded map[[sha256.Size]byte]*catalog.Catalog
}

// Plan returns all that decides a pool's planned size. It is the zero Plan for nil.
func (c *CatalogSnapshot) Plan(pool *catalog.Timeline) scheduler.Plan {
	if pool == nil {
		return scheduler.Plan{}
	}
	var stops []civil.Instant
	for _, name := range pool.Names {
		stops = append(stops, c.stops[name.Key]...)
	}
	slices.Sort(stops)
	return scheduler.Plan{Timeline: pool, Stops: slices.Compact(stops), Boosts: c.boostsOf(pool), Memo: c.memos[pool]}
}

// boostsOf unites the boosts of all of a pool's names, and gives their queues the current names.
// It leaves out those of a time that the caller may not see.
func (c *CatalogSnapshot) boostsOf(pool *catalog.Timeline) scheduler.Boosts {
	var boosts scheduler.Boosts
	for _, name := range pool.Names {
		boosts = append(boosts, c.boosts[name.Key]...)
	}
	if pool.Only != nil {
		isAnothers := func(boost scheduler.Boost) bool { return !pool.Only.Overlaps(boost.Asked()) }
		boosts = slices.DeleteFunc(boosts, isAnothers)
	}
	for i := range boosts {
		boosts[i].Queue = pool.QueueAliases.Current(boosts[i].Queue)
	}
	slices.SortFunc(boosts, func(a, b scheduler.Boost) int { return cmp.Compare(a.Number, b.Number) })
	return boosts
}

// PoolsNamed returns the pools that have some names now. It leaves out those that were removed or renamed.
func (c *CatalogSnapshot) PoolsNamed(keys []catalog.Key) []*catalog.Timeline {
	pools := make([]*catalog.Timeline, 0, len(keys))
	for _, key := range keys {
		if pool := c.History.Pool(key); pool != nil && pool.Name.Key == key {
			pools = append(pools, pool)
		}
	}
	return pools
}

// FindPlan returns the plan of a pool that a user named, for the time that the user may see.
func (c *CatalogSnapshot) FindPlan(name string) (scheduler.Plan, error) {
	pool, err := c.History.FindPool(name)
	if err != nil {
		return scheduler.Plan{}, err
	}
	return c.Plan(c.History.ShownPart(pool)), nil
}

// catalogCache keeps the last snapshot, so that a transaction reads only the revisions that are new.
type catalogCache struct {
	lock sync.Mutex
	last *CatalogSnapshot
}

func (c *catalogCache) snapshot(tx *store.Tx) (*CatalogSnapshot, error) {
	version, err := tx.CatalogVersion()
	if err != nil {
		return nil, err
	}
	c.lock.Lock()
	defer c.lock.Unlock()
	if c.last != nil && c.last.Version == version {
		return c.last, nil
	}
	next := CatalogSnapshot{History: catalog.NewHistory(), decoded: map[[sha256.Size]byte]*catalog.Catalog{}}
	// A transaction can be older than the cache.
	if c.last != nil && c.last.Version.LastRevision <= version.LastRevision {
		next = *c.last
	}
	if next.Version.LastRevision < version.LastRevision {
		if err := next.loadNewRevisions(tx); err != nil {
			return nil, err
		}
	}
	next.Version = version
	next.stops, err = tx.Stops()
	if err != nil {
		return nil, err
	}
	next.boosts, err = tx.Boosts()
	if err != nil {
		return nil, err
	}
	c.last = &next
	return c.last, nil
}

// ReloadCatalog lets a transaction see revisions that it wrote itself. No other sees them, since it can still fail.
func (tx *Tx) ReloadCatalog() (err error) {
	tx.CatalogSnapshot, err = new(catalogCache).snapshot(tx.Store)
	return err
}

func (c *CatalogSnapshot) loadNewRevisions(tx *store.Tx) error {
	entries, err := tx.RevisionsAfter(c.Version.LastRevision)
	if err != nil {
		return err
	}
	c.Log = slices.Concat(c.Log, entries)
	c.Revisions = slices.Clone(c.Revisions)
	c.decoded = maps.Clone(c.decoded)
	for _, entry := range entries {
		decoded, err := c.decode(tx, entry.Number)
		if err != nil {
			return err
		}
		c.Revisions = append(c.Revisions, catalog.Revision{At: entry.At, Catalog: decoded})
	}
	c.History = catalog.NewHistory(c.Revisions...)
	c.memos = map[*catalog.Timeline]*scheduler.RunMemo{}
	hasPlans := func(phase catalog.Phase) bool { return phase.Pool.Sizing == catalog.ByPlans }
	for _, pool := range c.History.Pools() {
		if slices.ContainsFunc(pool.Phases, hasPlans) {
			c.memos[pool] = &scheduler.RunMemo{}
		}
	}
	return nil
}

func (c *CatalogSnapshot) decode(tx *store.Tx, number int64) (*catalog.Catalog, error) {
	resolved, err := tx.ResolvedRevision(number)
	if err != nil {
		return nil, err
	}
	hash := sha256.Sum256(resolved)
	if c.decoded[hash] != nil {
		return c.decoded[hash], nil
	}
	decoded, err := stored.DecodeCatalog(resolved)
	if err != nil {
		return nil, fmt.Errorf("stored revision %d: %w", number, err)
	}
	if last := len(c.Revisions) - 1; last >= 0 {
		decoded.Share(c.Revisions[last].Catalog)
	}
	c.decoded[hash] = decoded
	return decoded, nil
}
