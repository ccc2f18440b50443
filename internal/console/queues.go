package console

import (
	"net/http"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/console/chart"
	"poolmeter/scheduler"
)

type queuesPage struct {
	poolFrame
	Queues paged[queueRow]
	// Chart is nil for a pool without queues, or one that is billed by use.
	Chart   *chart.Chart
	Stepper stepper
}

type queueRow struct {
	catalog.Queue
	// Created is civil.Never for a queue that waits for the hour.
	Created civil.Instant
	// State is nil for a queue that is not in the pool yet.
	State *scheduler.QueueState
}

// RowSpan is the number of the table's rows that the queue takes.
func (q queueRow) RowSpan() int { return 1 + len(q.Policies) }

func (v *visit) queues() error {
	pool, err := v.poolFrame("Queues")
	if err != nil {
		return err
	}
	rows := make([]queueRow, len(pool.Pool.Queues))
	for i, queue := range pool.Pool.Queues {
		rows[i].Queue = queue
	}
	found := search(v, rows, func(q queueRow) string {
		return q.Name.Text + " " + q.Team.Text + " " + q.Owner + " " + q.Project
	})
	p := queuesPage{poolFrame: pool, Queues: pageOf(v, "queues", rowsPerPage, found)}
	for i := range p.Queues.Rows {
		row := &p.Queues.Rows[i]
		row.Created = joinedAt(pool.plan.Timeline, row.Name.Key, pool.Now.At)
		row.State = pool.queueState(row.Name.Key)
	}
	if len(rows) > 0 && !pool.ByUse() {
		date, err := v.date("date", nextFullDay(pool))
		if err != nil {
			return err
		}
		p.Chart = policyChart(pool, date)
		p.Stepper = pool.dayStepper(date)
	}
	return v.show(http.StatusOK, "queues", p)
}

// queueState returns nil for a queue that the pool does not have now.
func (p poolFrame) queueState(key catalog.Key) *scheduler.QueueState {
	if p.Status == nil {
		return nil
	}
	i := slices.IndexFunc(p.Status.Queues, func(q scheduler.QueueState) bool { return q.Name.Key == key })
	if i < 0 {
		return nil
	}
	return &p.Status.Queues[i]
}

// joinedAt returns when a queue last joined its pool, or civil.Never if it has not yet.
func joinedAt(pool *catalog.Timeline, queue catalog.Key, now civil.Instant) civil.Instant {
	joined := civil.Never
	phasesSoFar := civil.Within(pool.Phases, civil.Until(now+1))
	for _, phase := range slices.Backward(phasesSoFar) {
		poolWasAway := joined != civil.Never && phase.To != joined
		if poolWasAway || phase.Pool.Queue(queue) == nil {
			break
		}
		joined = phase.From
	}
	return joined
}
