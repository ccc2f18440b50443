package meter

import (
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
)

// Once a label or a query has been mended, a backfill brings the same use under other names. The source's old series
// must then go, or that use would count twice. A series that is merely missing stays, since a source can lose data.

// queueMinute is a minute of a queue, under its current name.
type queueMinute struct {
	queue catalog.Key
	at    civil.Instant
}

type useByMinute map[queueMinute]catalog.MilliCU

// Backfill is a source's answer about a pool, when it was asked again.
type Backfill struct {
	pool *catalog.Timeline
	from Provenance
	// answered has the minutes with an unusable point, which has not vanished. EndVanished adds those with a value.
	answered map[queueMinute]bool
	earlier  *earlierAnswers
	// moved has the minutes in which use has gone to other names, in the hours that EndVanished has seen.
	moved map[level]bool
}

// level is a minute of the whole pool's series, or of its queues'. The two are never added, so they are judged apart.
type level struct {
	isWholePool bool
	at          civil.Instant
}

// AsBackfill must come before Facts, which uses up the answer.
func (a PoolAnswer) AsBackfill(stored []Block, from Provenance) *Backfill {
	backfill := &Backfill{
		pool: a.pool, from: from, earlier: a.earlierAnswers(stored, from.Origin),
		answered: map[queueMinute]bool{}, moved: map[level]bool{},
	}
	for _, series := range a.series {
		for _, point := range series.raw {
			if !isUsable(point) {
				backfill.answered[backfill.minuteOf(series.Queue, point.At)] = true
			}
		}
	}
	return backfill
}

func (b *Backfill) minuteOf(queue catalog.Name, at civil.Instant) queueMinute {
	return queueMinute{queue: b.pool.QueueAliases.Current(queue).Key, at: at}
}

// EndVanished follows the merging of an hour of its facts. It ends the source's values that the answer lacks, in each
// minute where the answered queues have risen by at least half as much. What is ended stays on record.
func (b *Backfill) EndVanished(stored, arriving Block, merged *Merged) {
	if !merged.Rewritten || len(stored.Series) == 0 {
		return
	}
	for minute := range b.useIn(arriving, func(Series, Point) bool { return true }) {
		b.answered[minute] = true
	}
	vanished := map[level]catalog.MilliCU{}
	for minute, cu := range b.useIn(merged.Block, b.hasVanished) {
		vanished[level{minute.queue == "", minute.at}] += cu
	}
	if len(vanished) == 0 {
		return
	}
	risen := b.riseOfQueues(stored, merged.Block)
	for minute, cu := range vanished {
		rise := risen[minute.at]
		b.moved[minute] = rise > 0 && 2*rise >= cu
	}
	merged.end(b.from, func(series Series, point Point) bool {
		return b.hasVanished(series, point) && b.hasMoved(series.Queue, point.At)
	})
}

// hasMoved lets a bridge go with the value before it. Nothing need have risen in its own minute, which is in an outage.
func (b *Backfill) hasMoved(queue catalog.Name, at civil.Instant) bool {
	isWholePool := queue.Key == ""
	if b.moved[level{isWholePool, at}] {
		return true
	}
	before := at - civil.Minute
	valueBeforeMoved := b.moved[level{isWholePool, before}] && !b.answered[b.minuteOf(queue, before)]
	return valueBeforeMoved && b.earlier.isBridge(queue, at)
}

func (b *Backfill) isAnswered(series Series, point Point) bool {
	return b.answered[b.minuteOf(series.Queue, point.At)]
}

func (b *Backfill) hasVanished(series Series, point Point) bool {
	return series.Kind == Used && point.isValue() && point.Origin == b.from.Origin && !b.isAnswered(series, point)
}

// useIn returns the wanted samples under the queues' current names, as rating unites them.
func (b *Backfill) useIn(block Block, isWanted func(Series, Point) bool) useByMinute {
	use := useByMinute{}
	for _, series := range underCurrentNames(b.pool, block.Series) {
		for _, point := range series.Points {
			if series.Kind == Used && point.isValue() && isWanted(series, point) {
				use[queueMinute{series.Queue.Key, point.At}] = point.CU
			}
		}
	}
	return use
}

func (b *Backfill) riseOfQueues(before, after Block) map[civil.Instant]catalog.MilliCU {
	isAnsweredQueue := func(series Series, point Point) bool {
		return series.Queue.Key != "" && b.isAnswered(series, point)
	}
	risen := map[civil.Instant]catalog.MilliCU{}
	for minute, cu := range b.useIn(after, isAnsweredQueue) {
		risen[minute.at] += cu
	}
	for minute, cu := range b.useIn(before, isAnsweredQueue) {
		risen[minute.at] -= cu
	}
	return risen
}

// end corrects some values to Ended.
func (m *Merged) end(from Provenance, isToEnd func(Series, Point) bool) {
	ended := Block{Hour: m.Block.Hour}
	for i, series := range m.Block.Series {
		points := slices.Clone(series.Points)
		for j, point := range points {
			if !isToEnd(series, point) {
				continue
			}
			ended.append(series, point)
			points[j] = Point{At: point.At, CU: Ended, Provenance: from}
			m.Counts.Corrected++
			m.ChangedValues[series.Kind]++
			m.markChanged(series.Kind, point.At)
		}
		m.Block.Series[i].Points = points
	}
	m.Replaced = Merging{}.Merge(m.Replaced, ended).Block
}
