package ingest

import (
	"maps"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger"
	"poolmeter/internal/store"
	"poolmeter/meter"
)

// RecordFaults notes that a source or a driver is wrong about some pools, for status to show.
func RecordFaults(tx *ledger.Tx, source catalog.Name, faults ...meter.Fault) error {
	if len(faults) == 0 {
		return nil
	}
	recorded, err := tx.Store.SourceFaults()
	if err != nil {
		return err
	}
	for _, fault := range faults {
		fault.Source = source
		fault.Noticed = tx.Now
		if i := slices.IndexFunc(recorded, fault.Continues); i >= 0 {
			fault.Since = min(fault.Since, recorded[i].Since)
		}
		if err := tx.Store.PutSourceFault(fault); err != nil {
			return err
		}
	}
	return nil
}

// labelChecks has those that the pools of a batch need.
type labelChecks map[*catalog.Timeline]*meter.LabelCheck

// add takes nil for a pool that needs none.
func (c labelChecks) add(pool *catalog.Timeline, check *meter.LabelCheck) {
	if check != nil {
		c[pool] = check
	}
}

// checkBatch records what is wrong with a batch that has just been stored, and forgets what is right again.
func checkBatch(tx *ledger.Tx, batch *meter.Batch, checks labelChecks) error {
	if batch.Kind != meter.Used {
		return RecordFaults(tx, batch.Source.Name, slices.Collect(maps.Values(batch.Implausible))...)
	}
	pools := slices.Collect(maps.Keys(checks))
	facts := tx.FactBatch(pools, func(pool *catalog.Timeline) civil.Span { return checks[pool].Minutes() })
	var begun []meter.Fault
	var room meter.Room
	for _, pool := range pools {
		room.Reset()
		stored, err := facts.FactsIn(&room, pool.StoredAs, meter.Reach(pool, checks[pool].Minutes()))
		if store.IsDamage(err) {
			continue // Rating and verify report it.
		}
		if err != nil {
			return err
		}
		before := checks[pool].Known()
		after := checks[pool].Run(stored.Blocks)
		switch after {
		case before:
		case nil:
			if err := tx.Store.DeleteSourceFault(*before); err != nil {
				return err
			}
		default:
			begun = append(begun, *after)
		}
	}
	return RecordFaults(tx, batch.Source.Name, begun...)
}

type faultsByPool map[catalog.Key]*meter.Fault

// lostQueueLabels returns the faults of that kind which a batch can mend. It takes nil for no batch.
func lostQueueLabels(tx *ledger.Tx, batch *meter.Batch) (faultsByPool, error) {
	if batch == nil || batch.Kind != meter.Used {
		return nil, nil
	}
	faults, err := tx.Store.SourceFaults()
	lost := faultsByPool{}
	for _, fault := range faults {
		if fault.Kind == meter.QueueLabelLost && fault.Source.Key == batch.Source.Name.Key {
			lost[fault.Pool.Key] = &fault
		}
	}
	return lost, err
}
