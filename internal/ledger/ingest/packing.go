package ingest

import (
	"context"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger"
	"poolmeter/meter"
)

// PackFinishedHours stores each hour that the sources have finished with in one piece. It changes no fact.
func PackFinishedHours(ctx context.Context, l *ledger.Ledger) error {
	for {
		packed, err := packAnHourOfEachPool(ctx, l)
		if err != nil || packed == 0 {
			return err
		}
	}
}

func packAnHourOfEachPool(ctx context.Context, l *ledger.Ledger) (packed int, err error) {
	var lastPool catalog.Key
	packNext := func(tx *ledger.Tx) error {
		feeds, err := tx.Store.Feeds()
		if err != nil {
			return err
		}
		var count int
		lastPool, count, err = tx.Store.PackChunks(meter.FinishedUntil(feeds, tx.Now).Floor(civil.Hour), lastPool)
		packed += count
		return err
	}
	for {
		if err := l.Update(ctx, packNext); err != nil || lastPool == "" {
			return packed, err
		}
		l.Store().GiveWay()
	}
}
