package ingest

import (
	"slices"

	"poolmeter/catalog"
	"poolmeter/internal/ledger"
	"poolmeter/internal/store"
	"poolmeter/meter"
)

// Under the locks, an import writes the scans that it could not stage, and again each batch with a disturbed job.

// maxDisturbedScans bounds what is read and written again under the locks. With more, the import starts again.
const maxDisturbedScans = 4 * store.ScansPerWrite

// findScansWrittenMeanwhile takes all that stand, or were replaced, in the time that others have changed.
func (im *importer) findScansWrittenMeanwhile(tx *store.Tx) error {
	note := func(scan meter.Scan) error {
		im.disturbedScans[idOfScan(scan)] = true
		if len(im.disturbedScans) > maxDisturbedScans {
			return ledger.ErrOutdated
		}
		return nil
	}
	for account := range im.stagedAccounts() {
		for _, changed := range im.meanwhile.OfAccount(account) {
			if err := tx.Scans(account, changed, note); err != nil {
				return err
			}
			replaced, err := tx.ReplacedScans(account, changed)
			if err != nil {
				return err
			}
			for _, scan := range replaced {
				if err := note(scan.Scan); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (im *importer) stagedAccounts() map[catalog.Key]bool {
	accounts := map[catalog.Key]bool{}
	for _, batches := range im.scanBatches {
		for _, batch := range batches {
			accounts[batch.scans[0].Account] = true
		}
	}
	return accounts
}

// putScanFile publishes what is staged of a file, and stores the rest.
func (im *importer) putScanFile(file meter.ScanFile) error {
	from := im.byFile[file.From].From
	batches := im.scanBatches[file.From]
	delete(im.scanBatches, file.From) // They are the first sheet's.
	// Even if this try has staged nothing, an earlier one's ranges would hide what it stores.
	standing, err := im.clearOtherRanges(file, batches)
	if err != nil {
		return err
	}
	if batches == nil {
		return im.putScans(file.Scans, from)
	}
	isDisturbed := func(scan meter.Scan) bool { return im.disturbedScans[idOfScan(scan)] }
	for _, batch := range batches {
		if standing[batch.claimed] && !slices.ContainsFunc(batch.scans, isDisturbed) {
			err = im.putRestOf(batch, from)
		} else {
			// Its staged rows are still hidden, and so are written over like any that are not there.
			err = im.putScans(batch.scans, from)
		}
		if err != nil {
			return err
		}
	}
	for staged := range standing {
		if err := im.Store.PublishScans(staged); err != nil {
			return err
		}
	}
	return nil
}

// clearOtherRanges clears those of a file that are not the batches'. It returns the batches' that nobody has cleared.
func (im *importer) clearOtherRanges(file meter.ScanFile, batches []*scanBatch) (map[store.StagedRange]bool, error) {
	claimed := map[store.StagedRange]bool{}
	for _, batch := range batches {
		claimed[batch.claimed] = true
	}
	standing := map[store.StagedRange]bool{}
	for _, account := range file.Accounts() {
		own, err := im.Store.StagedScansOf(account, im.byFile[file.From].From.Origin)
		if err != nil {
			return nil, err
		}
		for _, staged := range own {
			if claimed[staged] {
				standing[staged] = true
			} else if err := im.Store.ClearStaged(staged); err != nil {
				return nil, err
			}
		}
	}
	return standing, nil
}

// putRestOf counts and marks a batch's staged scans, and stores the others.
func (im *importer) putRestOf(batch *scanBatch, from meter.Provenance) error {
	im.counts.New += batch.added.values
	im.counts.Repeated += batch.repeatedCount
	if batch.added.values > 0 {
		if err := im.markScanChange(batch.scans[0].Account, batch.added); err != nil {
			return err
		}
	}
	return im.putScans(batch.unstaged, from)
}
