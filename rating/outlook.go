package rating

import (
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/meter"
	"poolmeter/scheduler"
)

// Records is one snapshot of a ledger, for readers that walk through time by themselves.
type Records struct {
	Now     civil.Instant
	History *catalog.History
	// LagSeconds is how long after its start a minute's usage can still be on its way.
	LagSeconds int64
	Inputs     Inputs
	// First returns the start of a pool's life or its first fact, whichever is earlier.
	First func(pool *catalog.Timeline) (civil.Instant, error)
	// Hours returns the rated hours that start in a span of whole days.
	Hours Tallies
	Scans func(account catalog.Key) Scans
}

// Outlook is the pools now, and the running month as it was last rated.
type Outlook struct {
	*scheduler.Overview
	History *catalog.History
	// RatedUntil is civil.Never before the daemon's first pass. There are then no Months and Forecasts.
	RatedUntil civil.Instant
	Months     []Spending
	Forecasts  []Forecast // without their chargeback
}

// Spending is what a pool has run up for an account in the running month. Without a pool it is the account's scans.
type Spending struct {
	Pool    *catalog.Timeline
	Account catalog.Account
	Month   civil.Span
	Sum     Tally
	// Hour is the latest rated hour, if any.
	Hour Tally
}

// ScanHours returns the scans in a span of whole hours as the tallies of a pool. Their quantities are bytes.
func ScanHours(history *catalog.History, account catalog.Key, span civil.Span, scans Scans) (hours []Tally, err error) {
	zone := history.Account(account, span.From).Zone
	err = scans(span, func(scan meter.Scan) error {
		price := history.ScanPrice(account, scan.At)
		if price == nil || !scan.Status.Pays() {
			return nil
		}
		if len(hours) == 0 || !hours[len(hours)-1].Contains(scan.At) {
			day := zone.Date(scan.At)
			hours = append(hours, Tally{Span: *civil.Find(slices.Collect(zone.Hours(zone.Dates(day, day))), scan.At), Account: account})
		}
		hour, q := &hours[len(hours)-1], Quantity{Scan, *price, MilliCUSeconds(max(scan.Bytes, minScanBytes))}
		hour.addQuantity(q)
		hour.Shares = addShares(hour.Shares, []Share{{Queue: scanQueue(scan.Team), Team: scan.Team, Cost: q.Cost(span)}})
		return nil
	})
	return hours, err
}
