package demo

import (
	"context"
	"hash/fnv"
	"math/rand/v2"
	"time"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger"
	"poolmeter/meter"
	"poolmeter/scheduler"
)

// lagSeconds is how long the generated platform takes to follow the plan.
const lagSeconds = 3 * civil.Minute

// generator is a platform that follows the ledger's plans. It gives the same answer whenever it is asked about a minute.
type generator struct{ ledger *ledger.Ledger }

func (generator) Kinds() []meter.Kind { return []meter.Kind{meter.Used, meter.Actual} }

func (g generator) Poll(ctx context.Context, kind meter.Kind, span civil.Span) (answer meter.Answer, err error) {
	history, err := g.ledger.Catalog(ctx)
	if err != nil {
		return answer, err
	}
	for _, pool := range history.Pools() {
		plan, err := g.ledger.Plan(ctx, pool.Name.Text)
		if err != nil {
			return answer, err
		}
		answer.Series = append(answer.Series, generate(plan, kind, span)...)
	}
	return answer, nil
}

func generate(plan scheduler.Plan, kind meter.Kind, span civil.Span) []meter.RawSeries {
	steps := plan.Steps(civil.Span{From: span.From - lagSeconds, To: span.To})
	var series []meter.RawSeries
	index := map[string]int{}
	add := func(queue string, t civil.Instant, cu catalog.MilliCU) {
		if _, seen := index[queue]; !seen {
			index[queue], series = len(series), append(series, meter.RawSeries{Pool: plan.Name.Text, Queue: queue})
		}
		points := &series[index[queue]].Points
		*points = append(*points, meter.RawPoint{At: t, CU: cu})
	}
	for t := span.From; t < span.To; t += civil.Minute {
		step := civil.Find(steps, t-lagSeconds)
		if step == nil {
			step = civil.Find(steps, t)
		}
		switch {
		case step == nil || exporterDown(t):
		case kind == meter.Actual:
			add("", t, step.PlannedCU.Milli())
		default:
			for _, a := range scheduler.Allocate(step.Phase.Pool, step.Hour, step.PlannedCU, nil) {
				add(a.Queue.Name.Text, t, a.CU.Milli()*catalog.MilliCU(loadPercent(a.Queue.Name.Key, t))/100)
			}
		}
	}
	return series
}

// exporterDown leaves one gap a month, so that the invoice has missing and assumed minutes to show.
func exporterDown(t civil.Instant) bool {
	at := t.Time()
	return at.Day() == 12 && at.Hour() == 15 && at.Minute() < 47
}

// loadPercent is how much of its allocation a queue uses: slow swells and quick jitter, and less at the weekend.
func loadPercent(queue catalog.Key, t civil.Instant) int64 {
	name := fnv.New64a()
	_, _ = name.Write([]byte(queue)) // A hash never fails.
	noise := func(periodSeconds int64) int64 {
		knot, into := uint64(int64(t)/periodSeconds), int64(t)%periodSeconds
		at := func(knot uint64) int64 {
			return int64(rand.NewPCG(name.Sum64()+uint64(periodSeconds), knot).Uint64() % 101)
		}
		return (at(knot)*(periodSeconds-into) + at(knot+1)*into) / periodSeconds
	}
	load := 15 + (55*noise(3*civil.Hour)+22*noise(20*civil.Minute)+8*noise(civil.Minute))/100
	if day := t.Time().Weekday(); day == time.Saturday || day == time.Sunday {
		return load * 6 / 10
	}
	return load
}
