// Package watch is where the leader learns that a condition has started or ended, and records that.
package watch

import (
	"context"

	"poolmeter/catalog/civil"
	"poolmeter/internal/fleet"
	"poolmeter/internal/ledger"
	"poolmeter/internal/ledger/outbox"
	"poolmeter/internal/ledger/ratecache"
	"poolmeter/internal/ledger/status"
	"poolmeter/internal/store"
	"poolmeter/meter"
)

// reviewIntervalSeconds is how often the costs are reviewed if nothing calls for it sooner.
const reviewIntervalSeconds = 10 * civil.Minute

// Watcher keeps the stored conditions up to date. It must be their only writer, so its ledger is under the lease.
type Watcher struct {
	Ledger  *ledger.Ledger
	Sources []*meter.Source
	// Checkpoints only save work, and may be nil.
	Checkpoints *ratecache.Checkpoints

	lastReviewed reviewOccasion
	// unstoredReview waits for StoreFigures.
	unstoredReview *fleet.Review
	lastUsers      hourlyUsers
}

// reviewOccasion changes whenever a review is due.
type reviewOccasion struct {
	interval    civil.Instant
	catalog     store.CatalogVersion
	lastInvoice int64
	holdupCount int
}

// Check assesses the fleet, and records what has changed. Each start and each end is returned by one call only,
// whichever daemon leads and however often it restarts.
func (w *Watcher) Check(ctx context.Context) (*fleet.Status, fleet.Changes, error) {
	evidence, err := ledger.Read(ctx, w.Ledger, w.gather)
	if err != nil {
		return nil, fleet.Changes{}, err
	}
	w.unstoredReview = evidence.Review
	records := fleet.Assess(evidence)
	evidence.Conditions = fleet.Standing(records)
	changes := fleet.ChangesBetween(evidence.Records, records)
	if changes.Empty() {
		return evidence.Status, changes, nil
	}
	if err := w.Ledger.Update(ctx, func(tx *ledger.Tx) error { return w.record(tx, changes) }); err != nil {
		return nil, fleet.Changes{}, err
	}
	return evidence.Status, changes, nil
}

// record is the one transaction in which conditions start and end. What must follow exactly once belongs in it.
func (w *Watcher) record(tx *ledger.Tx, changes fleet.Changes) error {
	if err := tx.Store.ChangeConditions(changes); err != nil {
		return err
	}
	return outbox.AddConditions(tx, changes)
}

func (w *Watcher) gather(tx *ledger.Tx) (*fleet.Evidence, error) {
	if err := w.Checkpoints.Lend(tx); err != nil {
		return nil, err
	}
	evidence, err := status.Evidence(tx)
	if err != nil {
		return nil, err
	}
	evidence.Watched = true
	lastInvoice, _, err := tx.Store.LastInvoice()
	if err != nil {
		return nil, err
	}
	occasion := reviewOccasion{
		interval:    tx.Now.Floor(reviewIntervalSeconds),
		catalog:     tx.Version,
		lastInvoice: lastInvoice,
		holdupCount: len(evidence.Holdups),
	}
	if occasion == w.lastReviewed {
		return evidence, nil
	}
	// A review that fails waits for the next occasion, so that it does not keep the other conditions from being seen.
	w.lastReviewed = occasion
	evidence.Review, err = status.Review(tx, evidence.Holdups)
	if err != nil {
		return nil, err
	}
	evidence.Review.Sources = w.Sources
	return evidence, nil
}
