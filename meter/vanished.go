package meter

import (
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
)

// Once a label or a query has been mended, a backfill brings the same use under other names. The source's old series
// must then go, or that use would count twice. A series that is merely missing stays, since a source can lose data.

// Lacks reports whether the answer has no series for a queue, under any of its names.
func (a PoolAnswer) Lacks(queue catalog.Name) bool {
	current := a.pool.QueueAliases.Current
	isSame := func(series answeredSeries) bool { return current(series.Queue).Key == current(queue).Key }
	answered := a.batch.pools[a.pool.Name.Key]
	return !answered.has(queue.Key) && (len(a.pool.QueueAliases) == 0 || !slices.ContainsFunc(answered, isSame))
}

// EndVanished follows the merging of a backfill's samples. It ends the source's series that the answer lacks, in the
// minutes for which that has new or different values. What they had stays on record.
func (m *Merged) EndVanished(stored, arriving Block, from Provenance, lacks func(catalog.Name) bool) {
	differs := minutesThatDiffer(stored, arriving)
	var ended Block
	for i, series := range m.Block.Series {
		if series.Kind != Used || !lacks(series.Queue) {
			continue
		}
		points := slices.Clone(series.Points)
		for j, point := range points {
			if !point.isValue() || point.Origin != from.Origin || !differs[point.At] {
				continue
			}
			ended.append(series, point)
			points[j] = Point{At: point.At, CU: Ended, Provenance: from}
			m.Counts.Corrected++
			m.ChangedValues[Used]++
			m.markChanged(Used, point.At)
		}
		m.Block.Series[i].Points = points
	}
	m.Replaced.Series = append(m.Replaced.Series, ended.Series...)
	slices.SortFunc(m.Replaced.Series, CompareSeries)
}

func minutesThatDiffer(stored, arriving Block) map[civil.Instant]bool {
	differs := map[civil.Instant]bool{}
	for _, series := range arriving.Series {
		for _, point := range series.Points {
			old, found := stored.Find(series, point.At)
			if series.Kind == Used && point.isValue() && (!found || old.CU != point.CU) {
				differs[point.At] = true
			}
		}
	}
	return differs
}
