package ingest

import (
	"context"
	"fmt"

	"poolmeter/internal/ledger"
	"poolmeter/internal/ledger/billing"
	"poolmeter/meter"
	"poolmeter/rating/impact"
)

// ImportRequest is some files or a push, and who sent them.
type ImportRequest struct {
	Files  meter.Deliveries
	Author string
	DryRun bool
}

// Import stores the facts of files or a push, all or none. A later one corrects an earlier one.
// A dry run stores nothing, and only it has a preview.
func Import(
	ctx context.Context, l *ledger.Ledger, request ImportRequest,
) (imported *meter.Imported, preview *impact.Preview, err error) {
	preview, err = billing.ChangeFacts(ctx, l, request.DryRun, func(tx *ledger.Tx) (meter.Touched, error) {
		imported, err = importFiles(tx, request.Files, request.Author)
		if err != nil {
			return meter.Touched{}, err
		}
		return imported.Touched, nil
	})
	return imported, preview, err
}

type importer struct {
	*writer
	byFile map[string]*meter.Import
	result *meter.Imported
}

func importFiles(tx *ledger.Tx, files meter.Deliveries, author string) (*meter.Imported, error) {
	w, err := newWriter(tx, nil)
	if err != nil {
		return nil, err
	}
	im := importer{writer: w, byFile: map[string]*meter.Import{}, result: &meter.Imported{}}
	if err := im.number(files.Files(), author); err != nil {
		return nil, err
	}
	for _, file := range files.Scans() {
		if err := im.putScanFile(file); err != nil {
			return nil, err
		}
	}
	for _, file := range files.Jobs() {
		if err := im.putJobFile(file); err != nil {
			return nil, err
		}
	}
	if err := files.Blocks(im.putDelivery); err != nil {
		return nil, err
	}
	for _, record := range im.result.Imports {
		if err := tx.Store.AddImport(*record); err != nil {
			return nil, err
		}
	}
	im.result.Add(w.counts)
	im.result.Discarded = w.discarded
	im.result.Touched, err = w.finish()
	im.result.ClosedMonths = withoutOtherAccounts(tx.History, im.result.ClosedMonths)
	return im.result, err
}

// number gives each file the next number, and an origin of its own.
func (im importer) number(files []string, author string) error {
	number, err := im.Store.LastImport()
	if err != nil {
		return err
	}
	for _, file := range files {
		if im.byFile[file] != nil {
			continue
		}
		number++
		origin, err := im.Store.Origin(false, fmt.Sprintf("import %d", number))
		if err != nil {
			return err
		}
		im.originNames[origin] = fmt.Sprintf("import %d (%.200s, from %.200s)", number, file, author)
		from := meter.Provenance{Origin: origin, Recorded: im.Now}
		im.byFile[file] = &meter.Import{Number: number, From: from, File: file, Author: author}
		im.result.Imports = append(im.result.Imports, im.byFile[file])
	}
	return nil
}

func (im importer) putScanFile(file meter.ScanFile) error {
	record := im.byFile[file.From]
	for _, scan := range file.Scans {
		if _, err := im.History.FindAccount(string(scan.Account)); err != nil {
			return err
		}
		record.AddScan(scan.Account, scan.At)
	}
	im.result.Repeated += file.Repeated
	return im.putScans(file.Scans, record.From)
}

func (im importer) putDelivery(delivery meter.Delivery) error {
	pool, err := im.History.FindPool(string(delivery.Pool))
	if err != nil {
		return err
	}
	if err := checkOwnTime(im.Tx, pool, delivery.Block.Times()); err != nil {
		return err
	}
	record := im.byFile[delivery.From]
	record.AddBlock(pool.StoredAs, delivery.Block)
	delivery.Block.Stamp(record.From)
	im.result.Note(pool, delivery)
	if err := im.Store.NoteSteps(pool.StoredAs, delivery.Block); err != nil {
		return err
	}
	return im.putBlocks(pool, []meter.Block{delivery.Block}, record.From, meter.Correcting)
}
