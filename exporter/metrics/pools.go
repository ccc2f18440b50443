package metrics

import (
	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/scheduler"
)

// Phase emits what stays the same through a phase of a pool, and its range with what boosts add.
func (emit Emit) Phase(pool string, account catalog.Name, phase *catalog.Phase, boostCU catalog.CU) {
	least, most := scheduler.Step{Phase: phase, BoostCU: boostCU}.SizeRange()
	emit(PoolInfo, 1, pool, account.Text, string(phase.Pool.Sizing))
	emit(PoolSubscribed, float64(phase.SubscribedCU), pool)
	emit(PoolMin, float64(least), pool)
	emit(PoolMax, float64(most), pool)
	lastDay := phase.Pool.Subscription.Until
	if lastDay != civil.NoEnd {
		expiry := phase.Pool.Zone.Dates(lastDay, lastDay).To
		emit(PoolExpiry, float64(expiry), pool)
	}
}

// Policy emits a queue's bounds.
func (emit Emit) Policy(pool, queue string, policy catalog.Policy) {
	emit(QueueMin, float64(policy.MinCU), pool, queue)
	if policy.MaxCU != catalog.Unlimited {
		emit(QueueMax, float64(policy.MaxCU), pool, queue)
	}
}

// Split emits the four parts of a pool.
func (emit Emit) Split(pool string, split scheduler.Split) {
	emit(PoolSplit, CU(split.ReservedUsed), pool, "reserved", "used")
	emit(PoolSplit, CU(split.ReservedIdle), pool, "reserved", "idle")
	emit(PoolSplit, CU(split.ElasticUsed), pool, "elastic", "used")
	emit(PoolSplit, CU(split.ElasticIdle), pool, "elastic", "idle")
}

// poolState emits a pool's size, use, queues and runs at one moment.
func (emit Emit) poolState(state *scheduler.State) {
	pool := state.Pool.Text
	emit(PoolUnit, 1, pool, state.Unit.String())
	emit(PoolActual, CU(state.Actual), pool)
	emit(PoolAssumed, Flag(state.Assumed), pool)
	emit(PoolPlanned, float64(state.PlannedCU), pool)
	emit(PoolUsed, CU(state.Used), pool)
	if split, known := state.Split(); known {
		emit.Split(pool, split)
	}
	for _, queue := range state.Queues {
		emit.queueState(pool, queue)
		if queue.Allocation != nil && !state.BilledByUse() {
			emit(QueueAllocated, float64(queue.Allocation.CU), pool, queue.Name.Text)
		}
	}
	for _, run := range state.LatestRuns() {
		emit(RunStatus, 1, pool, run.Schedule.Text, string(run.Status))
	}
}

func (emit Emit) queueState(pool string, state scheduler.QueueState) {
	queue := state.Name.Text
	emit(QueueUsed, CU(state.Used), pool, queue)
	emit(QueueActual, CU(state.Actual), pool, queue)
	if state.Allocation != nil {
		emit.Policy(pool, queue, state.Allocation.Policy)
	}
}

// QueueLabels keeps the label of each of a pool's queues the same, however its samples spell the name.
type QueueLabels map[catalog.Key]string

// NewQueueLabels takes the spellings from the pool's newest version.
func NewQueueLabels(pool *catalog.Timeline) QueueLabels {
	labels := QueueLabels{}
	for _, queue := range pool.Near(civil.Never).Queues {
		labels[queue.Name.Key] = queue.Name.Text
	}
	return labels
}

// Of returns a queue's label. That of an unknown queue is its name as it is given.
func (labels QueueLabels) Of(queue catalog.Name) string {
	if label, known := labels[queue.Key]; known {
		return label
	}
	return queue.Text
}
