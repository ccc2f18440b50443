package ingest

import (
	"poolmeter/internal/ledger"
	"poolmeter/internal/store"
	"poolmeter/meter"
)

// importer is one try at an import.
type importer struct {
	*writer
	files  meter.Deliveries
	author string
	byFile map[string]*meter.Import
	result *meter.Imported
	hours  *draftedHours

	mergedAhead map[batchID]*mergedJobs
	// scanBatches has the staged scans that are not published yet, by file.
	scanBatches map[string][]*scanBatch
	// meanwhile is what others have changed between the snapshot and publishing.
	meanwhile store.Changes
}

// begin checks all the facts, and merges the samples and readings into the stored ones.
func (run *importRun) begin(tx *ledger.Tx) (*importer, error) {
	w, err := newWriter(tx, nil)
	if err != nil {
		return nil, err
	}
	run.result = &meter.Imported{}
	im := &importer{
		writer: w, files: run.Files, author: run.Author, byFile: map[string]*meter.Import{}, result: run.result,
		mergedAhead: map[batchID]*mergedJobs{}, scanBatches: map[string][]*scanBatch{},
	}
	if run.contested != nil && tx.Store.IsDrafting() {
		im.hours = newDraftedHours(run.contested, tx.Now)
	}
	for i, file := range run.fileNames {
		if err := im.addFile(file, run.origins[i]); err != nil {
			return nil, err
		}
	}
	for _, file := range run.Files.Scans() {
		if err := im.checkScanFile(file); err != nil {
			return nil, err
		}
	}
	for _, file := range run.Files.Jobs() {
		if err := im.checkJobFile(file); err != nil {
			return nil, err
		}
	}
	return im, run.Files.Blocks(im.receive)
}

// addFile gives a file an origin of its own.
func (im *importer) addFile(file string, origin meter.OriginID) error {
	from := meter.Provenance{Origin: origin, Recorded: im.Now}
	im.byFile[file] = &meter.Import{From: from, File: file, Author: im.author}
	im.result.Imports = append(im.result.Imports, im.byFile[file])
	return im.Store.AddImportOrigin(origin)
}

func (im *importer) checkScanFile(file meter.ScanFile) error {
	record := im.byFile[file.From]
	for _, scan := range file.Scans {
		if _, err := im.History.FindAccount(string(scan.Account)); err != nil {
			return err
		}
		if err := scan.Priced(im.History); err != nil {
			return err
		}
		record.AddScan(scan.Account, scan.At)
	}
	im.result.Repeated += file.Repeated
	return nil
}

func (im *importer) receive(delivery meter.Delivery) error {
	pool, err := im.History.FindPool(string(delivery.Pool))
	if err != nil {
		return err
	}
	if err := checkOwnTime(im.Tx, pool, claimedTime(delivery.Block)); err != nil {
		return err
	}
	record := im.byFile[delivery.From]
	record.AddBlock(pool.StoredAs, delivery.Block)
	delivery.Block.Stamp(record.From)
	im.result.Note(pool, delivery)
	if err := im.Store.NoteSteps(pool.StoredAs, delivery.Block); err != nil {
		return err
	}
	arriving := arrival{pool: pool, block: delivery.Block, from: record.From}
	if im.hours.holdBack(arriving) {
		return nil
	}
	return im.put(arriving)
}

func (im *importer) put(arriving arrival) error {
	return im.putBlocks(arriving.pool, []meter.Block{arriving.block}, arriving.from, meter.Correcting)
}

func (im *importer) putHeldBack() error {
	if im.hours == nil {
		return nil
	}
	for _, arriving := range im.hours.heldBack {
		if err := im.put(arriving); err != nil {
			return err
		}
	}
	return nil
}

// complete numbers the files, stores their scans and jobs, and marks what all the facts make out of date.
func (im *importer) complete(numbers []int64) (err error) {
	for i, record := range im.result.Imports {
		record.Number = numbers[i]
		im.originNames[record.From.Origin] = nameOnInvoices(im.History, *record)
		if err := im.Store.AddImport(*record); err != nil {
			return err
		}
	}
	for _, file := range im.files.Scans() {
		if err := im.putScanFile(file); err != nil {
			return err
		}
	}
	for _, file := range im.files.Jobs() {
		if err := im.putJobFile(file); err != nil {
			return err
		}
	}
	im.result.Add(im.counts)
	im.result.Discarded = im.discarded
	im.result.Touched, err = im.finish()
	im.result.ClosedMonths = withoutOtherAccounts(im.History, im.result.ClosedMonths)
	return err
}
