package ledger

import (
	"context"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/meter"
	"poolmeter/rating"
	"poolmeter/scheduler"
)

// Invoices returns a month's invoice for one account or, if account is empty, for all that have anything on theirs.
func (l *Ledger) Invoices(ctx context.Context, month civil.Month, account string) ([]*rating.Invoice, error) {
	return read(ctx, l, func(s *session) ([]*rating.Invoice, error) {
		return drafts(s.history, month, account, s.now, s.tallies)
	})
}

func drafts(history *catalog.History, month civil.Month, account string, now civil.Instant, rated rating.Tallies) ([]*rating.Invoice, error) {
	accounts := history.Accounts()
	if account != "" {
		key, err := history.FindAccount(account)
		if err != nil {
			return nil, err
		}
		accounts = []catalog.Key{key}
	}
	var invoices []*rating.Invoice
	for _, key := range accounts {
		invoice, err := rating.Draft(history, key, month, now, rated)
		if err != nil {
			return nil, err
		}
		if account != "" || !invoice.Empty() {
			invoices = append(invoices, invoice)
		}
	}
	return invoices, nil
}

// Bill is Invoices with no database, from a history and the facts of some files.
func Bill(history *catalog.History, deliveries meter.Deliveries, month civil.Month, account string, now civil.Instant) ([]*rating.Invoice, error) {
	// In any zone, no fact further from the month than this can reach it through its hold and a run.
	near := civil.UTC.Month(month)
	near.From, near.To = near.From-5*civil.Day, near.To+3*civil.Day

	// Pools arrive one after another, so only one pool's facts are in memory at a time.
	rated := map[catalog.Key][]rating.Tally{}
	var current catalog.Key
	var blocks []meter.Block
	rate := func(key catalog.Key) (err error) {
		if pool := history.Pool(key); pool != nil && rated[key] == nil {
			rated[key], err = rating.Afresh(scheduler.Plan{Timeline: pool}, rating.FromBlocks(blocks), pool.Tenure(now).Zone.Month(month), now)
		}
		blocks = nil
		return err
	}
	err := deliveries.Blocks(func(d meter.Delivery) error {
		if d.Pool != current {
			if err := rate(current); err != nil {
				return err
			}
			current = d.Pool
		}
		if last := len(blocks) - 1; last >= 0 && blocks[last].Hour == d.Block.Hour {
			blocks[last] = meter.Merge(blocks[last], d.Block, nil).Block
		} else if near.Contains(d.Block.Hour) {
			blocks = append(blocks, d.Block)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if err := rate(current); err != nil {
		return nil, err
	}
	return drafts(history, month, account, now, func(pool *catalog.Timeline, _ civil.Span) ([]rating.Tally, error) {
		err := rate(pool.Name.Key)
		return rated[pool.Name.Key], err
	})
}
