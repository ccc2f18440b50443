// Package dli drives Huawei Cloud DLI.
// DLI runs the policies itself, so the driver only keeps them as the plan has them for the next 24 hours.
package dli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/cloud/dliapi"
	"poolmeter/scheduler"
)

// Config is a driver's "dli" section.
type Config = dliapi.Config

// Driver implements scheduler.Driver and scheduler.Inspector.
type Driver struct{ client *dliapi.Client }

// New checks the configuration. Relative paths in it are read from dir.
func New(c Config, dir string) (*Driver, error) {
	client, err := dliapi.New(c, dir)
	if err != nil {
		return nil, err
	}
	return &Driver{client}, nil
}

// ActsOnTheHour implements scheduler.Hourly.
func (*Driver) ActsOnTheHour() {}

// Target is the pool as it will stand at the next full hour, which is when DLI applies a change.
func (*Driver) Target(desired *scheduler.Desired) (scheduler.Settings, error) {
	pool := desired.Upcoming
	if pool.Sizing != catalog.ByQueues {
		return nil, errors.New("a dli driver serves only pools with sizing: queues")
	}
	return layoutInCatalog(pool).settings(pool), nil
}

func (d *Driver) read(ctx context.Context, desired *scheduler.Desired) (dliapi.Pool, layout, error) {
	pool, err := d.client.Pool(ctx, desired.PoolNames()...)
	if err != nil {
		return pool, layout{}, err
	}
	queues, err := d.client.Queues(ctx, pool)
	return pool, layoutAtDLI(pool, queues, desired.QueueAliases), err
}

// Observe reads the range, the policies and the size.
func (d *Driver) Observe(ctx context.Context, desired *scheduler.Desired) (scheduler.Observed, error) {
	pool, have, err := d.read(ctx, desired)
	if err != nil {
		return scheduler.Observed{}, err
	}
	size, err := d.readSize(ctx, pool)
	if err != nil {
		return scheduler.Observed{}, err
	}
	observed := scheduler.Observed{Settings: have.settings(desired.Upcoming), Size: size}
	observed.Unserved = have.missingQueues(desired.Upcoming)
	if pool.Busy() {
		observed.Busy = "the pool is " + string(pool.Status)
	}
	return observed, nil
}

// readSize returns nil if DLI shows none.
func (d *Driver) readSize(ctx context.Context, pool dliapi.Pool) (*scheduler.Size, error) {
	sizes, err := d.client.Sizes(ctx, pool, pool.SeenAt-civil.Day)
	if err != nil {
		return nil, err
	}
	if sizes.LastCU < 0 {
		return nil, nil
	}
	if sizes.LastCU > catalog.MaxCU {
		return nil, fmt.Errorf("the pool's size of %d CUs is above the limit of %d", sizes.LastCU, catalog.MaxCU)
	}
	size := &scheduler.Size{CU: sizes.LastCU.Milli(), Since: civil.Never}
	if last := len(sizes.Resizes) - 1; last >= 0 && sizes.Resizes[last].ToCU == sizes.LastCU {
		size.Since = sizes.Resizes[last].At
	}
	return size, nil
}

// Write stops without an error when the pool starts to scale.
// The read-back then shows it busy, and a later pass goes on.
func (d *Driver) Write(ctx context.Context, intent scheduler.Intent) error {
	pool, have, err := d.read(ctx, intent.Desired)
	if err != nil {
		return err
	}
	if !maps.Equal(have.settings(intent.Upcoming), intent.Observed) {
		return errors.New("the pool's settings changed after they were read, so nothing was written")
	}
	steps, err := planSteps(have, layoutInCatalog(intent.Upcoming), pool)
	if err != nil {
		return fmt.Errorf("nothing was written: %w", err)
	}
	for _, s := range steps {
		if pool.Busy() {
			return nil
		}
		writeErr := d.writeStep(ctx, pool, s, intent.Desired)
		pool, err = d.client.Pool(ctx, pool.Name)
		if err != nil {
			return errors.Join(writeErr, err)
		}
		// If the pool began to scale just before the step, its refusal is no failure.
		if writeErr != nil && !pool.Busy() {
			return writeErr
		}
	}
	return nil
}

func (d *Driver) writeStep(ctx context.Context, pool dliapi.Pool, s step, desired *scheduler.Desired) error {
	if s.queue.Key == "" {
		return d.client.SetRange(ctx, pool, s.bounds)
	}
	listed := desired.Upcoming.Queue(desired.QueueAliases.Current(s.queue).Key)
	return d.client.SetDay(ctx, pool, s.queue, s.day, dliapi.Policy{Policy: listed.Default})
}

// Cautions names what DLI would refuse, and the queues that only DLI has.
func (d *Driver) Cautions(ctx context.Context, desired *scheduler.Desired) ([]string, error) {
	pool, have, err := d.read(ctx, desired)
	if err != nil {
		return nil, err
	}
	want := layoutInCatalog(desired.Upcoming)
	var cautions []string
	for _, key := range slices.Sorted(maps.Keys(have.queues)) {
		if _, listed := want.queues[key]; !listed {
			const caution = "queue %s is not in the catalog: it stays as it is, and still adds to the pool's size"
			cautions = append(cautions, fmt.Sprintf(caution, catalog.Quote(have.queues[key].name.Text)))
		}
	}
	if _, err := planSteps(have, want, pool); err != nil {
		cautions = append(cautions, "nothing can be written: "+err.Error())
	}
	return cautions, nil
}
