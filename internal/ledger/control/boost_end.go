package control

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger"
	"poolmeter/internal/refusal"
	"poolmeter/internal/store"
	"poolmeter/rating/impact"
	"poolmeter/scheduler"
)

// EndBoostRequest asks to end a pool's boosts early. Without a Number it means those that are in effect or, if there
// are none and it is not backdated, those to come.
type EndBoostRequest struct {
	Pool string
	// Queue and Number, if set, narrow it down.
	Queue  string
	Number int64
	At     *civil.Instant // nil for now
	// TakeBack makes the boost with the Number count for no time at all, also in the past.
	TakeBack bool
	Author   string
	DryRun   bool
}

// EndBoosts ends boosts at the next time that the pool's size can change. One that has not begun then is cancelled.
func EndBoosts(ctx context.Context, l *ledger.Ledger, request EndBoostRequest) (*impact.Boosted, error) {
	return changeBoosts(ctx, l, request.DryRun, func(tx *ledger.Tx) (*impact.Boosted, ledger.Publish, error) {
		return prepareEnd(tx, request)
	})
}

func prepareEnd(tx *ledger.Tx, request EndBoostRequest) (*impact.Boosted, ledger.Publish, error) {
	plan, err := tx.FindPlan(request.Pool)
	if err != nil {
		return nil, nil, err
	}
	meant, err := boostsMeant(plan, request)
	if err != nil {
		return nil, nil, err
	}
	asked, end, err := timeOfEnd(tx, plan, request)
	if err != nil {
		return nil, nil, err
	}
	chosen, spared, err := boostsToEnd(plan, request, meant, asked, end)
	if err != nil {
		return nil, nil, err
	}
	result := &impact.Boosted{Pool: plan.Timeline, DryRun: request.DryRun, Now: tx.Now}
	if len(spared) > 0 {
		result.Warnings = []string{"still to come, unless ended too: " + spared.String()}
	}
	changed := chosen[0].Span
	for _, boost := range chosen {
		changed = changed.Hull(boost.Span)
		boost.To = max(boost.From, end)
		boost.EndedBy = request.Author
		result.Boosts = append(result.Boosts, boost)
	}
	publish := func(tx *ledger.Tx, _ store.Changes) error {
		for i, boost := range result.Boosts {
			if err := storeEnd(tx, plan, boost, chosen[i].To); err != nil {
				return err
			}
		}
		return nil
	}
	return result, publish, describeBoosts(tx, result, changed.Clip(civil.Since(end)))
}

// boostsMeant returns at least one boost with the request's queue and number, whatever its time.
func boostsMeant(plan scheduler.Plan, request EndBoostRequest) (scheduler.Boosts, error) {
	if request.TakeBack && request.Number == 0 {
		return nil, refusal.Invalid.Errorf("give the number of the boost to take back")
	}
	queue := plan.QueueAliases.Current(catalog.NameOf(request.Queue)).Key
	meant := slices.DeleteFunc(slices.Clone(plan.Boosts), func(boost scheduler.Boost) bool {
		otherNumber := request.Number != 0 && boost.Number != request.Number
		otherQueue := queue != "" && boost.Queue.Key != queue
		return otherNumber || otherQueue
	})
	if len(meant) > 0 {
		return meant, nil
	}
	if queue != "" {
		// The queue may be misspelt, or the pool may be one whose boosts have none.
		if _, err := plan.BoostedQueue(request.Queue, civil.Always); err != nil {
			return nil, err
		}
	}
	if request.Number != 0 {
		return nil, refusal.NotFound.Errorf("%s has no boost %d; the list of its boosts shows their numbers",
			subjectOfEnd(plan, request), request.Number)
	}
	return nil, refusal.Invalid.Errorf("%s has no boosts", subjectOfEnd(plan, request))
}

// timeOfEnd returns the time that was asked for, and the first from then on at which the pool's size can change.
func timeOfEnd(tx *ledger.Tx, plan scheduler.Plan, request EndBoostRequest) (asked, end civil.Instant, err error) {
	if request.TakeBack {
		return civil.Dawn, civil.Dawn, nil
	}
	asked, err = tx.PastOrNow(request.At, plan.Near(tx.Now).Zone)
	if err != nil {
		return 0, 0, err
	}
	end, err = nextChangeOfSize(tx, plan, asked)
	return asked, end, err
}

// boostsToEnd returns at least one boost to end, and those to come that the request leaves alone.
func boostsToEnd(
	plan scheduler.Plan, request EndBoostRequest, meant scheduler.Boosts, asked, end civil.Instant,
) (chosen, spared scheduler.Boosts, err error) {
	// This reaches back a second, so that a boost which ends just as it is asked to counts too.
	inEffect := meant.In(civil.Span{From: asked - 1, To: asked + 1})
	latestStart := asked
	if len(inEffect) == 0 && request.At == nil {
		latestStart = end // One that was just added begins only then.
	}
	for _, boost := range meant.In(civil.Since(end)) {
		if boost.From <= latestStart {
			chosen = append(chosen, boost)
		} else {
			spared = append(spared, boost)
		}
	}
	zone := plan.Near(end).Zone
	switch {
	case len(chosen) > 0:
		return chosen, spared, nil
	case len(inEffect) > 0:
		// These need no ending, but are still what was meant. A later one must not go in their place.
		cause := fmt.Sprintf("%s will be over anyway by %s, when this end would take effect", inEffect, zone.Format(end))
		return nil, nil, refuseSparing(cause, spared)
	case len(spared) == 0:
		return nil, nil, nothingToEnd(meant, zone)
	case request.At != nil && request.Number == 0:
		return nil, nil, refuseSparing("no boost was in effect at "+zone.Format(asked), spared)
	}
	return spared, nil, nil
}

// nothingToEnd refuses a request whose boosts are all over or cancelled.
func nothingToEnd(meant scheduler.Boosts, zone *civil.Zone) error {
	over := meant.In(civil.Always)
	if len(over) == 0 {
		return refusal.Invalid.Errorf("boost %d is cancelled already", meant[len(meant)-1].Number)
	}
	last := slices.MaxFunc(over, func(a, b scheduler.Boost) int { return cmp.Compare(a.To, b.To) })
	return refusal.Invalid.Errorf("there is nothing to end: boost %d ended at %s; "+
		"to change the past, backdate its end or take it back", last.Number, zone.Format(last.To))
}

func refuseSparing(cause string, spared scheduler.Boosts) error {
	if len(spared) == 0 {
		return refusal.Invalid.Errorf("%s", cause)
	}
	return refusal.Invalid.Errorf("%s; to end a later boost, give its number: %s", cause, spared)
}

func subjectOfEnd(plan scheduler.Plan, request EndBoostRequest) string {
	pool := "pool " + catalog.Quote(plan.Name.Text)
	if request.Queue == "" {
		return pool
	}
	return "queue " + catalog.Quote(request.Queue) + " of " + pool
}

func storeEnd(tx *ledger.Tx, plan scheduler.Plan, boost scheduler.Boost, formerEnd civil.Instant) error {
	if err := tx.Store.EndBoost(boost, tx.Now); err != nil {
		return err
	}
	origin := fmt.Sprintf("the early end of boost %d by %.200s", boost.Number, boost.EndedBy)
	if boost.Empty() {
		origin = fmt.Sprintf("the taking back of boost %d by %.200s", boost.Number, boost.EndedBy)
	}
	return markBoosted(tx, plan, civil.Span{From: boost.To, To: formerEnd}, origin)
}
