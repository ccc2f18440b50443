package console

import (
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/exporter/report"
	"poolmeter/internal/fleet"
	"poolmeter/internal/ledger/auth"
	"poolmeter/internal/ledger/control"
	"poolmeter/internal/ledger/revisions"
	"poolmeter/scheduler"
)

// poolFrame is what the pages of one pool share.
type poolFrame struct {
	frame
	Name, Tab string
	Account   catalog.Account
	// Pool is as the newest revision has it, which is what an edit starts from.
	Pool *catalog.Pool
	// Status is nil if the pool has ended.
	Status *poolState
	// Waiting are the changes that act at the next full hour.
	Waiting []waitingChange
	// Editable is false for a reader, and for a pool that has left the catalog.
	Editable bool
	Now      report.Time
	// EarlierUsage is the first day with usage from before the pool began, or nil.
	EarlierUsage *civil.Date

	// isListed is true if the newest catalog has the pool.
	isListed bool
	plan     scheduler.Plan
}

// ByPlans reports whether schedules size the pool.
func (p poolFrame) ByPlans() bool { return p.Pool.Sizing == catalog.ByPlans }

// ByUse reports whether the pool is billed by use.
func (p poolFrame) ByUse() bool { return p.Pool.Sizing == catalog.ByUsage }

// Units is the plural of what the pool counts.
func (p poolFrame) Units() string { return p.Pool.Unit.Plural() }

// SubscriptionEnd names the subscription's last day. It is empty if there is none.
func (p poolFrame) SubscriptionEnd() string {
	subscription := p.Pool.Subscription
	switch {
	case subscription.CU == 0 || subscription.Until == civil.NoEnd:
		return ""
	case subscription.Until < p.today():
		return "The subscription's last day was " + subscription.Until.String()
	case p.ByPlans():
		return "The last day of the subscription, and so of the pool, is " + subscription.Until.String()
	}
	return "The subscription's last day is " + subscription.Until.String()
}

// Link leads to a page about this pool.
func (p poolFrame) Link(path string, pairs ...string) string {
	return href(path, append(pairs, "pool", p.Name)...)
}

// Time puts an instant on the pool's clock.
func (p poolFrame) Time(at civil.Instant) report.Time { return report.Time{At: at, Zone: p.Pool.Zone} }

// Running returns the run that can be stopped now, or nil.
func (p poolFrame) Running() *scheduler.Run {
	run := p.plan.RunAt(p.Now.At)
	if run == nil || run.Stopped {
		return nil
	}
	return run
}

func (p poolFrame) today() civil.Date { return p.Pool.Zone.Date(p.Now.At) }

// poolFrame starts a page about the pool that the query names.
func (v *visit) poolFrame(tab string) (poolFrame, error) {
	var p poolFrame
	err := v.Monitor.Snapshot(v.ctx, func(snapshot *fleet.Snapshot) (err error) {
		p, err = v.readPoolFrame(snapshot, tab)
		return err
	})
	if err != nil || !v.caller.Scope.IsAll() {
		return p, err
	}
	firstFact, err := revisions.EarlierUsage(v.ctx, v.Ledger, p.Name)
	if firstFact != nil {
		p.EarlierUsage = new(p.Pool.Zone.Date(*firstFact))
	}
	return p, err
}

func (v *visit) readPoolFrame(snapshot *fleet.Snapshot, tab string) (poolFrame, error) {
	history := snapshot.History
	timeline, err := history.FindPool(v.query.Get("pool"))
	if err != nil {
		return poolFrame{}, err
	}
	timeline = history.ShownPart(timeline)
	plan, _ := snapshot.Inputs(timeline)
	p := poolFrame{
		frame: v.frame("overview", timeline.Name.Text+" · "+tab),
		Name:  timeline.Name.Text,
		Tab:   tab,
		Pool:  timeline.Near(civil.Never),
		plan:  plan,
	}
	if listed := listedPool(history, timeline.Name.Key); listed != nil && history.ShowsAccount(listed.Account) {
		p.Pool = listed
		p.isListed = true
		p.Editable = v.caller.May(auth.EditCatalog)
		p.Waiting = waitingChanges(history, listed, snapshot.Now)
	}
	p.Account = history.Account(p.Pool.Account, snapshot.Now)
	p.Now = p.Time(snapshot.Now)
	p.Status, err = readPoolState(snapshot, timeline)
	return p, err
}

// poolState is a pool now, in a shape that a template can read.
type poolState struct {
	*scheduler.State
	// Split is nil if the pool's use is missing.
	Split *scheduler.Split
}

func newPoolState(state *scheduler.State) poolState {
	shaped := poolState{State: state}
	if split, known := state.Split(); known {
		shaped.Split = &split
	}
	return shaped
}

// NextAt is the time of the next change, which must exist.
func (s poolState) NextAt() report.Time { return report.Time{At: s.Next.From, Zone: s.Phase.Pool.Zone} }

// readPoolState returns nil for a pool that has ended.
func readPoolState(snapshot *fleet.Snapshot, pool *catalog.Timeline) (*poolState, error) {
	plan, facts := snapshot.Inputs(pool)
	lagSeconds := snapshot.LagSeconds(pool)
	recent, err := facts.Measure(pool, plan.StateContext(snapshot.Now, lagSeconds))
	if err != nil {
		return nil, err
	}
	state, _ := plan.StateAt(snapshot.Now, recent, lagSeconds)
	if state == nil {
		return nil, nil
	}
	state.Next = plan.NextChange(snapshot.Now)
	return new(newPoolState(state)), nil
}

// listedPool returns a pool of the newest revision, or nil.
func listedPool(history *catalog.History, key catalog.Key) *catalog.Pool {
	newest := history.At(civil.Never)
	if newest == nil {
		return nil
	}
	i := slices.IndexFunc(newest.Catalog.Pools, func(p *catalog.Pool) bool { return p.Name.Key == key })
	if i < 0 {
		return nil
	}
	return newest.Catalog.Pools[i]
}

// waitingChange is a change that is stored, but does not act yet.
type waitingChange struct {
	Subject, What string
	Acts          report.Time
}

// waitingChanges describes how a pool in the newest revision differs from the pool as it acts now.
func waitingChanges(history *catalog.History, listed *catalog.Pool, now civil.Instant) []waitingChange {
	timeline := history.Pool(listed.Name.Key)
	if timeline == nil || timeline.At(now) == nil || !history.ShowsAt(timeline, now) {
		return nil
	}
	revisionWithOnly := func(pool *catalog.Pool) catalog.Revision {
		newest := *history.At(civil.Never).Catalog
		newest.Pools = []*catalog.Pool{pool}
		return catalog.Revision{At: now, Catalog: &newest}
	}
	acting := catalog.NewHistory(revisionWithOnly(timeline.At(now).Pool))
	var waiting []waitingChange
	for _, change := range catalog.Changes(acting, history, revisionWithOnly(listed)) {
		if change.At > now {
			acts := report.Time{At: change.At, Zone: change.Zone}
			what := newChangeRow(change).InLine()
			waiting = append(waiting, waitingChange{Subject: change.Subject, What: what, Acts: acts})
		}
	}
	return waiting
}

// driverOf returns nil for a pool that nothing drives.
func (v *visit) driverOf(pool *catalog.Timeline) (*scheduler.Driven, error) {
	if pool.Driver.Key == "" {
		return nil, nil
	}
	isItsDriver := func(driver catalog.Key) bool { return driver == pool.Driver.Key }
	drivenPools, err := control.DrivenPools(v.ctx, v.Ledger, isItsDriver)
	if err != nil {
		return nil, err
	}
	for _, driven := range drivenPools {
		if driven.Desired.Pool.Key == pool.Name.Key {
			return &driven.State, nil
		}
	}
	return nil, nil
}
