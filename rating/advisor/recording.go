package advisor

import (
	"iter"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/refusal"
	"poolmeter/meter"
	"poolmeter/scheduler"
)

// maxQueueMinutes bounds the memory for the queues' use, at 8 bytes each.
const maxQueueMinutes = 60_000_000

// A run that costs money in the range can start before it and end after it. These margins take in all of its facts.
const (
	marginBeforeSeconds = 3 * civil.Day
	marginAfterSeconds  = 2 * civil.Day
)

// recording is what was planned and measured for a pool in a range. It is read once, and rated under many plans.
type recording struct {
	plan     scheduler.Plan
	now      civil.Instant
	currency catalog.Currency
	// alive is the part of the range, and of any lead-in, in which the pool existed. It is not empty.
	alive civil.Set
	// measured covers the range and its margins. Its queues are in meteredQueues, by name.
	measured      *meter.Measured
	meteredQueues []meteredQueue
	// queuesTooLarge is set if the queues' use was left out, because it would take too much memory.
	queuesTooLarge error
}

// meteredQueue has a value for every minute of a recording, since a search looks each up many times.
type meteredQueue struct {
	Name catalog.Name
	Used []catalog.MilliCU
}

// lifeWithin returns the part of a span that can be rated for a pool.
func lifeWithin(pool *catalog.Timeline, span civil.Span, now civil.Instant) civil.Set {
	past := civil.Span{From: civil.Earliest, To: now.Floor(civil.Minute)}
	return pool.Life.Clip(span.Clip(past))
}

// hull returns the span from the start of a set to its end.
func hull(set civil.Set) civil.Span { return set[0].Hull(set[len(set)-1]) }

func accountCurrency(history *catalog.History, account catalog.Key) catalog.Currency {
	return history.Account(account, civil.Never).Currency
}

// poolCurrency returns the one currency in which a pool is billed in a span.
func poolCurrency(history *catalog.History, pool *catalog.Timeline, span civil.Span) (catalog.Currency, error) {
	var currency catalog.Currency
	for _, tenure := range civil.Within(pool.Tenures, span) {
		next := accountCurrency(history, tenure.Account)
		if currency.Code != "" && next != currency {
			return catalog.Currency{}, refusal.Invalid.Errorf(
				"it moves from %s to %s at %s; choose a range on one side of that",
				currency, next, tenure.Zone.Format(tenure.From))
		}
		currency = next
	}
	return currency, nil
}

// record reads a pool's facts for a part of its life.
func record(records *Records, pool *catalog.Timeline, alive civil.Set, currency catalog.Currency) (*recording, error) {
	plan, facts := records.Inputs(pool)
	span := hull(alive)
	span.From -= marginBeforeSeconds
	span.To = min(span.To+marginAfterSeconds, records.Now.Floor(civil.Minute)+1)
	span = span.Widen(civil.Minute)
	r := &recording{
		plan:     plan,
		now:      records.Now,
		currency: currency,
		alive:    alive,
		measured: meter.Measure(nil, plan.Timeline, nil, span),
	}
	queuePositions := map[catalog.Key]int{}
	// A day at a time, since facts take far more memory than minutes.
	for _, day := range civil.UTC.Days(span) {
		part, err := facts.Measure(plan.Timeline, day.Clip(span))
		if err != nil {
			return nil, err
		}
		r.addPool(part)
		r.addQueues(part, queuePositions)
	}
	slices.SortFunc(r.meteredQueues, func(a, b meteredQueue) int { return a.Name.Compare(b.Name) })
	return r, nil
}

func (r *recording) addPool(part *meter.Measured) {
	all := r.measured
	first := all.Index(part.From)
	copy(all.Used[first:], part.Used)
	copy(all.Unassigned[first:], part.Unassigned)
	for _, reading := range part.Readings {
		// A reading that outlasts this part comes again in the next, which knows where it ends.
		reading.To = min(reading.To, part.To)
		last := len(all.Readings) - 1
		if last >= 0 && all.Readings[last].From == reading.From {
			all.Readings[last] = reading
		} else {
			all.Readings = append(all.Readings, reading)
		}
	}
}

func (r *recording) addQueues(part *meter.Measured, positions map[catalog.Key]int) {
	if r.queuesTooLarge != nil {
		return
	}
	all := r.measured
	for _, queue := range part.Queues {
		if len(queue.Used) == 0 {
			continue
		}
		position, known := positions[queue.Name.Key]
		if !known {
			if (len(r.meteredQueues)+1)*len(all.Used) > maxQueueMinutes {
				r.dropQueues()
				return
			}
			position = len(r.meteredQueues)
			positions[queue.Name.Key] = position
			allMissing := slices.Repeat([]catalog.MilliCU{meter.Missing}, len(all.Used))
			r.meteredQueues = append(r.meteredQueues, meteredQueue{Name: queue.Name, Used: allMissing})
		}
		copy(r.meteredQueues[position].Used[all.Index(part.From):], queue.Used.ByMinute(part.Span))
	}
}

func (r *recording) dropQueues() {
	r.meteredQueues = nil
	r.queuesTooLarge = refusal.Invalid.Errorf(
		"the range is over the limit of %d million minutes of queues; choose a shorter one", maxQueueMinutes/1_000_000)
}

// minutesIn yields the index and the start of each minute that starts in a span while the pool exists.
func (r *recording) minutesIn(span civil.Span) iter.Seq2[int, civil.Instant] {
	return func(yield func(int, civil.Instant) bool) {
		for _, life := range civil.Within(r.alive, span) {
			life = life.Clip(span)
			for minute := life.From.Ceil(civil.Minute); minute < life.To; minute += civil.Minute {
				if !yield(r.measured.Index(minute), minute) {
					return
				}
			}
		}
	}
}

// countMinutes returns how many minutes of a span have a value in a series, and how many there are.
func (r *recording) countMinutes(series []catalog.MilliCU, span civil.Span) (metered, all int64) {
	for i := range r.minutesIn(span) {
		all++
		if series[i] != meter.Missing {
			metered++
		}
	}
	return metered, all
}

// queueUse returns a queue's use in each minute, or nil if it has none.
func (r *recording) queueUse(name catalog.Name) []catalog.MilliCU {
	byName := func(queue meteredQueue, name catalog.Name) int { return queue.Name.Compare(name) }
	i, found := slices.BinarySearchFunc(r.meteredQueues, name, byName)
	if !found {
		return nil
	}
	return r.meteredQueues[i].Used
}
