package control

import (
	"context"
	"fmt"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger"
	"poolmeter/internal/ledger/invalidate"
	"poolmeter/internal/ledger/ratecache"
	"poolmeter/internal/refusal"
	"poolmeter/internal/store"
	"poolmeter/rating/impact"
	"poolmeter/rating/invoice"
	"poolmeter/scheduler"
)

// BoostRequest asks for more CUs for a time.
type BoostRequest struct {
	Pool, Queue    string
	CU             catalog.CU
	From           *civil.Instant // nil for now
	Until          civil.Instant
	Reason, Author string
	DryRun         bool
}

// Boost stores a boost, unless it breaks a rule. Asking for the very same boost again adds no second one.
func Boost(ctx context.Context, l *ledger.Ledger, request BoostRequest) (*impact.Boosted, error) {
	return changeBoosts(ctx, l, request.DryRun, func(tx *ledger.Tx) (*impact.Boosted, ledger.Publish, error) {
		return prepareBoost(tx, request)
	})
}

// changeBoosts checks and prices a change on a snapshot, since pricing an account's months must not hold up live facts.
// If another boost or a revision comes first, it is checked again.
func changeBoosts(
	ctx context.Context, l *ledger.Ledger, dryRun bool, prepare func(*ledger.Tx) (*impact.Boosted, ledger.Publish, error),
) (*impact.Boosted, error) {
	if dryRun {
		return ledger.Read(ctx, l, func(tx *ledger.Tx) (*impact.Boosted, error) {
			result, _, err := prepare(tx)
			return result, err
		})
	}
	var result *impact.Boosted
	err := l.UpdateLong(ctx, nil, func(tx *ledger.Tx) (publish ledger.Publish, err error) {
		result, publish, err = prepare(tx)
		return publish, err
	})
	if err != nil {
		return nil, err
	}
	return result, nil
}

func prepareBoost(tx *ledger.Tx, request BoostRequest) (*impact.Boosted, ledger.Publish, error) {
	plan, err := tx.FindPlan(request.Pool)
	if err != nil {
		return nil, nil, err
	}
	boost, err := newBoost(tx, plan, request)
	if err != nil {
		return nil, nil, err
	}
	result := &impact.Boosted{Pool: plan.Timeline, DryRun: request.DryRun, Now: tx.Now}
	for _, stored := range plan.Boosts {
		if repeats(request, boost, stored) {
			result.Boosts = scheduler.Boosts{stored}
			result.Repeated = true
			return result, nil, nil
		}
	}
	result.Warnings, err = plan.CheckBoost(boost)
	if err != nil {
		return nil, nil, err
	}
	doubts, err := warnOfUnknownDriver(tx, plan, boost.From)
	if err != nil {
		return nil, nil, err
	}
	result.Warnings = append(result.Warnings, doubts...)
	result.Boosts = scheduler.Boosts{boost}
	publish := func(tx *ledger.Tx, _ store.Changes) error {
		number, err := tx.Store.AddBoost(plan.Name.Key, boost)
		if err != nil {
			return err
		}
		result.Boosts[0].Number = number
		return markBoosted(tx, plan, boost.Span, fmt.Sprintf("boost %d by %.200s", number, boost.Author))
	}
	return result, publish, describeBoosts(tx, result, boost.Span)
}

// repeats allows a later start where none was given, since the same command may be run again a minute later.
func repeats(request BoostRequest, boost, stored scheduler.Boost) bool {
	sameStart := stored.From == boost.From || request.From == nil && stored.From < boost.From
	sameSize := stored.Queue.Key == boost.Queue.Key && stored.CU == boost.CU
	return sameStart && sameSize && stored.To == boost.To && stored.Reason == boost.Reason
}

func newBoost(tx *ledger.Tx, plan scheduler.Plan, request BoostRequest) (scheduler.Boost, error) {
	if request.CU < 1 || request.CU > catalog.MaxCU {
		return scheduler.Boost{}, refusal.Invalid.Errorf("a boost of %d is outside the range of 1 to %d",
			request.CU, catalog.MaxCU)
	}
	reason, err := catalog.ParseName(request.Reason)
	if err != nil {
		return scheduler.Boost{}, refusal.Invalid.Errorf("the reason %w", err)
	}
	from := tx.Now
	if request.From != nil {
		from = *request.From
	}
	start, err := nextChangeOfSize(tx, plan, from)
	if err != nil {
		return scheduler.Boost{}, err
	}
	span := civil.Span{From: start, To: request.Until}
	zone := plan.Near(start).Zone
	if span.Empty() {
		return scheduler.Boost{}, refusal.Invalid.Errorf("the boost would end at %s, which is not after its start at %s",
			zone.Format(span.To), zone.Format(span.From))
	}
	if span.To > tx.Now+maxBoostAheadSeconds {
		return scheduler.Boost{}, refusal.Invalid.Errorf("the boost would end at %s, beyond the limit of a century from now",
			zone.Format(span.To))
	}
	queue, err := plan.BoostedQueue(request.Queue, span)
	return scheduler.Boost{
		Span: span, Until: span.To, Queue: queue, CU: request.CU,
		Reason: reason.Text, Author: request.Author, RecordedAt: tx.Now,
	}, err
}

const maxBoostAheadSeconds = 100 * 366 * civil.Day

// nextChangeOfSize returns the first instant from t on at which a pool's size can change: a full minute, or a full
// hour if its driver's platform acts only then.
func nextChangeOfSize(tx *ledger.Tx, plan scheduler.Plan, t civil.Instant) (civil.Instant, error) {
	state, err := stateOfDriver(tx, plan)
	if err != nil {
		return 0, err
	}
	if state != nil && state.Hourly {
		return plan.Near(t).Zone.FullHour(t), nil
	}
	return t.Ceil(civil.Minute), nil
}

// stateOfDriver is nil until a daemon has run the pool's present driver. Only its config says what kind that is.
func stateOfDriver(tx *ledger.Tx, plan scheduler.Plan) (*scheduler.Driven, error) {
	states, err := tx.Store.Driven()
	if err != nil {
		return nil, err
	}
	stored, ok := states[plan.Name.Key]
	if !ok || catalog.NameOf(stored.State.Driver).Key != plan.Driver.Key {
		return nil, nil
	}
	return &stored.State, nil
}

// warnOfUnknownDriver warns if a boost's start would be later, should the pool's driver turn out to be DLI's.
func warnOfUnknownDriver(tx *ledger.Tx, plan scheduler.Plan, start civil.Instant) ([]string, error) {
	pool := plan.Near(start)
	fullHour := pool.Zone.FullHour(start)
	if plan.Driver.Key == "" || pool.Sizing != catalog.ByQueues || fullHour == start {
		return nil, nil
	}
	state, err := stateOfDriver(tx, plan)
	if err != nil || state != nil {
		return nil, err
	}
	const warning = "no daemon has run driver %s for this pool yet, so its kind is unknown; " +
		"if it is dli, the CUs come no earlier than %s, and the boost should start then"
	return []string{fmt.Sprintf(warning, catalog.Quote(plan.Driver.Text), pool.Zone.Format(fullHour))}, nil
}

// describeBoosts adds what the result's boosts cost in the time that they change, and warns of closed months.
func describeBoosts(tx *ledger.Tx, result *impact.Boosted, changed civil.Span) error {
	comparison := impact.Comparison{
		Before: tx.History, After: tx.History, Plans: tx.Plan, Days: ratecache.ReadableDays(tx), Now: tx.Now,
	}
	costs, err := comparison.CostsOfPlan(tx.Plan(result.Pool).WithBoosts(result.Boosts...), changed)
	if err != nil {
		return err
	}
	result.Costs = costs
	for account, span := range result.Pool.BilledTo(civil.Set{changed}) {
		invoices, err := tx.Store.InvoiceSummariesOf(account)
		if err != nil {
			return err
		}
		for _, closed := range invoices {
			if closed.Account.Zone.Month(closed.Month).Overlaps(span) {
				const warning = "%s is closed for account %s, so any difference will be an adjustment on its next open month"
				result.Warnings = append(result.Warnings,
					fmt.Sprintf(warning, closed.Month, catalog.Quote(closed.Account.Name.Text)))
			}
		}
	}
	return nil
}

// markBoosted marks what a change of the boosts in a time makes out of date. origin says who made which change.
func markBoosted(tx *ledger.Tx, plan scheduler.Plan, changed civil.Span, origin string) error {
	// A boost can end a run's scale-in, which could else have gone on for a day.
	affected := civil.Span{From: changed.From.Floor(civil.Minute), To: changed.To + civil.Day}
	marker := invalidate.In(tx)
	if err := marker.Pools(invalidate.PoolTime{Pool: plan.Timeline, Time: civil.Set{affected}}); err != nil {
		return err
	}
	cause := invoice.Cause{Facts: invoice.BoostFacts, Origin: origin, Times: changed}
	return marker.Explain(invalidate.ChangesOfPool(plan.Timeline, affected, cause)...)
}
