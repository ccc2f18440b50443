package ratecache

import (
	"context"
	"maps"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger"
	"poolmeter/internal/store"
	"poolmeter/rating/pricing"
)

// A step is as much as one short write can store. Its work is counted in shares, of which an hour has one for each
// queue, and workPerHour more for its row.
const (
	poolsPerStep = ledger.MostPoolsPerPart * 5 / 4 // The parts differ in size.
	workPerStep  = 50_000
	workPerHour  = 20
)

type budget struct{ workLeft int }

// spend counts a day, even one with no hours.
func (b *budget) spend(hours []pricing.Period) {
	b.workLeft -= workPerHour
	for _, hour := range hours {
		b.workLeft -= workPerHour + len(hour.Shares)
	}
}

// spendOnRunningHour counts only the shares, since the hour has no row of its own.
func (b *budget) spendOnRunningHour(hour pricing.Period) { b.workLeft -= len(hour.Shares) }

// step rates some pools in turn, until its budget is spent.
type step struct {
	// keys are cut down to the pools that it has begun.
	keys        []catalog.Key
	wanted      Wanted
	checkpoints *Checkpoints

	// left has what is still wanted of the pools that need no more of this step.
	left    Wanted
	ratings []poolRating
	// outdated has the pools that changed while they were being rated.
	outdated []catalog.Key
	// passes has what to remember of the pools that were published.
	passes map[catalog.Key]*lastPass
}

// poolRating is a pool's rated time that has yet to be published.
type poolRating struct {
	pool  *catalog.Timeline
	draft *store.Draft
	left  civil.Set
	// staleBefore is the stale time that it began with, and read the time whose facts and hours it rests on.
	staleBefore, rated, read civil.Set
	unsettled                civil.Span
	// pass is nil if it leaves no checkpoint.
	pass *lastPass
}

// rateOneStep rates from a snapshot, and takes what it has rated out of wanted.
// Pools that change meanwhile are rated again under their locks, so that even the busiest gets rated.
func rateOneStep(
	ctx context.Context, l *ledger.Ledger, keys []catalog.Key, wanted Wanted, checkpoints *Checkpoints,
) error {
	first := &step{keys: keys, wanted: wanted, checkpoints: checkpoints}
	if err := l.UpdateLong(ctx, first.locks, first.prepare); err != nil {
		return err
	}
	first.conclude()
	if len(first.outdated) == 0 {
		return nil
	}
	again := &step{keys: first.outdated, wanted: wanted, checkpoints: checkpoints}
	if err := l.UpdateAtOnce(ctx, again.locks, again.prepare); err != nil {
		return err
	}
	again.conclude()
	return nil
}

// conclude follows the step's commit.
func (s *step) conclude() {
	maps.Copy(s.wanted, s.left)
	s.checkpoints.keep(s.passes)
}

// locks leaves out the pools that were renamed meanwhile. The next rating finds them under their new names.
func (s *step) locks(tx *ledger.Tx) []store.Subject {
	return store.PoolSubjects(tx.PoolsNamed(s.keys)...)
}

func (s *step) prepare(tx *ledger.Tx) (ledger.Publish, error) {
	s.passes = make(map[catalog.Key]*lastPass, len(s.keys))
	valid, err := s.checkpoints.in(tx, s.keys...)
	if err != nil {
		return nil, err
	}
	checkpointAt, err := checkpointTime(tx)
	if err != nil {
		return nil, err
	}
	raters, err := s.newRaters(tx, valid)
	if err != nil {
		return nil, err
	}
	s.ratings = make([]poolRating, 0, len(raters))
	for _, rater := range raters {
		if rater.budget.workLeft <= 0 {
			s.keys = s.keys[:slices.Index(s.keys, rater.plan.Name.Key)]
			break
		}
		if err := s.ratePool(&rater, valid, checkpointAt); err != nil {
			return nil, err
		}
	}
	s.left = make(Wanted, len(s.keys))
	for _, key := range s.keys {
		s.left[key] = nil
	}
	if len(s.ratings) == 0 {
		return nil, nil
	}
	return s.publish, nil
}

// newRaters returns one for each pool that may have work. They share a budget, and a batch of facts.
func (s *step) newRaters(tx *ledger.Tx, valid *validCheckpoints) ([]poolRater, error) {
	stale, err := tx.Store.Stale(s.keys...)
	if err != nil {
		return nil, err
	}
	work := &budget{workLeft: workPerStep}
	room := &ratingRoom{}
	raters := make([]poolRater, 0, len(s.keys))
	needs := make([]store.Need, 0, len(s.keys))
	for _, pool := range tx.PoolsNamed(s.keys) {
		key := pool.Name.Key
		rater := poolRater{tx: tx, plan: tx.Plan(pool), wanted: s.wanted[key], stale: stale[key], budget: work, room: room}
		last := valid.pass(key)
		if last != nil {
			rater.plan.Known = last.checkpoint.Known
		}
		rater.unsettled = unsettled(rater.plan, tx.Now)
		rater.goOnFrom(last)
		if rater.canResume() && valid.isCurrent(key, last) {
			continue
		}
		raters = append(raters, rater)
		needs = append(needs, ledger.FactsNeeded(pool, rater.shortNeed()))
	}
	facts := tx.Store.FactBatch(needs)
	for i := range raters {
		raters[i].facts = tx.FactsFrom(facts, raters[i].plan.Timeline)
	}
	return raters, nil
}

func (s *step) ratePool(rater *poolRater, valid *validCheckpoints, checkpointAt civil.Instant) error {
	left, err := rater.rate()
	if err != nil || len(rater.rated) == 0 && rater.latest == nil {
		return err
	}
	rated := civil.NewSet(rater.rated...)
	rating := poolRating{
		pool: rater.plan.Timeline, draft: rater.tx.Store.TakeDraft(), left: left,
		staleBefore: rater.stale, rated: rated, read: rated.With(rater.alsoRead...), unsettled: rater.unsettled,
	}
	// A checkpoint vouches for the hours before it, so all of them must have been rated from one snapshot.
	isWhole := slices.Equal(rater.wanted, civil.Set{civil.Always}) && len(left) == 0
	if valid != nil && isWhole && rater.latest != nil {
		rating.pass = valid.passOf(rater, checkpointAt)
	}
	s.ratings = append(s.ratings, rating)
	return nil
}

func (s *step) publish(tx *ledger.Tx, meanwhile store.Changes) error {
	stale, err := tx.Store.Stale(s.keys...)
	if err != nil {
		return err
	}
	for _, rating := range s.ratings {
		key := rating.pool.Name.Key
		if rating.isOutdated(stale[key], meanwhile) {
			delete(s.left, key)
			s.outdated = append(s.outdated, key)
			continue
		}
		s.left[key] = rating.left
		s.passes[key] = rating.pass
		if s.checkpoints == nil {
			rating.dropLeadersCheckpoint(tx.Store)
		}
		if err := rating.publish(tx.Store, stale[key]); err != nil {
			return err
		}
	}
	return nil
}

// isOutdated is also true if another has rated some of the pool meanwhile, since a run can reach from its hours
// into these.
func (r poolRating) isOutdated(stale civil.Set, meanwhile store.Changes) bool {
	ratedByAnother := !slices.Equal(r.staleBefore.Intersect(stale), r.staleBefore)
	return ratedByAnother || len(meanwhile.OfPool(r.pool).Intersect(r.read)) > 0
}

// dropLeadersCheckpoint is for any other rater of the time up to now. Its clock may differ from the leader's, so the
// minutes that it stores need not join those that the leader would add.
func (r poolRating) dropLeadersCheckpoint(tx *store.Tx) {
	if latest := civil.Within(r.rated, civil.Since(r.unsettled.From-1)); len(latest) > 0 {
		tx.NoteInputChange(r.pool.Name.Key, latest[0].From)
	}
}

func (r poolRating) publish(tx *store.Tx, stale civil.Set) error {
	if err := tx.Publish(r.draft); err != nil {
		return err
	}
	stillStale := r.rated.Gaps(civil.Always).Intersect(stale).With(r.unsettled)
	if slices.Equal(stillStale, stale) {
		return nil
	}
	return tx.SetStale(r.pool.Name.Key, stillStale)
}
