package uploads

import (
	"bytes"
	"context"

	"poolmeter/internal/ledger"
	"poolmeter/internal/ledger/billing"
	"poolmeter/internal/ledger/ingest"
	"poolmeter/meter"
	"poolmeter/meter/usagefile"
	"poolmeter/rating/impact"
	"poolmeter/rating/reconcile"
)

// sampleSize is how many values are shown as they were understood.
const sampleSize = 5

// Trial is how an upload of facts is read, and what importing it would do.
type Trial struct {
	// Heads and UnknownPools are set even if the file is refused.
	Heads        []usagefile.Head
	UnknownPools []usagefile.UnknownPool

	Files    []meter.FileDescription
	Sample   usagefile.Sample
	Imported *meter.Imported
	Preview  *impact.Preview
}

// Try makes a dry run of an upload's import. With an error, it still returns what it has learnt.
func Try(ctx context.Context, l *ledger.Ledger, upload Upload, options usagefile.Options) (Trial, error) {
	var trial Trial
	files, content, err := open(ctx, l, upload, options)
	if err != nil {
		return trial, err
	}
	defer files.Close()
	trial.Files, err = describe(files, upload, content)
	trial.Heads = files.Heads()
	if err != nil {
		trial.UnknownPools = files.UnknownPools()
		return trial, err
	}
	trial.Sample, err = files.Sample(sampleSize)
	if err != nil {
		return trial, err
	}
	request := ingest.ImportRequest{Files: files, Author: upload.Owner, DryRun: true}
	trial.Imported, trial.Preview, err = ingest.Import(ctx, l, request)
	return trial, err
}

func open(
	ctx context.Context, l *ledger.Ledger, upload Upload, options usagefile.Options,
) (files *usagefile.Import, content []byte, err error) {
	history, err := l.Catalog(ctx)
	if err != nil {
		return nil, nil, err
	}
	content, err = contentOf(ctx, l, upload)
	if err != nil {
		return nil, nil, err
	}
	options.MaxBytes = MaxDecompressedBytes
	return usagefile.New(history, l.Now(), options), content, nil
}

func describe(files *usagefile.Import, upload Upload, content []byte) ([]meter.FileDescription, error) {
	if err := files.Read(upload.File, bytes.NewReader(content)); err != nil {
		return nil, err
	}
	return files.Describe()
}

// Comparison is how an uploaded bill is read, and how it differs from our costs.
type Comparison struct {
	// Heads are set even if the file is refused.
	Heads  []usagefile.Head
	Sample []meter.BillRow
	Result *reconcile.Result
}

// Compare reconciles an uploaded bill. With an error, it still returns what it has learnt.
func Compare(
	ctx context.Context, l *ledger.Ledger, upload Upload, options usagefile.Options, request reconcile.Request,
) (Comparison, error) {
	var comparison Comparison
	content, err := contentOf(ctx, l, upload)
	if err != nil {
		return comparison, err
	}
	options.MaxBytes = MaxDecompressedBytes
	comparison.Result, err = billing.Reconcile(ctx, l, request, func(bill *reconcile.Bill) (err error) {
		sampler := &billSampler{BillCollector: bill}
		comparison.Heads, err = usagefile.ReadBillWithHeads(upload.File, bytes.NewReader(content), options, sampler)
		comparison.Sample = sampler.rows
		return err
	})
	return comparison, err
}

// billSampler keeps the first rows that pass through it.
type billSampler struct {
	meter.BillCollector
	rows []meter.BillRow
}

func (s *billSampler) Add(row meter.BillRow) error {
	if len(s.rows) < sampleSize {
		s.rows = append(s.rows, row)
	}
	return s.BillCollector.Add(row)
}
