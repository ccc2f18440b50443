package metrics

import (
	"context"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/access"
	"poolmeter/internal/fleet"
)

var (
	// freshness says how current the other series are, and names nothing.
	freshness = []*Metric{Leader, LastPass, RatingLag}
	// queueUse is what a team sees of its queues, beside their cost.
	queueUse = []*Metric{QueueUsed, QueueActual}
	// calendar is what a team needs of an account to find its days and months.
	calendar = []*Metric{AccountDate, MonthEnd, RatedUntil}

	allTime = civil.NewSet(civil.Since(civil.Dawn))
)

// Viewer decides which series a scope may see. It goes by their labels, so a new metric needs no rule of its own,
// and one whose labels name no owner is seen only without a scope.
type Viewer struct {
	scope   access.Scope
	history *catalog.History
	// teamTimes has, for each pool that was asked about, when each queue is one of the scope's teams'.
	teamTimes map[*catalog.Timeline]map[catalog.Key]civil.Set
}

// NewViewer returns a viewer for one goroutine.
func NewViewer(scope access.Scope, history *catalog.History) *Viewer {
	return &Viewer{
		scope:     scope,
		history:   scope.Limit(history),
		teamTimes: map[*catalog.Timeline]map[catalog.Key]civil.Set{},
	}
}

// Times returns the time of which a series may be seen.
func (v *Viewer) Times(metric *Metric, labelValues []string) civil.Set {
	label := func(name string) catalog.Key {
		at := slices.Index(metric.Labels, name)
		if at < 0 {
			return ""
		}
		return catalog.NameOf(labelValues[at]).Key
	}
	switch {
	case v.scope.IsAll() || slices.Contains(freshness, metric):
		return allTime
	case v.scope.ByTeam() && slices.Contains(queueUse, metric):
		return v.timesOfTeams(v.history.Pool(label("pool")))[label("queue")]
	case v.scope.ByTeam() && slices.Contains(calendar, metric):
		return allTimeIf(v.hasQueueIn(v.history.AccountKey(label("account"))))
	case v.scope.ByTeam():
		return allTimeIf(v.scope.SeesTeam(label("team")))
	case label("account") != "":
		return allTimeIf(v.history.ShowsAccount(label("account")))
	default:
		return v.history.ShownTime(v.history.Pool(label("pool")))
	}
}

func allTimeIf(seen bool) civil.Set {
	if seen {
		return allTime
	}
	return nil
}

// hasQueueIn reports whether one of the scope's teams has ever had a queue in an account.
func (v *Viewer) hasQueueIn(account catalog.Key) bool {
	for _, pool := range v.history.PoolsOf(account) {
		for _, times := range v.timesOfTeams(pool) {
			for _, tenure := range pool.Tenures {
				if tenure.Account == account && times.Overlaps(tenure.Span) {
					return true
				}
			}
		}
	}
	return false
}

func (v *Viewer) timesOfTeams(pool *catalog.Timeline) map[catalog.Key]civil.Set {
	if times, known := v.teamTimes[pool]; known || pool == nil {
		return times
	}
	times := map[catalog.Key]civil.Set{}
	for _, phase := range pool.Phases {
		for _, queue := range phase.Pool.Queues {
			if v.scope.SeesTeam(queue.Team.Key) {
				times[queue.Name.Key] = times[queue.Name.Key].With(phase.Span)
			}
		}
	}
	v.teamTimes[pool] = times
	return times
}

// At returns an Emit that passes on only the series that may be seen at an instant.
func (v *Viewer) At(t civil.Instant, emit Emit) Emit {
	if v.scope.IsAll() {
		return emit
	}
	return func(metric *Metric, value float64, labelValues ...string) {
		if civil.Find(v.Times(metric, labelValues), t) != nil {
			emit(metric, value, labelValues...)
		}
	}
}

// ReadFor returns the status that a request's series are made from, which a Viewer must then limit. A team's series
// are parts of pools and accounts that it may not see whole, so they cannot come from a limited status.
func (read StatusReader) ReadFor(ctx context.Context) (*fleet.StatusWithCosts, error) {
	whole, err := read(access.Unlimited(ctx))
	scope := access.ScopeOf(ctx)
	if err != nil || !scope.ByAccount() {
		return whole, err
	}
	// Labels do not tell which conditions and runs are from the time before a pool came to the account.
	limited := *whole
	limited.Status = whole.Status.LimitedTo(scope, whole.History)
	return &limited, nil
}
