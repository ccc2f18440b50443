// Package invalidate marks what a write makes out of date, in that write's own transaction: rated hours become stale,
// closed months are marked for adjustment, and the report schema's scans and months are priced again.
package invalidate

import (
	"cmp"
	"maps"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger"
	"poolmeter/internal/store"
	"poolmeter/meter"
	"poolmeter/rating/pricing"
)

// Marker marks for one transaction.
type Marker struct {
	tx *ledger.Tx
	// closedUntil is the latest end of a closed month. It is read when it is first needed.
	closedUntil *civil.Instant
	// closed has the invoices of the accounts that have been looked at.
	closed map[catalog.Key][]store.InvoiceSummary
	// marked has the closed months that it has marked for adjustment, by their invoices' numbers.
	marked map[int64]meter.ClosedMonth
}

// In returns a transaction's marker.
func In(tx *ledger.Tx) *Marker {
	return &Marker{tx: tx, closed: map[catalog.Key][]store.InvoiceSummary{}, marked: map[int64]meter.ClosedMonth{}}
}

// PoolTime is some of a pool's time.
type PoolTime struct {
	Pool *catalog.Timeline
	Time civil.Set
	// FirstFact is the earliest fact that changed, if facts are the cause. A reading can reach back before itself.
	FirstFact *civil.Instant
}

// SincePlanChange is the time that a change of the plan can affect: it can alter the run and the day that it falls in.
func SincePlanChange(changed civil.Instant) civil.Set {
	return civil.Set{civil.Since(max(civil.Dawn, changed-2*civil.Day))}
}

// Pools marks time that must be rated again. Each pool may be named once.
func (m *Marker) Pools(changes ...PoolTime) error {
	keys := make([]catalog.Key, len(changes))
	for i, change := range changes {
		keys[i] = change.Pool.Name.Key
	}
	stale, err := m.tx.Store.Stale(keys...)
	if err != nil {
		return err
	}
	if err := m.closedMonthsOfPools(changes); err != nil {
		return err
	}
	for _, change := range changes {
		key := change.Pool.Name.Key
		// Even time that is stale already may be being rated from a snapshot.
		for _, span := range change.Time {
			m.tx.Store.NotePoolChange(key, span)
		}
		if change.FirstFact != nil {
			m.tx.Store.NoteInputChange(key, *change.FirstFact)
		} else if len(change.Time) > 0 {
			m.tx.Store.NoteInputChange(key, change.Time[0].From)
		}
		marked := stale[key].With(change.Time...)
		if slices.Equal(marked, stale[key]) {
			continue
		}
		if err := m.tx.Store.SetStale(key, marked); err != nil {
			return err
		}
	}
	return nil
}

// ClosedMonthsOfPool marks for adjustment the closed months that billed some of a pool's time,
// and the later ones that it reaches through a package.
func (m *Marker) ClosedMonthsOfPool(change PoolTime) error {
	return m.closedMonthsOfPools([]PoolTime{change})
}

func (m *Marker) closedMonthsOfPools(changes []PoolTime) error {
	var reached []Change
	for _, change := range changes {
		for account, span := range change.Pool.BilledTo(change.Time) {
			reach, err := m.reach(account, change.Pool, span)
			if err != nil {
				return err
			}
			if !reach.Empty() {
				reached = append(reached, Change{Account: account, Affected: reach})
			}
		}
	}
	inOrderOfLocks := func(a, b Change) int {
		return cmp.Compare(store.AccountSubject(a.Account), store.AccountSubject(b.Account))
	}
	slices.SortFunc(reached, inOrderOfLocks)
	for _, change := range reached {
		if err := m.ClosedMonths(change.Account, change.Affected); err != nil {
			return err
		}
	}
	return nil
}

// reach is pricing.Reach, or empty where that cannot matter, as for live facts.
func (m *Marker) reach(account catalog.Key, pool *catalog.Timeline, span civil.Span) (civil.Span, error) {
	matters, err := m.MayReachClosedMonth(span.From)
	if err != nil || !matters && !m.mayReachSettledMonth(account, span) {
		return civil.Span{}, err
	}
	return pricing.Reach(m.tx.History, account, span, pool), nil
}

// ClosedMonths marks for adjustment an account's closed months that overlap span.
// It also has the report schema's past months priced again, closed or not.
func (m *Marker) ClosedMonths(account catalog.Key, span civil.Span) error {
	closed, err := m.closedMonthsIn(account, span)
	unsettles := m.mayReachSettledMonth(account, span)
	if err != nil || len(closed) == 0 && !unsettles {
		return err
	}
	// Live facts do not get this far, so the pools of one account do not wait for each other.
	if err := m.tx.Store.Lock(store.AccountSubject(account)); err != nil {
		return err
	}
	if unsettles {
		if err := m.tx.Store.UnsettlePricedMonths(account, span); err != nil {
			return err
		}
	}
	if len(closed) == 0 {
		return nil
	}
	name := m.tx.History.Account(account, m.tx.Now).Name
	for _, month := range closed {
		m.marked[month.invoice] = meter.ClosedMonth{Account: name, Month: month.month, Invoice: month.invoice}
	}
	return m.tx.Store.MarkForAdjustment(account, span)
}

// Marked returns the closed months that have been marked so far, by account and month.
func (m *Marker) Marked() []meter.ClosedMonth {
	return slices.SortedFunc(maps.Values(m.marked), func(a, b meter.ClosedMonth) int {
		return cmp.Or(cmp.Compare(a.Account.Key, b.Account.Key), cmp.Compare(a.Month, b.Month))
	})
}

// mayReachSettledMonth is false for a running month, and for an account that has only list prices.
func (m *Marker) mayReachSettledMonth(account catalog.Key, span civil.Span) bool {
	history := m.tx.History
	if !m.tx.Store.HasReports() || !history.HasAccount(account) {
		return false
	}
	runningMonth := history.Account(account, m.tx.Now).Zone.MonthAt(m.tx.Now)
	return span.From < runningMonth.From && history.FirstStep(account) != civil.Never
}

// MayReachClosedMonth reports whether any account has a closed month that ends after an instant.
func (m *Marker) MayReachClosedMonth(from civil.Instant) (bool, error) {
	if m.closedUntil == nil {
		_, closedUntil, err := m.tx.Store.LastInvoice()
		if err != nil {
			return false, err
		}
		m.closedUntil = &closedUntil
	}
	return from < *m.closedUntil, nil
}

// ScanPrices follows up a change of an account's scan price in span. The history has the new price.
func (m *Marker) ScanPrices(history *catalog.History, account catalog.Key, span civil.Span) error {
	if err := m.ClosedMonths(account, span); err != nil {
		return err
	}
	if !m.tx.Store.HasReports() {
		return nil
	}
	// No statement can run while rows are being read.
	var scans []meter.Scan
	err := m.tx.Store.Scans(account, span, func(scan meter.Scan) error {
		scans = append(scans, scan)
		return nil
	})
	if err != nil {
		return err
	}
	for _, scan := range scans {
		if err := m.ScanCost(history, scan); err != nil {
			return err
		}
	}
	return nil
}

// ScanCost gives the report schema a stored scan's cost.
func (m *Marker) ScanCost(history *catalog.History, scan meter.Scan) error {
	if !m.tx.Store.HasReports() {
		return nil
	}
	charge, priced := pricing.ScanCharge(history, scan)
	if !priced {
		return m.tx.Store.ReportScan(scan, nil)
	}
	return m.tx.Store.ReportScan(scan, &charge)
}

// Everything marks all that is derived.
func (m *Marker) Everything() error {
	history := m.tx.History
	var changes []PoolTime
	for _, pool := range history.Pools() {
		changes = append(changes, PoolTime{Pool: pool, Time: civil.Set{civil.Always}})
	}
	if err := m.Pools(changes...); err != nil {
		return err
	}
	for _, account := range history.Accounts() {
		if err := m.ScanPrices(history, account, civil.Always); err != nil {
			return err
		}
	}
	return m.tx.Store.ReportNames(history)
}
