package daemon

import (
	"context"
	"log/slog"
	"slices"

	"poolmeter/catalog"
	"poolmeter/internal/fleet"
	"poolmeter/internal/ledger/watch"
	"poolmeter/meter"
)

// statusWatcher records the conditions, and logs what has changed in them and in the pools since its last pass.
type statusWatcher struct {
	*LeaderJobs
	conditions *watch.Watcher
	previous   *fleet.Status // nil before the first pass
}

func (j *LeaderJobs) scheduleJob() Job {
	conditions := &watch.Watcher{Ledger: j.ledger, Sources: j.settings.Sources, Checkpoints: &j.checkpoints}
	watcher := &statusWatcher{LeaderJobs: j, conditions: conditions}
	return Job{
		Name:          "schedule",
		WaitsForFacts: true,
		Run: func(ctx, timeSlice context.Context) {
			j.reportUnknownDrivers(ctx, timeSlice)
			watcher.logChanges(ctx)
			if err := watcher.conditions.StoreFigures(ctx); err != nil {
				logFailure(ctx, j.log, "storing the review's figures", err)
			}
		},
	}
}

func (w *statusWatcher) logChanges(ctx context.Context) {
	current, changes, err := w.conditions.Check(ctx)
	if err != nil {
		logFailure(ctx, w.log, "checking the pools", err)
		return
	}
	logConditions(w.log, changes)
	logTransitions(w.log, w.previous, current)
	if w.previous != nil {
		w.logDroppedSeries(w.previous.Feeds, current.Feeds)
	}
	w.remember(ctx, current)
}

// remember leaves out the queues, which take most of the memory, unless their allocations are being logged.
func (w *statusWatcher) remember(ctx context.Context, current *fleet.Status) {
	w.previous = current
	if w.log.Enabled(ctx, slog.LevelDebug) {
		return
	}
	for _, state := range current.Pools {
		state.Queues = nil
	}
}

// logDroppedSeries covers the sources that send by themselves. They may send to any replica, so only the
// stored counts tell the leader what was dropped.
func (w *statusWatcher) logDroppedSeries(before, after []meter.Feed) {
	for i := range min(len(before), len(after)) {
		feed := after[i]
		dropped := feed.Dropped - before[i].Dropped
		if dropped > 0 && w.sendsByItself(feed.Source.Key) {
			w.log.Warn("series dropped",
				"source", feed.Source.Text, "kind", feed.Kind.String(), "dropped", dropped, "example", feed.Warning)
		}
	}
}

func (w *statusWatcher) sendsByItself(name catalog.Key) bool {
	return slices.ContainsFunc(w.settings.Sources, func(source *meter.Source) bool {
		return source.Name.Key == name && source.Receiver != nil
	})
}
