package ingest

import (
	"cmp"
	"context"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger"
	"poolmeter/internal/store"
	"poolmeter/meter"
)

// Corrections returns a pool's values and jobs in span that were replaced, by time and then in the order replaced.
func Corrections(
	ctx context.Context, l *ledger.Ledger, pool *catalog.Timeline, span civil.Span,
) ([]meter.Correction, error) {
	corrections, err := ledger.ReadStore(ctx, l, func(tx *store.Tx) ([]meter.Correction, error) {
		all, err := jobCorrections(tx, pool, span)
		if err != nil {
			return nil, err
		}
		slices.Reverse(all)
		for _, name := range pool.Names {
			found, err := correctionsNewestFirst(tx, name.Key, span.Widen(civil.Hour))
			if err != nil {
				return nil, err
			}
			all = append(all, found...)
		}
		return all, nil
	})
	for i := range corrections {
		corrections[i].Queue = pool.QueueAliases.Current(corrections[i].Queue)
	}
	corrections = slices.DeleteFunc(corrections, func(c meter.Correction) bool { return !span.Contains(c.At) })
	slices.Reverse(corrections)
	slices.SortStableFunc(corrections, func(a, b meter.Correction) int {
		return cmp.Or(cmp.Compare(a.At, b.At), a.Queue.Compare(b.Queue), cmp.Compare(a.Kind, b.Kind))
	})
	return corrections, err
}

// correctionsNewestFirst undoes one write after another, which gives each replaced value the one that followed it.
func correctionsNewestFirst(tx *store.Tx, pool catalog.Key, hours civil.Span) ([]meter.Correction, error) {
	writes, err := tx.ReplacedBlocks(pool, hours)
	if err != nil {
		return nil, err
	}
	names := originNames{tx: tx, known: map[meter.OriginID]string{}}
	var corrections []meter.Correction
	afterWrite := map[civil.Instant]meter.Block{}
	for _, write := range slices.Backward(writes) {
		if _, loaded := afterWrite[write.Hour]; !loaded {
			facts, err := tx.Facts(pool, write.Bounds())
			if err != nil {
				return nil, err
			}
			afterWrite[write.Hour] = facts.Hour(write.Hour)
		}
		corrections = append(corrections, correctionsOf(write, afterWrite[write.Hour], &names)...)
		afterWrite[write.Hour] = meter.Merging{}.Merge(afterWrite[write.Hour], write.Block).Block
	}
	return corrections, names.err
}

func correctionsOf(write store.ReplacedBlock, after meter.Block, names *originNames) []meter.Correction {
	var corrections []meter.Correction
	for _, series := range write.Series {
		for _, old := range series.Points {
			newCU := meter.Missing
			successor, found := after.Find(series, old.At)
			// After a retraction, a value may have come later, with no write to undo.
			if found && (successor.Origin == write.By.Origin || successor.Recorded <= write.By.Recorded) {
				newCU = max(successor.CU, meter.Missing)
			}
			corrections = append(corrections, meter.Correction{
				Kind: series.Kind, Queue: series.Queue, At: old.At,
				Old: meter.Version{CU: old.CU, Origin: names.of(old.Origin), Recorded: old.Recorded},
				New: meter.Version{CU: newCU, Origin: names.of(write.By.Origin), Recorded: write.By.Recorded},
			})
		}
	}
	return corrections
}

// originNames reads each name once, and remembers the first error.
type originNames struct {
	tx    *store.Tx
	known map[meter.OriginID]string
	err   error
}

func (n *originNames) of(id meter.OriginID) string {
	if n.known[id] == "" && n.err == nil {
		n.known[id], n.err = n.tx.OriginName(id)
	}
	return n.known[id]
}

// ReplacedScans returns the scans of an account in span that were corrected or retracted.
func ReplacedScans(
	ctx context.Context, l *ledger.Ledger, account catalog.Key, span civil.Span,
) ([]meter.ReplacedScan, error) {
	return ledger.ReadStore(ctx, l, func(tx *store.Tx) ([]meter.ReplacedScan, error) {
		scans, err := tx.ReplacedScans(account, span)
		if err != nil {
			return nil, err
		}
		names := originNames{tx: tx, known: map[meter.OriginID]string{}}
		replaced := make([]meter.ReplacedScan, len(scans))
		for i, scan := range scans {
			replaced[i] = meter.ReplacedScan{Scan: scan.Scan, Origin: names.of(scan.From.Origin), Recorded: scan.From.Recorded}
		}
		return replaced, names.err
	})
}
