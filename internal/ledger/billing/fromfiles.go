package billing

import (
	"cmp"
	"maps"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/meter"
	"poolmeter/rating"
	"poolmeter/rating/invoice"
	"poolmeter/rating/pricing"
	"poolmeter/scheduler"
)

// FromFiles is Invoices with no database, from a history and the facts of some files.
func FromFiles(
	history *catalog.History, files meter.Deliveries, q InvoiceQuery, now civil.Instant,
) ([]*invoice.Invoice, error) {
	accounts, err := accountsNamed(history, q.Account)
	if err != nil {
		return nil, err
	}
	needed := civil.UTC.Month(q.Month)
	for _, account := range accounts {
		needed.From = min(needed.From, pricing.NewMonth(history, account, q.Month, now).ReadsFrom())
	}
	blocks, err := blocksNear(files, needed)
	if err != nil {
		return nil, err
	}
	jobs := jobsOf(files)
	inputs := func(pool *catalog.Timeline) (scheduler.Plan, rating.Facts) {
		return scheduler.Plan{Timeline: pool}, rating.FromBlocks(blocks[pool.Name.Key]).WithJobs(jobs[pool.Name.Key])
	}
	source := pricing.SourceFromFacts(inputs, scansOf(files), now)
	var invoices []*invoice.Invoice
	for _, account := range accounts {
		month := pricing.NewMonth(history, account, q.Month, now)
		draft, err := q.draft(month, source, inputs, now)
		if err == nil && q.wantsLabels() {
			draft.Detail.Labels, err = labelSharesFromFiles(month, source, jobs, now)
		}
		if err != nil {
			return nil, err
		}
		if q.wants(draft) {
			invoices = append(invoices, draft)
		}
	}
	return invoices, nil
}

// blocksNear returns each pool's facts that can matter to some months.
func blocksNear(files meter.Deliveries, months civil.Span) (map[catalog.Key][]meter.Block, error) {
	// In any zone, no fact further from a month than this can affect it through its hold and a run.
	near := months
	near.From -= 5 * civil.Day
	near.To += 3 * civil.Day
	byPool := map[catalog.Key][]meter.Block{}
	err := files.Blocks(func(delivery meter.Delivery) error {
		blocks := byPool[delivery.Pool]
		last := len(blocks) - 1
		if last >= 0 && blocks[last].Hour == delivery.Block.Hour {
			blocks[last] = meter.Merging{}.Merge(blocks[last], delivery.Block).Block
		} else if near.Contains(delivery.Block.Hour) {
			byPool[delivery.Pool] = append(blocks, delivery.Block)
		}
		return nil
	})
	return byPool, err
}

// jobsOf returns each pool's jobs as they would stand had the files been imported in order.
func jobsOf(files meter.Deliveries) map[catalog.Key]meter.JobLog {
	byPool := map[catalog.Key]meter.JobLog{}
	for i, file := range files.Jobs() {
		log := byPool[file.Pool]
		log.Covered = log.Covered.With(file.Covered)
		log.Jobs = slices.Grow(log.Jobs, len(file.Jobs))
		for _, job := range file.Jobs {
			job.Import = int32(i)
			log.Jobs = append(log.Jobs, job)
		}
		byPool[file.Pool] = log
	}
	for pool, log := range byPool {
		log.Jobs = meter.StandingJobs(log.Jobs)
		byPool[pool] = log
	}
	return byPool
}

// scansOf serves each job as the last file that has it says.
func scansOf(files meter.Deliveries) rating.Scans {
	return func(account catalog.Key, span civil.Span, visit func(meter.Scan) error) error {
		byJob := map[string]*meter.Scan{}
		for _, file := range files.Scans() {
			for i, scan := range file.Scans {
				if scan.Account == account {
					byJob[scan.JobID] = &file.Scans[i]
				}
			}
		}
		byTime := func(a, b *meter.Scan) int { return cmp.Compare(a.At, b.At) }
		for _, scan := range slices.SortedFunc(maps.Values(byJob), byTime) {
			if !span.Contains(scan.At) {
				continue
			}
			if err := visit(*scan); err != nil {
				return err
			}
		}
		return nil
	}
}
