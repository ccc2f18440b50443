package rating

import (
	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/meter"
	"poolmeter/scheduler"
)

// Facts loads what is known of a pool's use and size.
type Facts struct {
	// Blocks loads the samples and readings in a span, by the hour and in order.
	// It includes the earlier values that can stand in the span by a step of their own, and may leave out those that
	// are over by validFrom. It may take the memory of a room, unless that is nil.
	Blocks func(room *meter.Room, span civil.Span, validFrom civil.Instant) ([]meter.Block, error)
	// Jobs loads the jobs that run in a span. It is nil for a pool without any.
	Jobs func(span civil.Span) (meter.JobLog, error)

	// room is nil unless each Measured takes the memory of the one before.
	room *meter.Room
}

// Inputs returns what a pool is rated from.
type Inputs func(pool *catalog.Timeline) (scheduler.Plan, Facts)

// FromBlocks serves facts from memory.
func FromBlocks(blocks []meter.Block) Facts {
	var steps meter.LongSteps
	for _, block := range blocks {
		steps = steps.Including(block)
	}
	load := func(_ *meter.Room, span civil.Span, _ civil.Instant) ([]meter.Block, error) {
		return civil.Within(blocks, steps.Reach(span)), nil
	}
	return Facts{Blocks: load}
}

// WithJobs serves jobs from memory too.
func (f Facts) WithJobs(log meter.JobLog) Facts {
	f.Jobs = func(span civil.Span) (meter.JobLog, error) { return log.Only(span), nil }
	return f
}

// Reusing returns facts whose Measured is good only until the next Measure in the same room begins.
func (f Facts) Reusing(room *meter.Room) Facts {
	f.room = room
	return f
}

// Measure loads the facts that can be valid in span, and says which are.
func (f Facts) Measure(pool *catalog.Timeline, span civil.Span) (*meter.Measured, error) {
	f.room.Reset()
	blocks, err := f.Blocks(f.room, meter.Reach(pool, span), span.From)
	if err != nil {
		return nil, err
	}
	measured := meter.Measure(f.room, pool, blocks, span)
	if f.Jobs == nil {
		return measured, nil
	}
	log, err := f.Jobs(measured.Span)
	if err != nil {
		return nil, err
	}
	measured.AddJobs(pool, log)
	return measured, nil
}

// Runs returns the history of the runs whose plan start lies in span.
func Runs(plan scheduler.Plan, facts Facts, span civil.Span, now civil.Instant) ([]scheduler.Progress, error) {
	// A few days at a time, so that memory does not grow with the span.
	const partSeconds = 8 * civil.Day
	var history []scheduler.Progress
	for from := span.From; from < min(span.To, now+civil.Day); from += partSeconds {
		part := span.Clip(civil.Span{From: from, To: from + partSeconds})
		if len(plan.Runs(part)) == 0 {
			continue
		}
		measured, err := facts.Measure(plan.Timeline, plan.HistoryContext(part, now))
		if err != nil {
			return nil, err
		}
		history = append(history, plan.History(measured, part, now)...)
	}
	return history, nil
}
