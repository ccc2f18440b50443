package demo

import (
	"context"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger"
	"poolmeter/meter"
	"poolmeter/scheduler"
)

// lagSeconds is how long the generated platform takes to follow the plan.
const lagSeconds = 3 * civil.Minute

// generator is a platform that follows the ledger's plans. Asked about a minute again, it gives the same answer.
type generator struct{ ledger *ledger.Ledger }

func (generator) Kinds() []meter.Kind { return []meter.Kind{meter.Used, meter.Actual} }

func (g generator) Poll(ctx context.Context, kind meter.Kind, span civil.Span) (meter.Answer, error) {
	history, err := g.ledger.Catalog(ctx)
	if err != nil {
		return meter.Answer{}, err
	}
	var answer meter.Answer
	for _, pool := range history.Pools() {
		plan, err := g.ledger.Plan(ctx, pool.Name.Text)
		if err != nil {
			return meter.Answer{}, err
		}
		answer.Series = append(answer.Series, generate(plan, kind, span)...)
	}
	return answer, nil
}

// generate returns a value for each minute: the pool's size, or the use of each of its queues.
func generate(plan scheduler.Plan, kind meter.Kind, span civil.Span) []meter.RawSeries {
	behindSeconds := int64(lagSeconds)
	if kind == meter.Used {
		behindSeconds += civil.Minute // It is the use of the minute before, and must fit in the size that the pool had then.
	}
	steps := plan.Steps(civil.Span{From: span.From.Add(-behindSeconds), To: span.To})
	series := poolSeries{pool: plan.Name.Text}
	for minute := span.From; minute < span.To; minute += civil.Minute {
		step := civil.Find(steps, minute.Add(-behindSeconds))
		if step == nil {
			// A new pool has no earlier size to lag behind.
			step = civil.Find(steps, minute)
		}
		if step == nil || exporterIsDown(minute) {
			continue
		}
		if kind == meter.Actual {
			series.add(wholePool, minute, step.PlannedCU.Milli())
			continue
		}
		for _, allocation := range step.Allocate(step.PlannedCU, nil) {
			queue := allocation.Queue.Name
			used := allocation.CU.Milli() * catalog.MilliCU(loadPercent(queue.Key, minute)) / 100
			series.add(queue.Text, minute, used)
		}
	}
	return series.all
}

// exporterIsDown leaves one gap a month, so that the invoice has missing and assumed minutes to show.
func exporterIsDown(minute civil.Instant) bool {
	at := minute.Time()
	return at.Day() == 12 && at.Hour() == 15 && at.Minute() < 47
}

// wholePool is the queue's name in a series that is about no single queue.
const wholePool = ""

// poolSeries collects a pool's values into one series for each queue.
type poolSeries struct {
	pool string
	all  []meter.RawSeries
}

func (p *poolSeries) add(queue string, at civil.Instant, cu catalog.MilliCU) {
	i := slices.IndexFunc(p.all, func(series meter.RawSeries) bool { return series.Queue == queue })
	if i < 0 {
		i = len(p.all)
		p.all = append(p.all, meter.RawSeries{Pool: p.pool, Queue: queue})
	}
	p.all[i].Points = append(p.all[i].Points, meter.RawPoint{At: at, CU: cu})
}
