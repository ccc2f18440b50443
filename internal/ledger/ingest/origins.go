package ingest

import (
	"context"
	"math"

	"poolmeter/internal/ledger"
	"poolmeter/internal/store"
	"poolmeter/meter"
)

// newOrigins returns IDs for the origins of some files, or of a retraction.
func newOrigins(tx *ledger.Tx, count int) (origins []meter.OriginID, err error) {
	origins = make([]meter.OriginID, count)
	for i := range origins {
		origins[i], err = tx.Store.NewOriginID()
		if err != nil {
			return nil, err
		}
	}
	return origins, nil
}

// reserveOrigins is newOrigins for work on a snapshot, which needs them before it can store anything.
func reserveOrigins(ctx context.Context, l *ledger.Ledger, count int) (origins []meter.OriginID, err error) {
	noLocks := func(*ledger.Tx) []store.Subject { return nil }
	err = l.UpdatePart(ctx, noLocks, func(tx *ledger.Tx) error {
		origins, err = newOrigins(tx, count)
		return err
	})
	return origins, err
}

// trialOrigins is newOrigins for a dry run. It counts down from the highest ID, which no ledger reaches.
func trialOrigins(count int) []meter.OriginID {
	origins := make([]meter.OriginID, count)
	for i := range origins {
		origins[i] = math.MaxInt32 - meter.OriginID(i)
	}
	return origins
}
