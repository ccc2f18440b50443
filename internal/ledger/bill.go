package ledger

import (
	"cmp"
	"maps"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/meter"
	"poolmeter/rating"
	"poolmeter/scheduler"
)

// Bill is Invoices with no database, from a history and the facts of some files.
func Bill(history *catalog.History, deliveries meter.Deliveries, q InvoiceQuery, now civil.Instant) ([]*rating.Invoice, error) {
	accounts, err := accountsOf(history, q.Account)
	if err != nil {
		return nil, err
	}
	blocks, err := blocksNear(deliveries, q.Month)
	if err != nil {
		return nil, err
	}
	return q.collect(accounts, func(key catalog.Key) (inv *rating.Invoice, err error) {
		inputs := func(pool *catalog.Timeline) (scheduler.Plan, rating.Facts) {
			return scheduler.Plan{Timeline: pool}, rating.FromBlocks(blocks[pool.Name.Key])
		}
		if q.Detailed {
			inv, err = rating.Itemize(history, key, q.Month, now, inputs)
		} else {
			inv, err = rating.Draft(history, key, q.Month, now, func(pool *catalog.Timeline, span civil.Span) ([]rating.Tally, error) {
				plan, facts := inputs(pool)
				return rating.Afresh(plan, facts, span, now)
			})
		}
		if err != nil {
			return nil, err
		}
		return inv, inv.AddScans(history, scansOf(deliveries, key))
	})
}

func blocksNear(deliveries meter.Deliveries, month civil.Month) (map[catalog.Key][]meter.Block, error) {
	// In any zone, no fact further from the month than this can reach it through its hold and a run.
	near := civil.UTC.Month(month)
	near.From, near.To = near.From-5*civil.Day, near.To+3*civil.Day
	byPool := map[catalog.Key][]meter.Block{}
	return byPool, deliveries.Blocks(func(d meter.Delivery) error {
		blocks := byPool[d.Pool]
		if last := len(blocks) - 1; last >= 0 && blocks[last].Hour == d.Block.Hour {
			blocks[last] = meter.Merge(blocks[last], d.Block, nil).Block
		} else if near.Contains(d.Block.Hour) {
			byPool[d.Pool] = append(blocks, d.Block)
		}
		return nil
	})
}

func scansOf(deliveries meter.Deliveries, account catalog.Key) rating.Scans {
	return func(span civil.Span, visit func(meter.Scan) error) error {
		byJob := map[string]*meter.Scan{}
		for _, file := range deliveries.Scans() {
			for i, scan := range file.Scans {
				if scan.Account == account {
					byJob[scan.JobID] = &file.Scans[i]
				}
			}
		}
		for _, scan := range slices.SortedFunc(maps.Values(byJob), func(a, b *meter.Scan) int { return cmp.Compare(a.At, b.At) }) {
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
