package control

import (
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
// are none, those to come.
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
	end, err := timeOfEnd(tx, plan, request)
	if err != nil {
		return nil, nil, err
	}
	chosen, spared, err := boostsToEnd(plan, request, end)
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

func timeOfEnd(tx *ledger.Tx, plan scheduler.Plan, request EndBoostRequest) (civil.Instant, error) {
	if request.TakeBack && request.Number == 0 {
		return 0, refusal.Invalid.Errorf("give the number of the boost to take back")
	}
	if request.TakeBack {
		return civil.Dawn, nil
	}
	at, err := tx.PastOrNow(request.At)
	if err != nil {
		return 0, err
	}
	return nextChangeOfSize(tx, plan, at)
}

// boostsToEnd returns at least one boost to end, and those to come that the request leaves alone.
func boostsToEnd(
	plan scheduler.Plan, request EndBoostRequest, end civil.Instant,
) (chosen, spared scheduler.Boosts, err error) {
	queue := plan.QueueAliases.Current(catalog.NameOf(request.Queue)).Key
	meant := slices.DeleteFunc(slices.Clone(plan.Boosts), func(boost scheduler.Boost) bool {
		otherNumber := request.Number != 0 && boost.Number != request.Number
		otherQueue := queue != "" && boost.Queue.Key != queue
		return otherNumber || otherQueue
	})
	open := meant.In(civil.Since(end))
	switch {
	case len(meant) == 0 && request.Number != 0:
		return nil, nil, refusal.NotFound.Errorf("%s has no boost %d", subjectOfEnd(plan, request), request.Number)
	case len(open) == 0:
		return nil, nil, nothingToEnd(plan, request, meant, end)
	}
	for _, boost := range open {
		if boost.From <= end {
			chosen = append(chosen, boost)
		} else {
			spared = append(spared, boost)
		}
	}
	// One that is in its last minute needs no ending, but is still what was meant.
	if len(chosen) == 0 && len(meant.In(civil.Span{From: end - 1, To: end})) > 0 {
		return nil, nil, refusal.Invalid.Errorf("the boost in effect ends by %s anyway; to end %s, give its number",
			plan.Near(end).Zone.Format(end), spared)
	}
	if len(chosen) == 0 {
		return spared, nil, nil
	}
	return chosen, spared, nil
}

// nothingToEnd refuses a request whose boosts, if it has any, are all over by the end that it would give them.
func nothingToEnd(plan scheduler.Plan, request EndBoostRequest, meant scheduler.Boosts, end civil.Instant) error {
	if request.Number != 0 && meant[0].Empty() {
		return refusal.Invalid.Errorf("boost %d is cancelled already", request.Number)
	}
	zone := plan.Near(end).Zone
	if request.Number != 0 {
		return refusal.Invalid.Errorf("boost %d lasts only until %s, so there is nothing to end",
			request.Number, zone.Format(meant[0].To))
	}
	return refusal.Invalid.Errorf("no boost of %s lasts beyond %s, so there is nothing to end",
		subjectOfEnd(plan, request), zone.Format(end))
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
