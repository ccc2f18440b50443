package daemon

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/fleet"
	"poolmeter/scheduler"
)

const maxQueuesLogged = 20

var severityLevels = map[fleet.Severity]slog.Level{
	fleet.Critical: slog.LevelError,
	fleet.Warning:  slog.LevelWarn,
	fleet.Info:     slog.LevelInfo,
}

// logConditions logs each condition that has started or ended.
func logConditions(log *slog.Logger, changes fleet.Changes) {
	about := func(c fleet.Condition) *slog.Logger {
		return log.With("kind", c.Kind, "account", c.Account.Text, "pool", c.Pool.Text, "detail", c.Detail,
			"since", c.Since.String())
	}
	for _, condition := range changes.Started {
		level := severityLevels[condition.Severity()]
		about(condition).Log(context.Background(), level, "condition started", "message", condition.Message)
	}
	for _, condition := range changes.Ended {
		about(condition).Info("condition ended")
	}
}

// logTransitions logs each pool, allocation and run that differs from the previous pass, which is nil at the first.
func logTransitions(log *slog.Logger, previous, current *fleet.Status) {
	before := map[catalog.Key]*scheduler.State{}
	if previous != nil {
		for _, state := range previous.Pools {
			before[state.Pool.Key] = state
		}
	}
	for _, state := range current.Pools {
		logPool(log, before[state.Pool.Key], state, current.Now)
		delete(before, state.Pool.Key)
	}
	if current.Broken == nil {
		for _, ended := range before {
			log.Info("pool ended", "pool", ended.Pool.Text)
		}
	}
}

// logPool logs one pool's changes. before is nil for a pool that is new.
func logPool(log *slog.Logger, before, state *scheduler.State, now civil.Instant) {
	// Most pools have nothing to log in most minutes, and need no logger.
	about := func() *slog.Logger { return log.With("pool", state.Pool.Text) }
	switch {
	case before == nil:
		about().Info("pool planned", "planned_cu", state.PlannedCU, "allocation", allocation(state))
		before = &scheduler.State{}
	case before.PlannedCU != state.PlannedCU:
		about().Info("pool resized",
			"from_cu", before.PlannedCU, "planned_cu", state.PlannedCU, "allocation", allocation(state))
	case log.Enabled(context.Background(), slog.LevelDebug) && allocation(before) != allocation(state):
		about().Debug("allocation changed", "allocation", allocation(state))
	}
	for _, run := range state.Runs {
		if runChanged(run, before.Runs, now) {
			logRun(about(), run)
		}
	}
}

// runChanged reports a run with a new status, or one that is seen for the first time and is not over yet.
func runChanged(run scheduler.Progress, before []scheduler.Progress, now civil.Instant) bool {
	i := slices.IndexFunc(before, func(earlier scheduler.Progress) bool { return earlier.PlanStart == run.PlanStart })
	if i < 0 {
		return run.InEffect().To > now
	}
	return before[i].Status != run.Status
}

func logRun(log *slog.Logger, run scheduler.Progress) {
	log.Info("run", "schedule", run.Schedule.Text, "status", run.Status,
		"elastic_cu", run.ElasticCU, "plan_start", run.PlanStart.String(), "plan_end", run.PlanEnd.String())
}

// allocation returns text such as "etl:32 bi:16".
func allocation(state *scheduler.State) string {
	var parts []string
	for _, queue := range state.Queues {
		if len(parts) == maxQueuesLogged {
			return strings.Join(parts, " ") + " ..."
		}
		if queue.Allocation != nil {
			parts = append(parts, fmt.Sprintf("%s:%d", queue.Name, queue.Allocation.CU))
		}
	}
	return strings.Join(parts, " ")
}
