package ingest

import (
	"hash/fnv"
	"maps"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger"
	"poolmeter/internal/refusal"
	"poolmeter/internal/store"
	"poolmeter/meter"
)

// queueLimit holds each pool to catalog.MaxUnlistedQueues, since an invoice has all of a month's queues in memory.
type queueLimit struct {
	store  *store.Tx
	months map[poolMonth]*unlistedQueues
	// dropped has what live sources sent past the limit.
	dropped []droppedQueue
}

type poolMonth struct {
	pool  catalog.Key
	month civil.Month
}

func poolMonthOf(pool catalog.Key, hour civil.Instant) poolMonth {
	return poolMonth{pool: pool, month: civil.UTC.Date(hour).Month()}
}

// unlistedQueues has the hashes of a month's names.
type unlistedQueues struct {
	hashes map[int64]bool
	// added has those that are not stored yet.
	added []int64
}

type droppedQueue struct {
	pool  *catalog.Timeline
	queue catalog.Name
	kind  meter.Kind
}

func newQueueLimit(tx *store.Tx) *queueLimit {
	return &queueLimit{store: tx, months: map[poolMonth]*unlistedQueues{}}
}

// admit counts the new names in an arriving hour, and returns its facts without those past the limit.
// It refuses a file or a push instead, since that is taken whole or not at all.
func (l *queueLimit) admit(stored meter.Block, arriving arrival) (meter.Block, error) {
	key := poolMonthOf(arriving.pool.StoredAs, arriving.block.Hour)
	pastLimit := map[catalog.Key]bool{}
	for _, series := range newUnlistedSeries(stored, arriving) {
		names, err := l.namesOf(key)
		if err != nil {
			return meter.Block{}, err
		}
		if names.add(series.Queue.Key) {
			continue
		}
		if arriving.from.Imported() {
			return meter.Block{}, refusal.TooLarge.Errorf("in %s, queue %s of pool %s %s",
				key.month, catalog.Quote(series.Queue.Text), catalog.Quote(arriving.pool.Name.Text), meter.PastQueueLimit)
		}
		pastLimit[series.Queue.Key] = true
		l.dropped = append(l.dropped, droppedQueue{pool: arriving.pool, queue: series.Queue, kind: series.Kind})
	}
	admitted := arriving.block
	if len(pastLimit) > 0 {
		isPastLimit := func(series meter.Series) bool { return pastLimit[series.Queue.Key] }
		admitted.Series = slices.DeleteFunc(slices.Clone(admitted.Series), isPastLimit)
	}
	return admitted, nil
}

// newUnlistedSeries returns the arriving series of queues that neither the stored hour nor the catalog has.
func newUnlistedSeries(stored meter.Block, arriving arrival) []meter.Series {
	var unlisted []meter.Series
	var isListed map[catalog.Key]bool // Most minutes bring no new series, and need no look at the catalog.
	for _, series := range arriving.block.Series {
		_, isStored := slices.BinarySearchFunc(stored.Series, series, meter.CompareSeries)
		if isStored || series.Queue.Key == "" {
			continue
		}
		if isListed == nil {
			isListed = arriving.pool.Near(arriving.block.Hour).QueueKeys()
		}
		if !isListed[arriving.pool.QueueAliases.Current(series.Queue).Key] {
			unlisted = append(unlisted, series)
		}
	}
	return unlisted
}

// admitJobs counts the names of jobs that start on one day of UTC, and refuses them if one is past the limit.
// A queue counts once more for each team that its jobs name, since an invoice has a share for each.
func (l *queueLimit) admitJobs(pool *catalog.Timeline, jobs []meter.Job) error {
	key := poolMonthOf(pool.StoredAs, jobs[0].From)
	names, err := l.namesOf(key)
	if err != nil {
		return err
	}
	isListed := pool.Near(jobs[0].From).QueueKeys()
	counted := map[*meter.Owner]bool{}
	for i := range jobs {
		job := &jobs[i]
		if counted[job.Owner] {
			continue
		}
		counted[job.Owner] = true
		queue := pool.QueueAliases.Current(job.Queue).Key
		if queue != "" && !isListed[queue] && !names.add(queue) {
			return refusal.TooLarge.Errorf("in %s, queue %s of pool %s %s",
				key.month, catalog.Quote(job.Queue.Text), catalog.Quote(pool.Name.Text), meter.PastQueueLimit)
		}
		if job.Team.Key != "" && !names.add(queue+"\n"+job.Team.Key) {
			return refusal.TooLarge.Errorf(
				"in %s, team %s of pool %s is over the limit of %d queues and teams in a month; keep that column as a label",
				key.month, catalog.Quote(job.Team.Text), catalog.Quote(pool.Name.Text), catalog.MaxUnlistedQueues)
		}
	}
	return nil
}

func (l *queueLimit) namesOf(key poolMonth) (*unlistedQueues, error) {
	if names, loaded := l.months[key]; loaded {
		return names, nil
	}
	hashes, err := l.store.UnlistedQueues(key.pool, key.month)
	if err != nil {
		return nil, err
	}
	names := &unlistedQueues{hashes: make(map[int64]bool, len(hashes))}
	for _, hash := range hashes {
		names.hashes[hash] = true
	}
	l.months[key] = names
	return names, nil
}

// add is false for a new name that there is no room for.
func (u *unlistedQueues) add(queue catalog.Key) bool {
	hasher := fnv.New64a()
	hasher.Write([]byte(queue))
	return u.addHash(int64(hasher.Sum64()))
}

func (u *unlistedQueues) addHash(hash int64) bool {
	if u.hashes[hash] {
		return true
	}
	if len(u.hashes) >= catalog.MaxUnlistedQueues {
		return false
	}
	u.hashes[hash] = true
	u.added = append(u.added, hash)
	return true
}

// moveTo counts on in a later transaction, by which others may have added names too.
func (l *queueLimit) moveTo(tx *store.Tx) error {
	earlier := l.months
	l.store = tx
	l.months = map[poolMonth]*unlistedQueues{}
	for key, counted := range earlier {
		if len(counted.added) == 0 {
			continue
		}
		names, err := l.namesOf(key)
		if err != nil {
			return err
		}
		for _, hash := range counted.added {
			if !names.addHash(hash) {
				return ledger.ErrOutdated // Counting afresh finds the name to refuse.
			}
		}
	}
	return nil
}

// save stores the names that were added.
func (l *queueLimit) save() error {
	for key, names := range l.months {
		if len(names.added) == 0 {
			continue
		}
		if err := l.store.PutUnlistedQueues(key.pool, key.month, slices.Collect(maps.Keys(names.hashes))); err != nil {
			return err
		}
	}
	return nil
}

// restart counts the month of an hour from nothing, so that retracted names do not use up its limit.
func (l *queueLimit) restart(pool catalog.Key, hour civil.Instant) error {
	key := poolMonthOf(pool, hour)
	return l.store.DeleteUnlistedQueues(key.pool, key.month)
}

// report tells a batch what was dropped of it.
func (l *queueLimit) report(batch *meter.Batch) {
	for _, dropped := range l.dropped {
		if dropped.kind == batch.Kind {
			batch.DropPastQueueLimit(dropped.pool, dropped.queue)
		}
	}
}
