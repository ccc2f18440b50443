package ingest

import (
	"context"
	"maps"
	"slices"
	"sync/atomic"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger"
	"poolmeter/internal/store"
	"poolmeter/meter"
)

// poolsPerPacking is about as many as one short write can pack an hour of.
const poolsPerPacking = 400

// PackFinishedHours stores each hour that the sources have finished with in one piece. It changes no fact.
func PackFinishedHours(ctx context.Context, l *ledger.Ledger) error {
	for {
		packed, err := packAnHourOfEachPool(ctx, l)
		if err != nil || packed == 0 {
			return err
		}
	}
}

func packAnHourOfEachPool(ctx context.Context, l *ledger.Ledger) (int64, error) {
	hours, err := ledger.Read(ctx, l, oldestFinishedHours)
	if err != nil {
		return 0, err
	}
	var packed atomic.Int64
	packPart := func(part []catalog.Key) error {
		for pools := range slices.Chunk(store.InOrderOfLocks(part), poolsPerPacking) {
			count, err := packHours(ctx, l, pools, hours)
			if err != nil {
				return err
			}
			packed.Add(int64(count))
			l.Store().GiveWay()
		}
		return nil
	}
	pools := slices.Sorted(maps.Keys(hours))
	if l.Store().HasOneWriter() {
		err = packPart(pools) // Side by side, parts would only lengthen the line in which other writes wait.
	} else {
		err = ledger.InParts(pools, 1, packPart)
	}
	return packed.Load(), err
}

func oldestFinishedHours(tx *ledger.Tx) (map[catalog.Key]civil.Span, error) {
	feeds, err := tx.Store.Feeds()
	if err != nil {
		return nil, err
	}
	return tx.Store.OldestOpenHours(meter.FinishedUntil(feeds, tx.Now).Floor(civil.Hour))
}

func packHours(
	ctx context.Context, l *ledger.Ledger, pools []catalog.Key, hours map[catalog.Key]civil.Span,
) (packed int, err error) {
	needs := make([]store.Need, len(pools))
	for i, pool := range pools {
		needs[i] = store.Need{Pool: pool, Span: hours[pool]}
	}
	err = l.UpdatePart(ctx, lockingPools(pools...), func(tx *ledger.Tx) error {
		packed, err = tx.Store.PackChunks(needs)
		return err
	})
	return packed, err
}
