package control

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger"
	"poolmeter/internal/ledger/ingest"
	"poolmeter/internal/ledger/status"
	"poolmeter/internal/refusal"
	"poolmeter/internal/store"
	"poolmeter/meter"
	"poolmeter/scheduler"
)

// DrivenPool is a pool that exists now and names a driver.
type DrivenPool struct {
	store.Driven
	Desired  *scheduler.Desired
	ActualCU catalog.MilliCU
}

// DrivenPools returns the pools whose driver's name is wanted.
func DrivenPools(ctx context.Context, l *ledger.Ledger, wanted func(driver catalog.Key) bool) ([]DrivenPool, error) {
	return ledger.Read(ctx, l, func(tx *ledger.Tx) ([]DrivenPool, error) {
		var named []*catalog.Timeline
		for _, pool := range tx.History.Pools() {
			if pool.Driver.Key != "" && wanted(pool.Driver.Key) {
				named = append(named, pool)
			}
		}
		if len(named) == 0 {
			return nil, nil
		}
		current, err := status.OfPools(tx, named)
		if err != nil {
			return nil, err
		}
		stored, err := tx.Store.Driven()
		if err != nil {
			return nil, err
		}
		var pools []DrivenPool
		for _, state := range current.Pools {
			plan := tx.Plan(tx.History.Pool(state.Pool.Key))
			pool := DrivenPool{Driven: stored[state.Pool.Key], Desired: state.Desired(plan, tx.Now), ActualCU: state.Actual}
			pool.State.Pool = plan.Name.Text
			pool.State.Driver = plan.Driver.Text
			pools = append(pools, pool)
		}
		return pools, nil
	})
}

// SaveDriven stores a pool's state, and a resize if there is one.
func SaveDriven(ctx context.Context, l *ledger.Ledger, pool *DrivenPool, resize *scheduler.Resize) error {
	key := pool.Desired.Pool.Key
	err := l.Update(ctx, func(tx *ledger.Tx) error {
		timeline := tx.History.Pool(key)
		if timeline == nil || timeline.Driver.Key != catalog.NameOf(pool.State.Driver).Key {
			return errors.New("the pool's driver was changed meanwhile")
		}
		if timeline.Name.Key != key {
			return errors.New("the pool was renamed meanwhile")
		}
		stored, err := tx.Store.PutDriven(key, pool.Driven)
		switch {
		case err != nil:
			return err
		case !stored:
			return errors.New("the driver was resumed meanwhile")
		case resize == nil:
			return nil
		}
		return tx.Store.PutResize(key, *resize)
	})
	if err == nil {
		pool.Version++
	}
	return err
}

// ResumeDriver lets a paused driver write the plan over what was changed from outside. It returns what that was.
func ResumeDriver(ctx context.Context, l *ledger.Ledger, pool string) (string, error) {
	return ledger.Write(ctx, l, func(tx *ledger.Tx) (string, error) {
		plan, err := tx.FindPlan(pool)
		if err != nil {
			return "", err
		}
		states, err := tx.Store.Driven()
		if err != nil {
			return "", err
		}
		driven := states[plan.Name.Key]
		cause := driven.State.Paused
		if cause == "" {
			return "", refusal.Invalid.Errorf("pool %s has no paused driver", catalog.Quote(plan.Name.Text))
		}
		driven.State.Resume()
		_, err = tx.Store.PutDriven(plan.Name.Key, driven)
		return cause, err
	})
}

// maxSizeAgeSeconds bounds how far back one observation of a pool's size yields readings.
const maxSizeAgeSeconds = 35 * civil.Day

// RecordSize stores what a driver read of a pool's capacity, and notes that in the pool's state.
func RecordSize(
	ctx context.Context, l *ledger.Ledger, pool *DrivenPool, size scheduler.Size, sources []*meter.Source,
) error {
	state := pool.State
	err := l.Update(ctx, func(tx *ledger.Tx) error {
		timeline := tx.History.Pool(pool.Desired.Pool.Key)
		if timeline == nil || len(timeline.Life) == 0 {
			return nil
		}
		if fault := meter.CheckReading(timeline, tx.Now, size.CU); fault != nil {
			fault.FromDriver = true
			return ingest.RecordFaults(tx, catalog.NameOf(state.Driver), *fault)
		}
		earliest := max(tx.Now-maxSizeAgeSeconds, timeline.Life[0].From)
		return ingest.StoreDriverReadings(tx, ingest.DriverReadings{
			Driver: catalog.NameOf(state.Driver).Key,
			Pool:   timeline,
			CU:     size.CU,
			Times:  state.Readings(size, earliest, tx.Now),
		}, sources)
	})
	if err == nil {
		pool.State = state
	}
	return err
}

// Resizes returns what a pool's driver did in span or, if there is nothing and no driver, how its planned size changed.
func Resizes(ctx context.Context, l *ledger.Ledger, pool string, span civil.Span) ([]scheduler.Resize, error) {
	return ledger.Read(ctx, l, func(tx *ledger.Tx) ([]scheduler.Resize, error) {
		plan, err := tx.FindPlan(pool)
		if err != nil {
			return nil, err
		}
		var resizes []scheduler.Resize
		for _, name := range plan.Names {
			found, err := tx.Store.Resizes(name.Key, span)
			if err != nil {
				return nil, err
			}
			isForeign := func(resize scheduler.Resize) bool { return !tx.History.ShowsAt(plan.Timeline, resize.At) }
			resizes = append(resizes, slices.DeleteFunc(found, isForeign)...)
		}
		slices.SortStableFunc(resizes, func(a, b scheduler.Resize) int { return cmp.Compare(a.At, b.At) })
		if len(resizes) == 0 && plan.Driver.Key == "" {
			resizes = plan.PlannedResizes(span.Clip(civil.Until(tx.Now + 1)))
		}
		return resizes, nil
	})
}
