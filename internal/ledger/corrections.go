package ledger

import (
	"cmp"
	"context"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/meter"
)

// Corrections returns the values of a pool for times in span that were replaced, by time and then in the order replaced.
func (l *Ledger) Corrections(ctx context.Context, pool *catalog.Timeline, span civil.Span) ([]meter.Correction, error) {
	return read(ctx, l, func(s *session) ([]meter.Correction, error) {
		origins, err := s.tx.Origins(false)
		if err != nil {
			return nil, err
		}
		originNames := map[meter.OriginID]string{}
		for _, origin := range origins {
			originNames[origin.ID] = origin.Name
		}
		replaced, err := s.tx.ReplacedBlocks(pool.Name.Key, span.Widen(civil.Hour))
		if err != nil {
			return nil, err
		}
		// Walking back from today's values gives each replaced value the one that followed it.
		var corrections []meter.Correction
		later := map[civil.Instant]meter.Block{}
		for _, r := range slices.Backward(replaced) {
			if _, loaded := later[r.Hour]; !loaded {
				blocks, err := s.tx.Blocks(pool.Name.Key, r.Bounds())
				if err != nil {
					return nil, err
				}
				later[r.Hour] = meter.Block{Series: meter.Join(blocks)}
			}
			undone := meter.Merge(later[r.Hour], r.Block, nil)
			later[r.Hour] = undone.Block
			for i, series := range undone.Replaced.Series {
				for j, successor := range series.Points {
					if old := r.Series[i].Points[j]; span.Contains(old.At) {
						corrections = append(corrections, meter.Correction{
							Kind: series.Kind, Queue: series.Queue, At: old.At,
							Old: meter.Version{CU: old.CU, Origin: originNames[old.Origin], Recorded: old.Recorded},
							New: meter.Version{CU: successor.CU, Origin: originNames[r.By.Origin], Recorded: r.By.Recorded},
						})
					}
				}
			}
		}
		slices.Reverse(corrections)
		slices.SortStableFunc(corrections, func(a, b meter.Correction) int {
			return cmp.Or(cmp.Compare(a.At, b.At), a.Queue.Compare(b.Queue), cmp.Compare(a.Kind, b.Kind))
		})
		return corrections, nil
	})
}

// ReplacedScans returns the scans of an account in span that corrections replaced.
func (l *Ledger) ReplacedScans(ctx context.Context, account catalog.Key, span civil.Span) ([]meter.ReplacedScan, error) {
	return read(ctx, l, func(s *session) ([]meter.ReplacedScan, error) { return s.tx.ReplacedScans(account, span) })
}
