package invalidate

import (
	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/store"
	"poolmeter/rating/invoice"
)

// Change is some changed facts, with the time of an account whose cost they can affect.
type Change struct {
	Account  catalog.Key
	Affected civil.Span
	Cause    invoice.Cause
	// pool is nil for a change of scans, packages or fees.
	pool *catalog.Timeline
}

// ChangesOfPool returns a pool's change as one for each account that it reaches.
func ChangesOfPool(pool *catalog.Timeline, affected civil.Span, cause invoice.Cause) []Change {
	cause.Pool = pool.Name
	var changes []Change
	for account, span := range pool.BilledTo(civil.Set{affected}) {
		changes = append(changes, Change{Account: account, Affected: span, Cause: cause, pool: pool})
	}
	return changes
}

// Explain keeps, for each closed month that some changes reach, what its adjustment is to say of them.
func (m *Marker) Explain(changes ...Change) error {
	type causeKey struct {
		account, pool catalog.Key
		month         civil.Month
		facts         invoice.FactKind
		origin        string
	}
	positions := map[causeKey]int{}
	var causes []store.MonthCause
	for _, change := range changes {
		months, err := m.closedMonthsReached(change)
		if err != nil {
			return err
		}
		for _, month := range months {
			cause := change.Cause
			// A revision has no end, and a sample may reach a month from just before it.
			if within := cause.Times.Clip(month.span); !within.Empty() {
				cause.Times = within
			}
			key := causeKey{change.Account, cause.Pool.Key, month.month, cause.Facts, cause.Origin}
			if at, known := positions[key]; known {
				causes[at].Cause = causes[at].Plus(cause)
				continue
			}
			positions[key] = len(causes)
			causes = append(causes, store.MonthCause{Account: change.Account, Month: month.month, Cause: cause})
		}
	}
	for _, cause := range causes {
		if err := m.tx.Store.AddCause(cause); err != nil {
			return err
		}
	}
	return nil
}

type closedMonth struct {
	month   civil.Month
	span    civil.Span
	invoice int64
}

func (m *Marker) closedMonthsReached(change Change) ([]closedMonth, error) {
	if change.pool == nil {
		return m.closedMonthsIn(change.Account, change.Affected)
	}
	reach, err := m.reach(change.Account, change.pool, change.Affected)
	if err != nil {
		return nil, err
	}
	return m.closedMonthsIn(change.Account, reach)
}

// closedMonthsIn returns an account's closed months that overlap span.
func (m *Marker) closedMonthsIn(account catalog.Key, span civil.Span) ([]closedMonth, error) {
	reaches, err := m.MayReachClosedMonth(span.From)
	if err != nil || !reaches {
		return nil, err
	}
	if _, known := m.closed[account]; !known {
		m.closed[account], err = m.tx.Store.InvoiceSummariesOf(account)
		if err != nil {
			return nil, err
		}
	}
	var months []closedMonth
	for _, summary := range m.closed[account] {
		if whole := summary.Account.Zone.Month(summary.Month); whole.Overlaps(span) {
			months = append(months, closedMonth{month: summary.Month, span: whole, invoice: summary.Number})
		}
	}
	return months, nil
}
