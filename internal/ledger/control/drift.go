package control

import (
	"cmp"
	"context"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/fleet"
	"poolmeter/internal/ledger"
	"poolmeter/meter"
	"poolmeter/scheduler"
)

// goneAtVendor is the drift of a pool that its vendor no longer has.
const goneAtVendor = "the vendor does not have it, but it is still billed"

// RecordDrift compares the pools that a source found with the catalog, and returns the differences that are new.
// expected says which pools the source should have found, besides those that it already failed to.
func RecordDrift(
	ctx context.Context, l *ledger.Ledger, source *meter.Source, found []catalog.Discovered, expected map[catalog.Key]bool,
) ([]fleet.Drift, error) {
	return ledger.Write(ctx, l, func(tx *ledger.Tx) ([]fleet.Drift, error) {
		known, err := tx.Store.Drift()
		if err != nil {
			return nil, err
		}
		isExpected := func(name catalog.Name) bool { return expected[name.Key] }
		var all []fleet.Drift
		for _, pool := range tx.History.Pools() {
			if pool.At(tx.Now) == nil || !source.CoversPool(pool) {
				continue
			}
			drift := func(difference string) fleet.Drift {
				return fleet.Drift{Source: source.Name.Text, Pool: pool.Name.Text, Difference: difference}
			}
			at := slices.IndexFunc(found, func(d catalog.Discovered) bool { return pool.KnownAs(d.Name.Key) })
			if at >= 0 {
				for _, difference := range differences(found[at].WithCurrentNames(pool), tx.Plan(pool), tx.Now) {
					all = append(all, drift(difference))
				}
			} else if slices.ContainsFunc(pool.Names, isExpected) || slices.Contains(known, drift(goneAtVendor)) {
				all = append(all, drift(goneAtVendor))
			}
		}
		fresh := slices.DeleteFunc(slices.Clone(all), func(d fleet.Drift) bool { return slices.Contains(known, d) })
		return fresh, tx.Store.SetDrift(source.Name.Text, all)
	})
}

// differences allows the vendor to have the pool as it stands, or already as it will at its next full hour.
// Where policies differ from day to day, it may also have those that were due an hour ago.
func differences(atVendor catalog.Discovered, plan scheduler.Plan, now civil.Instant) []string {
	drift := func(phase catalog.Phase, asOf civil.Instant) []string {
		phase.Pool = plan.AsDaily(phase.Pool, asOf)
		return atVendor.Drift(&phase)
	}
	phase := plan.At(now)
	if len(drift(*phase, now)) == 0 || len(drift(*phase, now-civil.Hour)) == 0 {
		return nil
	}
	upcoming := plan.At(phase.Pool.Zone.FullHour(now + 1))
	return drift(*cmp.Or(upcoming, phase), now)
}
