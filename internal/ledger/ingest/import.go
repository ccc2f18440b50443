package ingest

import (
	"context"
	"maps"
	"slices"

	"poolmeter/catalog"
	"poolmeter/internal/ledger"
	"poolmeter/internal/ledger/billing"
	"poolmeter/internal/store"
	"poolmeter/meter"
	"poolmeter/rating/impact"
)

// An import up to this size takes some milliseconds, and is stored in one transaction.
const (
	maxSmallImportBlocks = 200
	maxSmallImportValues = 50_000
)

// ImportRequest is some files or a push, and who sent them.
type ImportRequest struct {
	Files  meter.Deliveries
	Author string
	DryRun bool
}

// Import stores the facts of files or a push, all or none. A later one corrects an earlier one.
// A dry run stores nothing, and only it has a preview.
func Import(ctx context.Context, l *ledger.Ledger, request ImportRequest) (*meter.Imported, *impact.Preview, error) {
	run := &importRun{ImportRequest: request}
	for _, file := range request.Files.Files() {
		if !slices.Contains(run.fileNames, file) {
			run.fileNames = append(run.fileNames, file)
		}
	}
	var preview *impact.Preview
	var err error
	switch {
	case request.DryRun:
		preview, err = billing.Preview(ctx, l, run.try)
	case run.isSmall():
		err = l.UpdateAtOnce(ctx, run.locks(), run.prepareSmall)
	default:
		err = run.storeLarge(ctx, l)
	}
	if err != nil {
		return nil, nil, err
	}
	return run.result, preview, nil
}

// importRun is a request through all its tries.
type importRun struct {
	ImportRequest
	stagedWrite
	// fileNames has each name once, in the order of their origins.
	fileNames []string
	// contested is nil unless the import is prepared on a snapshot, to be published.
	contested contestedHours
	// stagedBatches has the jobs that were stored before the first try.
	stagedBatches map[batchID]bool
	// importer and result are those of the last try.
	importer *importer
	result   *meter.Imported
}

func (run *importRun) isSmall() bool {
	size := run.Files.Size()
	hasFewValues := size.Blocks <= maxSmallImportBlocks && size.Values <= maxSmallImportValues
	return hasFewValues && !run.hasManyJobs() && !run.hasManyScans()
}

// locks takes the whole ledger for scans that come with pools' facts, which would otherwise lock accounts out of order.
func (run *importRun) locks() ledger.Locks {
	pools := run.Files.Size().Pools
	for _, file := range run.Files.Jobs() {
		pools = append(pools, file.Pool)
	}
	accounts := map[store.Subject]bool{}
	for _, file := range run.Files.Scans() {
		for _, account := range file.Accounts() {
			accounts[store.AccountSubject(account)] = true
		}
	}
	if len(pools) > 0 && len(accounts) > 0 {
		return nil
	}
	return func(tx *ledger.Tx) []store.Subject {
		return slices.AppendSeq(store.PoolSubjects(poolsNamed(tx, pools)...), maps.Keys(accounts))
	}
}

// poolsNamed leaves out the names that the catalog does not have.
func poolsNamed(tx *ledger.Tx, keys []catalog.Key) []*catalog.Timeline {
	var pools []*catalog.Timeline
	for _, key := range keys {
		if pool := tx.History.Pool(key); pool != nil {
			pools = append(pools, pool)
		}
	}
	return pools
}

func (run *importRun) prepareSmall(tx *ledger.Tx) (_ ledger.Publish, err error) {
	run.origins, err = newOrigins(tx, len(run.fileNames))
	if err != nil {
		return nil, err
	}
	return run.prepare(tx)
}

func (run *importRun) storeLarge(ctx context.Context, l *ledger.Ledger) error {
	if err := run.startStaging(ctx, l, len(run.fileNames)); err != nil {
		return err
	}
	defer run.endStaging(ctx, l)
	run.contested = contestedHours{}
	if run.hasManyJobs() {
		if err := run.stageJobs(ctx, l); err != nil {
			return err
		}
	}
	stage := func() error {
		if err := run.stageDraft(ctx, l); err != nil || !run.hasManyScans() {
			return err
		}
		return run.importer.stageScans(ctx, l)
	}
	return l.UpdateStaged(ctx, run.locks(), run.prepare, stage)
}

func (run *importRun) prepare(tx *ledger.Tx) (ledger.Publish, error) {
	im, err := run.begin(tx)
	if err != nil {
		return nil, err
	}
	if tx.Store.IsDrafting() {
		if err := im.mergeJobsAhead(run.stagedBatches); err != nil {
			return nil, err
		}
	}
	run.importer = im
	run.takeDraft(tx)
	return func(tx *ledger.Tx, meanwhile store.Changes) error {
		if im.hours.clashWith(meanwhile) {
			return ledger.ErrOutdated
		}
		im.meanwhile = meanwhile
		if err := im.findScansWrittenMeanwhile(tx.Store); err != nil {
			return err
		}
		if err := im.publish(tx, run.draft); err != nil {
			return err
		}
		if err := im.putHeldBack(); err != nil {
			return err
		}
		// The files have passed their checks, so a number is seldom wasted.
		numbers, err := tx.Store.NewImportNumbers(len(run.fileNames))
		if err != nil {
			return err
		}
		return im.complete(numbers)
	}, nil
}

// try makes the import in a transaction that will not be stored.
func (run *importRun) try(tx *ledger.Tx) (meter.Touched, error) {
	run.origins = trialOrigins(len(run.fileNames))
	im, err := run.begin(tx)
	if err != nil {
		return meter.Touched{}, err
	}
	last, err := tx.Store.LastImport()
	if err != nil {
		return meter.Touched{}, err
	}
	numbers := make([]int64, len(run.fileNames))
	for i := range numbers {
		numbers[i] = last + 1 + int64(i)
	}
	err = im.complete(numbers)
	return im.result.Touched, err
}
