package ledger

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/store"
	"poolmeter/rating"
)

// daysPerTransaction keeps a long re-rating from locking out other writers.
const daysPerTransaction = poolsAtOnce

// maxBrokenPools is how many pools can fail before the cause is taken to be the database, such as a full disk.
const maxBrokenPools = 100

// RateAll brings every pool's stored tallies up to now.
func (l *Ledger) RateAll(ctx context.Context) error { return l.rateInTurns(ctx, math.MaxInt, 0) }

// poolsPerTurn is how many pools can be brought up to now in one minute. The SQL dashboards look back accordingly.
const poolsPerTurn = 1000

// RateDue is RateAll for the daemon, which counts up the turn. In a large fleet, the pools whose turn it is not
// leave the hours that will change again. Only SQL views and metrics see that: an invoice rates what is stale as it is read.
func (l *Ledger) RateDue(ctx context.Context, turn int) error {
	return l.rateInTurns(ctx, poolsPerTurn, turn)
}

func (l *Ledger) rateInTurns(ctx context.Context, perTurn, turn int) error {
	wanted, err := read(ctx, l, func(s *session) (map[catalog.Key]civil.Set, error) {
		feeds, err := s.tx.Feeds()
		arrived := s.now.Add(-max(0, lagOf(feeds)-civil.Minute))
		pools, living := s.history.Pools(), 0
		turnOf := make([]int, len(pools))
		for i, pool := range pools {
			if pool.At(s.now) != nil {
				living++
			}
			turnOf[i] = max(0, living-1) / perTurn
		}
		wanted := make(map[catalog.Key]civil.Set, len(pools))
		for i, pool := range pools {
			span := civil.Always
			if turnOf[i] != turn%(turnOf[len(pools)-1]+1) {
				span.To = pool.Tenure(s.now).Zone.HourStart(s.plan(pool).Settled(arrived))
			}
			wanted[pool.Name.Key] = civil.Set{span}
		}
		return wanted, err
	})
	if err != nil {
		return err
	}
	return l.Rate(ctx, wanted)
}

// Rate rebuilds the stale tallies in some times of some pools. A pool that fails does not hold up the others.
//
// Invoices are right without it, since they rate what is stale as they are read. It makes them fast.
func (l *Ledger) Rate(ctx context.Context, wanted map[catalog.Key]civil.Set) error {
	wanted = maps.Clone(wanted)
	var failures []error
	// Pools share a transaction until one fails. They then go singly until it is found, since a write's error can surface with a later pool.
	singly := false
	for queue := slices.Sorted(maps.Keys(wanted)); len(queue) > 0; {
		left, done := map[catalog.Key]civil.Set{}, 0
		err := l.write(ctx, func(s *session) (err error) {
			group := queue[:min(len(queue), poolsAtOnce)]
			if singly {
				group = queue[:1]
			}
			if err := s.preloadStale(group, wanted); err != nil {
				return err
			}
			for budget := daysPerTransaction; budget > 0 && done < len(group); {
				key := queue[done]
				if left[key], err = s.ratePool(key, wanted[key], &budget); err != nil {
					return err
				}
				if len(left[key]) == 0 {
					done++
				}
			}
			return nil
		})
		switch {
		case err == nil:
			maps.Copy(wanted, left)
			queue = queue[done:]
		case errors.Is(err, ErrFenced) || l.Ping(ctx) != nil:
			return errors.Join(append(failures, err)...)
		case singly:
			failures = append(failures, fmt.Errorf("rating pool %s: %w", catalog.Quote(string(queue[0])), err))
			if queue, singly = queue[1:], false; len(failures) == maxBrokenPools {
				return errors.Join(failures...)
			}
		default:
			singly = true
		}
	}
	return errors.Join(failures...)
}

// preloadStale reads what rating some pools will need, where that is little.
func (s *session) preloadStale(keys []catalog.Key, wanted map[catalog.Key]civil.Set) error {
	if err := s.tx.PreloadStale(keys); err != nil {
		return err
	}
	var pools []*catalog.Timeline
	for _, key := range keys {
		if pool := s.history.Pool(key); pool != nil {
			pools = append(pools, pool)
		}
	}
	now := s.now.Floor(civil.Minute)
	return s.preload(pools, func(pool *catalog.Timeline) civil.Span {
		stale, _ := s.tx.Stale(pool.Name.Key) // It was just read.
		due := wanted[pool.Name.Key].Intersect(stale).Clip(civil.Until(now))
		if len(due) != 1 || due[0].Seconds() > maxPreloadSeconds {
			return civil.Span{}
		}
		zone := pool.Tenure(due[0].From).Zone
		return s.plan(pool).Context(civil.Span{From: zone.HourStart(due[0].From), To: min(zone.FullHour(due[0].To), now)}, now)
	})
}

// ratePool rates as many days as the budget allows, and returns what is left of the wanted time.
func (s *session) ratePool(key catalog.Key, wanted civil.Set, budget *int) (civil.Set, error) {
	plan := s.plan(s.history.Pool(key))
	if plan.Timeline == nil {
		return nil, nil
	}
	before, err := s.tx.Stale(key)
	if err != nil {
		return nil, err
	}
	stale, err := s.skipPrehistory(plan.Timeline, before)
	if err != nil {
		return nil, err
	}
	// Sparse samples leave thousands of spans, so the whole sets are changed only once.
	wanted = wanted.Clip(civil.Until(s.now.Floor(civil.Minute))).Intersect(stale)
	var rated []civil.Span
	for days := 2; *budget > 0 && len(wanted) > 0; {
		var parts []dayPart
		for end := wanted[0].From.Add(int64(days) * civil.Day); *budget > 0 && len(wanted) > 0 && wanted[0].From < end && len(parts) < days; *budget-- {
			day := rating.Days(plan.Timeline, civil.Span{From: wanted[0].From, To: wanted[0].From + 1})[0]
			due := wanted.Clip(day.Span)
			part := day.Only(due[0].Hull(due[len(due)-1]))
			completes := !stale.Clip(day.Span).Without(part.Span).With(s.unsettled(plan)).Overlaps(day.Span)
			parts = append(parts, dayPart{part, day, completes, civil.Find(stale, part.To) != nil})
			if rated, wanted = append(rated, part.Span), civil.Within(wanted, civil.Since(part.To)); len(wanted) > 0 {
				wanted[0].From = max(wanted[0].From, part.To)
			}
		}
		fitted, err := s.rateDays(plan, parts)
		if err != nil {
			return nil, err
		}
		if days = min(2*days, maxAheadDays); !fitted {
			days = 1
		}
	}
	if len(rated) > 0 {
		stale = civil.NewSet(rated...).Gaps(civil.Always).Intersect(stale).With(s.unsettled(plan))
	}
	if slices.Equal(stale, before) {
		return wanted, nil
	}
	return wanted, s.tx.SetStale(key, stale)
}

// skipPrehistory settles at one stroke the time before a pool's life and its first fact.
func (s *session) skipPrehistory(pool *catalog.Timeline, stale civil.Set) (civil.Set, error) {
	if len(stale) == 0 || stale[0].From >= civil.Earliest {
		return stale, nil
	}
	first, err := s.firstInstant(pool)
	if err != nil {
		return nil, err
	}
	empty := civil.Until(first - 2*civil.Day)
	return stale.Without(empty), s.tx.DeleteTallies(pool.Name.Key, empty)
}

// firstInstant returns the start of a pool's life or its first fact, whichever is earlier, and now at the latest.
func (s *session) firstInstant(pool *catalog.Timeline) (civil.Instant, error) {
	first, err := s.tx.FirstBlockHour(pool.Name.Key)
	if len(pool.Life) > 0 {
		first = min(first, pool.Life[0].From)
	}
	return min(first, s.now), err
}

// NeedsRating reports whether SQL views depend on the stored tallies, and no daemon keeps those up to date.
func (l *Ledger) NeedsRating(ctx context.Context) (needed bool, err error) {
	err = l.store.Read(ctx, func(tx *store.Tx) error {
		lease, err := tx.Lease()
		running := lease.Holder != "" && lease.LastPass != civil.Never && l.clock()-lease.LastPass < 5*civil.Minute
		needed = tx.HasReports() && !running
		return err
	})
	return needed, err
}
