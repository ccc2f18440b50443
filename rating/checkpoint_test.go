package rating_test

import (
	"reflect"
	"testing"

	"poolmeter/catalog/civil"
	"poolmeter/internal/testenv"
	"poolmeter/rating"
	"poolmeter/rating/pricing"
	. "poolmeter/rating/ratingtest"
	"poolmeter/scheduler"
)

// lastHour rates the hour that has the minute before now.
func lastHour(pool *Pool, plan scheduler.Plan, now civil.Instant) *rating.RatedDay {
	minute := civil.Span{From: now - 1, To: now}
	day := rating.Days(plan.Timeline, minute)[0].Only(minute)
	return testenv.Must(rating.Rate(plan, pool.Facts(), day, now))
}

// followFrom rates two hours from checkpoints, in steps, and counts those in which the sums were enough.
func followFrom(t *testing.T, d dice, pool *Pool, start civil.Instant) (resumedCount int) {
	t.Helper()
	var spent rating.RatedDay
	var memo scheduler.RunMemo
	var checkpoint *rating.Checkpoint
	for now := start; now < start+2*civil.Hour; now += pick[civil.Instant](d, 1, 2, 7, 15) * civil.Minute {
		plan := pool.Plan
		plan.Memo = &memo
		var rated *rating.RatedDay
		if checkpoint != nil {
			plan.Known = checkpoint.Known
			rated = testenv.Must(checkpoint.Resume(plan, pool.Facts(), now, &spent)).Rated
		}
		if rated != nil {
			resumedCount++
		} else {
			rated = lastHour(pool, plan, now)
		}
		afresh := lastHour(pool, pool.Plan, now)
		if got, want := pricing.Hours(rated), pricing.Hours(afresh); !reflect.DeepEqual(got, want) {
			t.Fatalf("at %s, checkpoints give\n%+v\nand the facts\n%+v", now, got, want)
		}
		for _, run := range rated.Runs {
			for _, want := range afresh.Runs {
				if run.Run == want.Run && run != want {
					t.Fatalf("at %s, checkpoints give\n%+v\nand the facts\n%+v", now, run, want)
				}
			}
		}
		at := now - pick[civil.Instant](d, 1, 2, 10)*civil.Minute
		if next := rating.NewCheckpoint(plan, rated, at); next != nil && (checkpoint == nil || at > checkpoint.Until()) {
			checkpoint = next
		}
	}
	return resumedCount
}

func TestGoingOnFromCheckpointsEqualsRatingAfresh(t *testing.T) {
	t.Parallel()
	resumedCount := 0
	eachScenario(t, func(t *testing.T, s *scenario) {
		d := newDice(uint64(s.now), 3)
		pool := s.load(t)
		start := civil.Instant(d.instant(s.from, s.now))
		if runs := pool.Plan.Runs(s.span()); len(runs) > 0 {
			run := pick(d, runs...)
			start = pick(d, run.PlanStart, run.PlanEnd) - 40*civil.Minute
		}
		resumedCount += followFrom(t, d, pool, start.Floor(civil.Minute))
	})
	if resumedCount == 0 {
		t.Error("no hour was rated from sums")
	}
}

func TestACheckpointDoesNotChangeWhatIsPlanned(t *testing.T) {
	t.Parallel()
	// The run's CUs have not arrived so far.
	pool := NewPool(t, "03-01 00:00", PlansPool()).Holds(10, "03-10 11:00", 30)
	now := At("03-10 11:30")
	plan := pool.Plan
	plan.Known = rating.NewCheckpoint(plan, lastHour(pool, plan, now), At("03-10 11:20")).Known
	rest := civil.Span{From: now, To: At("03-11 00:00")}
	testenv.Equal(t, "planned charges", pricing.Planned(plan, rest).Charges, pricing.Planned(pool.Plan, rest).Charges)
}

func TestResumingNeverWritesOverACheckpoint(t *testing.T) {
	t.Parallel()
	at, now := At("03-10 11:20"), At("03-10 11:30")
	checkpointOf := func(pool *Pool) *rating.Checkpoint {
		return rating.NewCheckpoint(pool.Plan, lastHour(pool, pool.Plan, now), at)
	}
	one := NewPool(t, "03-01 00:00", PlansPool()).QueueUses("a", 3, "03-10 11:00", 30)
	other := NewPool(t, "03-01 00:00", PlansPool()).QueueUses("a", 1, "03-10 11:00", 30)
	checkpoint := checkpointOf(one)
	var rated rating.RatedDay
	testenv.Must(checkpoint.Resume(one.Plan, one.Facts(), at, &rated))
	testenv.Must(checkpointOf(other).Resume(other.Plan, other.Facts(), now, &rated))
	testenv.Must(checkpoint.Resume(one.Plan, one.Facts(), now, &rated))
	testenv.Equal(t, "the hour", pricing.Hours(&rated), pricing.Hours(lastHour(one, one.Plan, now)))
}
