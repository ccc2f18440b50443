package rating

import (
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/meter"
	"poolmeter/scheduler"
)

// Division says who bears an hour.
type Division struct {
	// Whole is the CU-seconds billed, or those used if that is more. It is Idle plus every share's Part.
	Whole MilliCUSeconds
	// Idle is the capacity that was measured to be unused. The shares bear it by their IdleWeight.
	Idle   MilliCUSeconds
	Shares []Share // in order of bearer
}

// Share is one bearer's place in a Division.
type Share struct {
	Bearer
	Used MilliCUSeconds
	// Part is the same as Used, except for (unmetered), which bears capacity and uses none.
	Part       MilliCUSeconds
	IdleWeight MilliCUSeconds
}

// divide works out the hour's Division.
func (h *hourInProgress) divide(plan scheduler.Plan, rated *RatedDay) {
	steps := civil.Within(rated.Steps, h.elapsed())
	if len(steps) == 0 {
		return
	}
	life := plan.Life.Clip(h.elapsed())
	var unassigned MilliCUSeconds
	if rated.Measured.JobUse == nil {
		h.Shares, unassigned = sampledShares(nil, rated.Measured, h.elapsed(), life)
		h.divideAmongShares(steps, unassigned)
		return
	}
	exact := newExactUse(rated.Measured, life)
	h.Shares, unassigned = exact.shares()
	h.divideAmongShares(steps, unassigned)
	h.Shares = exact.splitByTeam(h.Shares)
}

// divideAmongShares completes the Division, whose shares have the use of each queue.
func (h *hourInProgress) divideAmongShares(steps []scheduler.Step, unassigned MilliCUSeconds) {
	allUse := unassigned
	for i := range h.Shares {
		allUse += h.Shares[i].Used
	}

	h.Whole = max(h.billed, allUse)
	unmetered := min(h.Whole-allUse, h.billedWithoutUsage)
	h.Idle = h.Whole - allUse - unmetered
	if h.Idle > 0 {
		h.weighIdle(steps)
	}
	if unassigned > 0 {
		share := h.shareOf(catalog.Unassigned)
		share.Used = unassigned
		share.Part = unassigned
	}
	if unmetered > 0 {
		h.shareOf(catalog.Unmetered).Part = unmetered
	}
	assignTeams(h.Shares, steps)
}

// sampledShares returns a share for each queue that was used in the pool's life, and the use that no queue has.
// It writes over spare.
func sampledShares(spare []Share, measured *meter.Measured, hour civil.Span, life civil.Set) ([]Share, MilliCUSeconds) {
	const poolsOwnShares = 3
	shares := spare[:0]
	if cap(spare) < len(measured.Queues) {
		shares = make([]Share, 0, countQueuesInUse(measured, hour)+poolsOwnShares)
	}
	for i := range measured.Queues {
		queue := &measured.Queues[i]
		if use := MilliCUSeconds(queue.Used.MilliCUSecondsIn(life)); use > 0 {
			shares = append(shares, Share{Bearer: Bearer{Queue: queue.Name}, Used: use, Part: use})
		}
	}
	beyondQueues := meter.Usage{{Span: measured.Span, CUs: measured.Unassigned}}
	return shares, MilliCUSeconds(beyondQueues.MilliCUSecondsIn(life))
}

// weighIdle says who bears the idle capacity, by the rule that the pool has at the hour's start.
func (h *hourInProgress) weighIdle(steps []scheduler.Step) {
	switch steps[0].Phase.Pool.Idle {
	case catalog.IdleByUsage:
		for i := range h.Shares {
			h.Shares[i].IdleWeight = h.Shares[i].Used
		}
	case catalog.IdleByMax:
		for _, step := range steps {
			h.weighByMaximums(step)
		}
	case catalog.IdleKeep:
	}
	if !slices.ContainsFunc(h.Shares, func(share Share) bool { return share.IdleWeight > 0 }) {
		h.shareOf(catalog.Idle).IdleWeight = h.Idle
	}
}

func (h *hourInProgress) weighByMaximums(step scheduler.Step) {
	seconds := step.Clip(h.elapsed()).Seconds()
	sorted := len(h.Shares)
	for i := range step.Phase.Pool.Queues {
		queue := &step.Phase.Pool.Queues[i]
		maximum := step.PolicyOf(queue).MaxCU
		if maximum == 0 || maximum == catalog.Unlimited {
			continue
		}
		// New shares are sorted in at the end, since inserting each would be slow in a pool of many queues.
		at, found := findQueue(h.Shares[:sorted], queue.Name)
		if !found {
			at = len(h.Shares)
			h.Shares = append(h.Shares, Share{})
		}
		h.Shares[at].Queue = h.Shares[at].Queue.Respell(queue.Name)
		h.Shares[at].IdleWeight += Over(maximum.Milli(), seconds)
	}
	slices.SortFunc(h.Shares, func(a, b Share) int { return a.Compare(b.Bearer) })
}

// shareOf returns a queue's share, which it adds if need be.
func (d *Division) shareOf(queue catalog.Name) *Share {
	at, found := findQueue(d.Shares, queue)
	if !found {
		d.Shares = slices.Insert(d.Shares, at, Share{Bearer: PoolBearer(queue, catalog.Name{})})
	}
	return &d.Shares[at]
}

func findQueue(shares []Share, queue catalog.Name) (at int, found bool) {
	return slices.BinarySearchFunc(shares, queue, func(s Share, name catalog.Name) int { return s.Queue.Compare(name) })
}

// countQueuesInUse gives an hour room for its own queues alone. The day may have many more.
func countQueuesInUse(measured *meter.Measured, span civil.Span) int {
	count := 0
	for i := range measured.Queues {
		if measured.Queues[i].Used.Overlaps(span) {
			count++
		}
	}
	return count
}
