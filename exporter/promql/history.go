package promql

import (
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/exporter/metrics"
	"poolmeter/internal/fleet"
	"poolmeter/meter"
	"poolmeter/rating"
	"poolmeter/scheduler"
)

// pastReader fills a selection from a snapshot of the ledger.
// It reads only the pools, the time and the kinds of record that the selection needs.
type pastReader struct {
	*selection
	*fleet.Snapshot
	// totals has the months that have been read as a whole.
	totals map[accountMonth]*monthTotals
	users  map[civil.Month][]fleet.UserCost
}

func newPastReader(into *selection, snapshot *fleet.Snapshot) pastReader {
	return pastReader{
		selection: into,
		Snapshot:  snapshot,
		totals:    map[accountMonth]*monthTotals{},
		users:     map[civil.Month][]fleet.UserCost{},
	}
}

func (r pastReader) addAll() error {
	nextMinute := r.Now.Floor(civil.Minute) + civil.Minute
	r.span.To = min(r.span.To, nextMinute)
	for _, pool := range r.History.Pools() {
		if !r.allows("pool", pool.Name.Text) {
			continue
		}
		if err := r.addPool(pool); err != nil {
			return err
		}
	}
	for _, account := range r.History.Accounts() {
		if err := r.addAccount(account); err != nil {
			return err
		}
	}
	for id, found := range r.seen {
		if found != nil {
			found.knownUntil = r.knownUntil(id.metric, found.labels.Get("pool"))
		}
	}
	return nil
}

// knownUntil says how far a metric is complete. Costs and usage trail the clock.
func (r pastReader) knownUntil(metric *metrics.Metric, poolLabel string) civil.Instant {
	// Without a reading, these two follow the plan, so they wait for no source.
	hasFallback := metric == metrics.PoolActual || metric == metrics.PoolAssumed
	switch {
	case slices.Contains(costMetrics, metric), slices.Contains(calendarMetrics, metric):
		return min(r.span.To, r.Now.Floor(civil.Minute))
	case slices.Contains(factMetrics, metric) && !hasFallback:
		pool := r.History.Pool(catalog.NameOf(poolLabel).Key)
		return min(r.span.To, r.Now.Add(-r.LagSeconds(pool)))
	}
	return r.span.To
}

func (r pastReader) addPool(pool *catalog.Timeline) error {
	first, err := r.First(pool)
	if err != nil {
		return err
	}
	span := r.span.Clip(civil.Since(first.Floor(civil.Minute)))
	plan, facts := r.Inputs(pool)
	if r.wants(planMetrics...) {
		r.addPlan(plan, span)
	}
	if r.wants(factMetrics...) {
		if err := r.addFacts(plan, facts, span); err != nil {
			return err
		}
	}
	if r.wants(metrics.RunStatus) && !span.Empty() {
		if err := r.addRuns(plan, facts, span); err != nil {
			return err
		}
	}
	if err := r.addPoolCosts(pool, first); err != nil {
		return err
	}
	return r.checkLimits()
}

func (r pastReader) addPlan(plan scheduler.Plan, span civil.Span) {
	pool := plan.Name.Text
	for _, step := range plan.Steps(span) {
		emit := r.during(step.Span)
		account := r.History.Account(step.Phase.Pool.Account, r.Now)
		emit.Phase(pool, account.Name, step.Phase, step.BoostCU)
		emit(metrics.PoolUnit, 1, pool, plan.Unit().String())
		emit(metrics.PoolPlanned, float64(step.PlannedCU), pool)
		if !r.wants(metrics.QueueMin, metrics.QueueMax) {
			continue
		}
		for i := range step.Phase.Pool.Queues {
			queue := &step.Phase.Pool.Queues[i]
			emit.Policy(pool, queue.Name.Text, step.PolicyOf(queue))
		}
	}
}

// addFacts reads one day at a time, so that the facts in memory do not grow with the span.
func (r pastReader) addFacts(plan scheduler.Plan, facts rating.Facts, span civil.Span) error {
	queueLabels := metrics.NewQueueLabels(plan.Timeline)
	for from := span.From; from < span.To; {
		day := civil.Span{From: from, To: min(span.To, from.Floor(civil.Day)+civil.Day)}
		measured, err := facts.Measure(plan.Timeline, r.spanToMeasure(plan, day))
		if err != nil {
			return err
		}
		r.addMeasured(plan.Name.Text, queueLabels, measured, day)
		if r.wants(capacityMetrics...) {
			r.addCapacity(plan, measured, day)
		}
		if err := r.checkLimits(); err != nil {
			return err
		}
		from = day.To
	}
	return nil
}

// spanToMeasure takes in the whole of a day's runs for unbilled use, which depends on when they really began.
func (r pastReader) spanToMeasure(plan scheduler.Plan, day civil.Span) civil.Span {
	if r.wants(metrics.PoolUnbilled) {
		return plan.Context(day, r.Now)
	}
	return day
}

// addMeasured adds the samples and the queues' readings of one day.
func (r pastReader) addMeasured(pool string, labels metrics.QueueLabels, measured *meter.Measured, day civil.Span) {
	first := measured.Index(day.From)
	end := measured.Index(day.To)
	r.addMinutes(metrics.PoolUsed, day.From, measured.Used[first:end], pool)
	for _, queue := range measured.Queues {
		label := labels.Of(queue.Name)
		labels[queue.Name.Key] = label // A queue that the catalog lacks keeps its first spelling on later days.
		if known := queue.Used.Hull().Clip(day); !known.Empty() {
			r.addMinutes(metrics.QueueUsed, known.From, queue.Used.ByMinute(known), pool, label)
		}
		for _, reading := range queue.Readings {
			emit := r.during(reading.Clip(day))
			emit(metrics.QueueActual, metrics.CU(reading.CU), pool, label)
		}
	}
}

func (r pastReader) addCapacity(plan scheduler.Plan, measured *meter.Measured, day civil.Span) {
	if r.wants(metrics.PoolUnbilled) {
		r.addUnbilled(plan, measured, day)
	}
	steps := plan.Steps(day)
	for t := day.From; t < day.To; t += civil.Minute {
		step := civil.Find(steps, t)
		if step != nil {
			r.addCapacityAt(t, plan.Name.Text, step, measured)
		}
	}
}

func (r pastReader) addUnbilled(plan scheduler.Plan, measured *meter.Measured, day civil.Span) {
	runs := plan.Follow(measured, day, r.Now)
	steps := plan.Steps(day)
	for t := day.From; t < day.To; t += civil.Minute {
		used := measured.UsedAt(t)
		if used == meter.Missing {
			continue
		}
		minute := rating.MinuteFrom(t)
		unbilled := scheduler.Unbilled(civil.Find(steps, minute.To-1), runs, measured.Readings, minute, used)
		emit := r.during(minute)
		emit(metrics.PoolUnbilled, metrics.CU(unbilled), plan.Name.Text)
	}
}

// addCapacityAt adds a pool's size in one minute of its life, and how that size is divided.
func (r pastReader) addCapacityAt(t civil.Instant, pool string, step *scheduler.Step, measured *meter.Measured) {
	emit := r.during(rating.MinuteFrom(t))
	actual, assumed := scheduler.ActualCU(step, measured.Readings, t)
	emit(metrics.PoolActual, metrics.CU(actual), pool)
	emit(metrics.PoolAssumed, metrics.Flag(assumed), pool)
	used := measured.UsedAt(t)
	if used != meter.Missing && r.wants(metrics.PoolSplit) {
		emit.Split(pool, scheduler.SplitIn(step.Phase, actual, used))
	}
	if r.wants(metrics.QueueAllocated) && step.Phase.Pool.Sizing != catalog.ByUsage {
		allocations := step.Allocate(actual.Floor(), measured.UsedByQueue(t))
		for _, allocation := range allocations {
			emit(metrics.QueueAllocated, float64(allocation.CU), pool, allocation.Queue.Name.Text)
		}
	}
}

// addRuns shows each run's status until the schedule's next run has one.
func (r pastReader) addRuns(plan scheduler.Plan, facts rating.Facts, span civil.Span) error {
	// A run has a status from shortly before its plan start until a day after its plan end.
	planStarts := civil.Span{From: span.From - 3*civil.Day, To: span.To + civil.Hour}
	runs, err := rating.Runs(plan, facts, planStarts, r.Now)
	if err != nil {
		return err
	}
	runs = slices.DeleteFunc(runs, func(run scheduler.Progress) bool { return run.Dropped != "" })
	for i, run := range runs {
		whileLatest := civil.Until(firstStatusOf(run.Schedule, runs[i+1:]))
		for _, stage := range run.Stages() {
			for _, shown := range plan.Life.Clip(stage.Clip(whileLatest)) {
				emit := r.during(shown)
				emit(metrics.RunStatus, 1, plan.Name.Text, run.Schedule.Text, string(stage.Status))
			}
		}
	}
	return nil
}

// firstStatusOf returns when the first of some runs that is of a schedule gets a status, or civil.Never.
func firstStatusOf(schedule catalog.Name, runs []scheduler.Progress) civil.Instant {
	for _, run := range runs {
		if run.Schedule.Key == schedule.Key {
			return run.Stages()[0].From
		}
	}
	return civil.Never
}
