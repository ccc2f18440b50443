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

func useIn(block Block, queues catalog.Aliases) useByMinute {
	use := useByMinute{}
	for _, series := range block.Series {
		queue := queues.Current(series.Queue).Key
		for _, point := range series.Points {
			if series.Kind == Used && point.isValue() {
				use[queueMinute{queue, point.At}] = point.CU
			}
		}
	}
	return use
}

// EndVanished follows the merging of a backfill's samples. It ends the source's values that the answer lacks, in each
// minute where the answered queues have risen by at least half as much. What is ended stays on record.
func (m *Merged) EndVanished(stored, arriving Block, from Provenance, queues catalog.Aliases) {
	if !m.Rewritten || len(stored.Series) == 0 {
		return
	}
	answered := useIn(arriving, queues)
	hasVanished := func(series Series, point Point) bool {
		_, isAnswered := answered[queueMinute{queues.Current(series.Queue).Key, point.At}]
		return series.Kind == Used && point.isValue() && point.Origin == from.Origin && !isAnswered
	}
	vanished := map[civil.Instant]catalog.MilliCU{}
	for _, series := range m.Block.Series {
		for _, point := range series.Points {
			if hasVanished(series, point) {
				vanished[point.At] += point.CU
			}
		}
	}
	if len(vanished) == 0 {
		return
	}
	risen := riseOfQueues(answered, useIn(stored, queues), useIn(m.Block, queues))
	m.end(from, func(series Series, point Point) bool {
		hasMoved := risen[point.At] > 0 && 2*risen[point.At] >= vanished[point.At]
		return hasMoved && hasVanished(series, point)
	})
}

// riseOfQueues leaves out the whole pool's series, which is never added to those of the queues.
func riseOfQueues(answered, before, after useByMinute) map[civil.Instant]catalog.MilliCU {
	risen := map[civil.Instant]catalog.MilliCU{}
	for minute := range answered {
		if minute.queue != "" {
			risen[minute.at] += after[minute] - before[minute]
		}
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
