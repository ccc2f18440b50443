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

// A large import stages the scans that are new, and those that only repeat an earlier import's. Under the locks it
// writes the rest, and the batches whose jobs others have written since.

// scanBatch is as many of a file's scans as one short write stages. They are of one account and month, and in order.
type scanBatch struct {
	scans []meter.Scan
	// claimed is empty until it is staged.
	claimed store.StagedRange
	// added spans the new scans.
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

// scanBatchesOf keeps the scans of one second together, since the batches' ranges must not overlap.
func (im *importer) scanBatchesOf(file meter.ScanFile) []scanBatch {
	waiting := file.Scans
	slices.SortStableFunc(waiting, func(a, b meter.Scan) int {
		return cmp.Or(cmp.Compare(a.Account, b.Account), cmp.Compare(a.At, b.At))
	})
	var batches []scanBatch
	for len(waiting) > 0 {
		first := waiting[0]
		zone := im.History.Account(first.Account, first.At).Zone
		month := zone.Month(zone.Date(first.At).Month())
		count := 1
		for ; count < len(waiting); count++ {
			next := waiting[count]
			isFull := count >= store.ScansPerWrite && next.At != waiting[count-1].At
			if isFull || next.Account != first.Account || !month.Contains(next.At) {
				break
			}
		}
		batches = append(batches, scanBatch{scans: waiting[:count]})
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
		for i := range batches {
			batch := &batches[i]
			locks := func(*ledger.Tx) []store.Subject { return []store.Subject{store.AccountSubject(batch.account())} }
			stage := func(tx *ledger.Tx) error { return batch.stage(tx, im.byFile[file.From].From) }
			if err := l.UpdatePart(ctx, locks, stage); err != nil {
				return err
			}
			l.Store().GiveWay()
		}
	}
	return nil
}

func (b *scanBatch) account() catalog.Key { return b.scans[0].Account }

func (b *scanBatch) stage(tx *ledger.Tx, from meter.Provenance) error {
	*b = scanBatch{scans: b.scans, claimed: store.RangeOfScans(b.scans, from.Origin)}
	b.added = changedFacts{kind: meter.Scans, origin: from.Origin}
	w, err := newWriter(tx, nil)
	if err != nil {
		return err
	}
	if err := addImportOrigin(tx, from.Origin); err != nil {
		return err
	}
	onRecord, err := tx.Store.ClaimScans(b.claimed, b.scans)
	if err != nil {
		return err
	}
	for _, scan := range b.scans {
		arriving := store.StoredScan{Scan: scan, From: from}
		stored, found := onRecord[scan.JobID]
		switch {
		case !found:
			b.added.add(secondOf(scan))
			err = w.writeScan(arriving)
		case !stored.IsStaged && stored.Same(scan) && w.leavesStanding(stored.StoredScan, arriving):
			b.repeatedCount++
			err = w.repeatScan(stored.StoredScan, arriving)
		default:
			b.unstaged = append(b.unstaged, scan)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// putScanFile publishes what is staged of a file, and stores the rest.
func (im *importer) putScanFile(file meter.ScanFile) error {
	from := im.byFile[file.From].From
	batches := im.scanBatches[file.From]
	delete(im.scanBatches, file.From)
	standing, err := im.standingRanges(file, batches)
	if err != nil {
		return err
	}
	if batches == nil {
		return im.putScans(file.Scans, from)
	}
	if err := im.noteScansWrittenMeanwhile(file); err != nil {
		return err
	}
	wasWritten := func(scan meter.Scan) bool { return im.scansWritten[idOfScan(scan)] }
	for _, batch := range batches {
		if slices.Contains(standing, batch.claimed) && !slices.ContainsFunc(batch.scans, wasWritten) {
			err = im.putRestOf(batch, from)
		} else {
			// Its staged rows are still hidden, and so are written over like any that are not there.
			err = im.putScans(batch.scans, from)
		}
		if err != nil {
			return err
		}
	}
	for _, staged := range standing {
		if err := im.Store.PublishScans(staged); err != nil {
			return err
		}
	}
	return nil
}

// standingRanges returns those of the batches that nobody has cleared. It clears what an earlier try has left.
func (im *importer) standingRanges(file meter.ScanFile, batches []scanBatch) ([]store.StagedRange, error) {
	var standing []store.StagedRange
	for _, account := range file.Accounts {
		own, err := im.Store.StagedScansOf(account, im.byFile[file.From].From.Origin)
		if err != nil {
			return nil, err
		}
		for _, staged := range own {
			if slices.ContainsFunc(batches, func(batch scanBatch) bool { return batch.claimed == staged }) {
				standing = append(standing, staged)
			} else if err := im.Store.ClearStaged(staged); err != nil {
				return nil, err
			}
		}
	}
	return standing, nil
}

// noteScansWrittenMeanwhile finds them in the time that has changed, where each stands or has been replaced.
func (im *importer) noteScansWrittenMeanwhile(file meter.ScanFile) error {
	note := func(scan meter.Scan) error {
		im.scansWritten[idOfScan(scan)] = true
		return nil
	}
	for _, account := range file.Accounts {
		for _, changed := range im.meanwhile.OfAccount(account) {
			if err := im.Store.Scans(account, changed, note); err != nil {
				return err
			}
			replaced, err := im.Store.ReplacedScans(account, changed)
			if err != nil {
				return err
			}
			for _, scan := range replaced {
				im.scansWritten[idOfScan(scan.Scan)] = true
			}
		}
	}
	return nil
}

// putRestOf counts and marks a batch's staged scans, and stores the others.
func (im *importer) putRestOf(batch scanBatch, from meter.Provenance) error {
	im.counts.New += batch.added.values
	im.counts.Repeated += batch.repeatedCount
	if batch.added.values > 0 {
		if err := im.markScans(batch.account(), batch.added); err != nil {
			return err
		}
	}
	return im.putScans(batch.unstaged, from)
}
