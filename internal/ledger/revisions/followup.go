package revisions

import (
	"fmt"
	"reflect"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger/ingest"
	"poolmeter/internal/ledger/invalidate"
	"poolmeter/internal/store"
	"poolmeter/rating/invoice"
	"poolmeter/rating/pricing"
)

// followUp brings all that depends on the catalog into line with the revisions that have been stored.
func (p *proposal) followUp() error {
	if err := p.Store.ReportNames(p.after); err != nil {
		return err
	}
	marker := invalidate.In(p.Tx)
	for _, was := range p.History.Pools() {
		if err := p.retire(marker, was); err != nil {
			return err
		}
	}
	if err := p.markChangedPools(marker); err != nil {
		return err
	}
	for _, account := range p.after.Accounts() {
		if err := p.markChangedContract(marker, account); err != nil {
			return err
		}
		changesPrice := func(d draft) bool { return p.changesScanPrice(account, d.At) }
		if !slices.ContainsFunc(p.drafts, changesPrice) {
			continue
		}
		if err := marker.ScanPrices(p.after, account, p.span); err != nil {
			return err
		}
		if err := marker.Explain(invalidate.Change{Account: account, Affected: p.span, Cause: p.cause(p.span)}); err != nil {
			return err
		}
	}
	return nil
}

func (p *proposal) changesScanPrice(account catalog.Key, at civil.Instant) bool {
	return !reflect.DeepEqual(p.History.ScanPrice(account, at), p.after.ScanPrice(account, at))
}

// markChangedContract follows up a change of an account's packages or fees. Rated hours have none of those.
func (p *proposal) markChangedContract(marker *invalidate.Marker, account catalog.Key) error {
	for _, span := range pricing.ChangedByContract(p.History, p.after, account) {
		if err := marker.ClosedMonths(account, span); err != nil {
			return err
		}
		if err := marker.Explain(invalidate.Change{Account: account, Affected: span, Cause: p.cause(span)}); err != nil {
			return err
		}
	}
	return nil
}

// cause is what an adjustment says of the revision, for a time that it changes.
func (p *proposal) cause(changed civil.Span) invoice.Cause {
	origin := fmt.Sprintf("revision %d (by %.200s)", p.Version.LastRevision+1, p.request.Author)
	return invoice.Cause{Facts: invoice.CatalogFacts, Origin: origin, Times: changed}
}

// explain tells the closed months of a pool that the revision changes it from an instant on.
func (p *proposal) explain(marker *invalidate.Marker, pool *catalog.Timeline, from civil.Instant) error {
	changed := civil.Since(from)
	return marker.Explain(invalidate.ChangesOfPool(pool, changed, p.cause(changed))...)
}

// retire deals with what was stored for a pool as it stood before the revision.
func (p *proposal) retire(marker *invalidate.Marker, was *catalog.Timeline) error {
	key := was.Name.Key
	now := p.after.Counterpart(was)
	// It may have been billed in other months, or to another account, than it is now.
	if from := catalog.FirstDifference(was, now); from != civil.Never {
		changed := invalidate.PoolTime{Pool: was, Time: invalidate.SincePlanChange(from)}
		if err := marker.ClosedMonthsOfPool(changed); err != nil {
			return err
		}
		if err := p.explain(marker, was, from); err != nil {
			return err
		}
	}
	nameStays := now != nil && now.Name.Key == key
	if !nameStays {
		if err := p.Store.DeleteRated(key, civil.Always); err != nil {
			return err
		}
	}
	if now != nil && !nameStays {
		if err := p.moveSourceFaults(key, now.Name); err != nil {
			return err
		}
	}
	switch {
	case was.Driver.Key == "":
		return nil
	case now == nil || now.Driver.Key != was.Driver.Key:
		// A later driver must not take over the state of this one.
		return p.Store.DeleteDriven(key)
	case nameStays:
		return nil
	}
	return p.moveDriverState(key, now.Name.Key)
}

// moveSourceFaults lets the sources go on with what they found wrong about a renamed pool, and clear it.
func (p *proposal) moveSourceFaults(from catalog.Key, to catalog.Name) error {
	faults, err := p.Store.SourceFaults()
	if err != nil {
		return err
	}
	for _, fault := range faults {
		if fault.Pool.Key != from {
			continue
		}
		if err := p.Store.DeleteSourceFault(fault); err != nil {
			return err
		}
		fault.Pool = to
		if err := p.Store.PutSourceFault(fault); err != nil {
			return err
		}
	}
	return nil
}

// moveDriverState keeps a renamed pool's driver as it is, such as paused. A state under the new name stays.
func (p *proposal) moveDriverState(from, to catalog.Key) error {
	states, err := p.Store.Driven()
	if err != nil {
		return err
	}
	if driven, found := states[from]; found {
		if _, err := p.Store.PutDriven(to, store.Driven{State: driven.State}); err != nil {
			return err
		}
	}
	return p.Store.DeleteDriven(from)
}

func (p *proposal) markChangedPools(marker *invalidate.Marker) error {
	var changes []invalidate.PoolTime
	firstGained := civil.Never
	for _, pool := range p.after.Pools() {
		was := p.History.Counterpart(pool)
		from := catalog.FirstDifference(was, pool)
		if from == civil.Never {
			continue
		}
		changes = append(changes, invalidate.PoolTime{Pool: pool, Time: invalidate.SincePlanChange(from)})
		if err := p.explain(marker, pool, from); err != nil {
			return err
		}
		var formerLife civil.Set
		if was != nil {
			formerLife = was.Life
		}
		if gained := pool.Life.Intersect(formerLife.Gaps(civil.Until(p.Now))); len(gained) > 0 {
			firstGained = min(firstGained, gained[0].From)
		}
	}
	if err := marker.Pools(changes...); err != nil {
		return err
	}
	if firstGained == civil.Never {
		return nil
	}
	// Sources dropped the series of a pool that the catalog did not have then.
	return ingest.FetchAgainFrom(p.Tx, firstGained)
}
