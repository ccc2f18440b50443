package ratecache

import (
	"sync"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger"
	"poolmeter/internal/store"
	"poolmeter/meter"
	"poolmeter/rating"
	"poolmeter/scheduler"
)

// Checkpoints is the leader's memory of where each pool's rating stood a few minutes ago. Each is checked against
// what has been written since, by whichever process, so losing or keeping them changes no result.
// The zero value has none, and nil keeps none. It is safe for concurrent use.
type Checkpoints struct {
	lock   sync.RWMutex
	byPool map[catalog.Key]*lastPass
}

// lastPass is what the leader last stored of a pool. It is never changed.
type lastPass struct {
	checkpoint *rating.Checkpoint
	// catalog and inputs are the versions that it saw.
	catalog    store.CatalogVersion
	inputs     int64
	ratedUntil civil.Instant
	runs       []scheduler.Progress
}

// keep replaces the passes of some pools. A nil pass forgets the pool's.
func (c *Checkpoints) keep(passes map[catalog.Key]*lastPass) {
	if c == nil {
		return
	}
	c.lock.Lock()
	defer c.lock.Unlock()
	if c.byPool == nil {
		c.byPool = map[catalog.Key]*lastPass{}
	}
	for key, pass := range passes {
		if pass == nil {
			delete(c.byPool, key)
		} else {
			c.byPool[key] = pass
		}
	}
}

// Lend lets a transaction follow runs from the checkpoints on, and so read minutes of facts in place of days.
func (c *Checkpoints) Lend(tx *ledger.Tx) error {
	valid, err := c.in(tx)
	if valid == nil {
		return err
	}
	tx.Known = func(pool catalog.Key) *scheduler.Known {
		if pass := valid.pass(pool); pass != nil {
			return pass.checkpoint.Known
		}
		return nil
	}
	return nil
}

// validCheckpoints are those that fit what one transaction sees.
type validCheckpoints struct {
	all    *Checkpoints
	tx     *ledger.Tx
	inputs store.InputChanges
}

// in serves some pools, or all if none is named.
func (c *Checkpoints) in(tx *ledger.Tx, pools ...catalog.Key) (*validCheckpoints, error) {
	if c == nil {
		return nil, nil
	}
	inputs, err := tx.Store.InputChanges(pools...)
	if err != nil {
		return nil, err
	}
	return &validCheckpoints{all: c, tx: tx, inputs: inputs}, nil
}

// pass returns a pool's last pass, or nil if there is none whose checkpoint can be used.
func (v *validCheckpoints) pass(pool catalog.Key) *lastPass {
	if v == nil {
		return nil
	}
	v.all.lock.RLock()
	pass := v.all.byPool[pool]
	v.all.lock.RUnlock()
	if pass == nil || pass.catalog != v.tx.Version || pass.ratedUntil > v.tx.Now {
		return nil
	}
	if v.inputs.EarliestSince(pool, pass.inputs) <= pass.checkpoint.Until() {
		return nil
	}
	return pass
}

// passOf returns what to remember of a pool that has been rated up to now, or nil if it has no checkpoint.
func (v *validCheckpoints) passOf(rater *poolRater, checkpointAt civil.Instant) *lastPass {
	checkpoint := rater.nextCheckpoint(checkpointAt)
	if checkpoint == nil {
		return nil
	}
	return &lastPass{
		checkpoint: checkpoint, catalog: v.tx.Version, inputs: v.inputs.Version(rater.plan.Name.Key),
		ratedUntil: v.tx.Now.Floor(civil.Minute), runs: rater.latest.Runs,
	}
}

// isCurrent reports whether a pass has stored all that there is to store now.
func (v *validCheckpoints) isCurrent(pool catalog.Key, pass *lastPass) bool {
	now := v.tx.Now.Floor(civil.Minute)
	changedFrom := v.inputs.EarliestSince(pool, pass.inputs)
	// Of the minute that has just begun, only a reading counts already, and only for a run.
	isUnchanged := changedFrom > now || changedFrom == now && len(pass.runs) == 0
	return pass.ratedUntil == now && isUnchanged
}

// checkpointTime returns the start of the latest chunk whose first minute the sources have finished with.
func checkpointTime(tx *ledger.Tx) (civil.Instant, error) {
	feeds, err := tx.Store.Feeds()
	return meter.FinishedUntil(feeds, tx.Now).Floor(meter.ChunkSeconds), err
}
