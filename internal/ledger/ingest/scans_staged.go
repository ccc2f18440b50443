package ingest

import (
	"cmp"
	"context"
	"slices"

	"poolmeter/catalog"
	"poolmeter/internal/ledger"
	"poolmeter/internal/store"
	"poolmeter/meter"
)

// A large import stages the scans that are new, and those that only repeat an earlier import's.

// scanBatch is some of a file's scans that are staged together. They are of one account and month, and in order.
type scanBatch struct {
	scans   []meter.Scan
	claimed store.StagedRange
	// These are set as it is staged. added spans the new scans.
	added         changedFacts
	repeatedCount int64
	unstaged      []meter.Scan
}

// scanID tells the scans of all accounts apart.
type scanID struct {
	account catalog.Key
	jobID   string
}

func idOfScan(scan meter.Scan) scanID { return scanID{account: scan.Account, jobID: scan.JobID} }

func (run *importRun) hasManyScans() bool {
	count := 0
	for _, file := range run.Files.Scans() {
		count += len(file.Scans)
	}
	return count > store.ScansPerWrite
}

// scanBatchesOf keeps the scans of one second together, however many, since the batches' ranges must not overlap.
func (im *importer) scanBatchesOf(file meter.ScanFile) []*scanBatch {
	waiting := file.Scans
	slices.SortStableFunc(waiting, func(a, b meter.Scan) int {
		return cmp.Or(cmp.Compare(a.Account, b.Account), cmp.Compare(a.At, b.At))
	})
	var batches []*scanBatch
	for len(waiting) > 0 {
		first := waiting[0]
		monthEnd := im.endOfMonth(first)
		count := 1
		for ; count < len(waiting); count++ {
			next := waiting[count]
			isFull := count >= store.ScansPerWrite && next.At != waiting[count-1].At
			if isFull || next.Account != first.Account || next.At >= monthEnd {
				break
			}
		}
		claimed := store.RangeOfScans(waiting[:count], im.byFile[file.From].From.Origin)
		batches = append(batches, &scanBatch{scans: waiting[:count], claimed: claimed})
		waiting = waiting[count:]
	}
	return batches
}

// stageScans takes only the first of a workbook's sheets of scans, since those share an origin.
func (im *importer) stageScans(ctx context.Context, l *ledger.Ledger) error {
	for _, file := range im.files.Scans() {
		if _, isStaged := im.scanBatches[file.From]; isStaged {
			continue
		}
		batches := im.scanBatchesOf(file)
		im.scanBatches[file.From] = batches
		// Claiming would clear these too, but all in one write.
		isInTheWay := func(staged store.StagedRange) bool {
			return slices.ContainsFunc(batches, func(batch *scanBatch) bool { return batch.claimed.Meets(staged) })
		}
		if err := clearStaged(ctx, l, isInTheWay); err != nil {
			return err
		}
		if err := stageScanBatches(ctx, l, batches, im.byFile[file.From].From); err != nil {
			return err
		}
	}
	return nil
}

func stageScanBatches(ctx context.Context, l *ledger.Ledger, batches []*scanBatch, from meter.Provenance) error {
	ranges := make([]store.StagedRange, len(batches))
	byRange := make(map[store.StagedRange]*scanBatch, len(batches))
	for i, batch := range batches {
		ranges[i] = batch.claimed
		byRange[batch.claimed] = batch
	}
	return inShortWrites(ctx, l, ranges, func(tx *ledger.Tx, some []store.StagedRange) error {
		w, err := newWriter(tx, nil)
		if err != nil {
			return err
		}
		if err := tx.Store.AddImportOrigin(from.Origin); err != nil {
			return err
		}
		for _, claimed := range some {
			if err := byRange[claimed].stage(w, from); err != nil {
				return err
			}
		}
		return nil
	})
}

func (b *scanBatch) stage(w *writer, from meter.Provenance) error {
	*b = scanBatch{scans: b.scans, claimed: b.claimed, added: changedFacts{kind: meter.Scans, origin: from.Origin}}
	onRecord, err := w.Store.ClaimScans(b.claimed, b.scans)
	if err != nil {
		return err
	}
	for _, scan := range b.scans {
		arriving := store.StoredScan{Scan: scan, From: from}
		stored, found := onRecord[scan.JobID]
		switch {
		case !found:
			b.added.add(secondOf(scan))
			err = w.putScanRows(arriving)
		case !stored.IsStaged && stored.Same(scan) && w.leavesStanding(stored.StoredScan, arriving):
			b.repeatedCount++
			err = w.keepSpareScan(stored.StoredScan, arriving)
		default:
			b.unstaged = append(b.unstaged, scan)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
