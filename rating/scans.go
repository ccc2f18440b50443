package rating

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"lukechampine.com/uint128"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/meter"
)

const (
	bytesPerGiB  = 1 << 30
	minScanBytes = 10 << 20
)

// Scans visits an account's scans in a span, in order of time.
type Scans func(span civil.Span, visit func(meter.Scan) error) error

// scanLine is the scans at one price.
type scanLine struct {
	price  catalog.Decimal
	bytes  Units
	teams  map[catalog.Key]Share // with bytes for their Used
	detail LineDetail
}

// AddScans bills the scans of the invoice's period.
func (inv *Invoice) AddScans(history *catalog.History, scans Scans) error {
	var lines []*scanLine
	hours := slices.Collect(inv.Account.Zone.Hours(inv.Period))
	err := scans(inv.Period, func(scan meter.Scan) error {
		price := history.ScanPrice(scan.Account, scan.At)
		if !scan.Status.Pays() {
			return nil
		} else if price == nil {
			inv.UnpricedScans++
			return nil
		}
		i := slices.IndexFunc(lines, func(l *scanLine) bool { return l.price == *price })
		if i < 0 {
			i, lines = len(lines), append(lines, &scanLine{price: *price, teams: map[catalog.Key]Share{}})
		}
		return lines[i].add(scan, *civil.Find(hours, scan.At), history.At(scan.At).At)
	})
	if err != nil || len(lines) == 0 {
		return err
	}
	sum, shares := Zero(inv.Account.Currency), []Share(nil)
	for _, line := range lines {
		sum = sum.Plus(inv.addLine(catalog.Name{}, Scan, line.bytes, line.price))
		if inv.Detail != nil {
			inv.Detail.Lines = append(inv.Detail.Lines, line.detail)
		}
		shares = addShares(shares, line.shares())
	}
	weights := make([]Cost, len(shares))
	for i, share := range shares {
		weights[i] = share.Cost
	}
	for i, amount := range apportion(sum, weights) {
		team := shares[i].Team
		inv.Chargeback = append(inv.Chargeback, QueueCharge{Queue: scanQueue(team), Amount: amount, Teams: []TeamCharge{{team, amount}}})
	}
	inv.addUp()
	return nil
}

func (l *scanLine) add(scan meter.Scan, hour civil.Span, revised civil.Instant) error {
	bytes := Units(max(scan.Bytes, minScanBytes))
	if l.bytes += bytes; l.bytes < 0 {
		return errors.New("the month's scans are over the limit of 8 EiB")
	}
	team := l.teams[scan.Team.Key]
	l.teams[scan.Team.Key] = Share{Team: team.Team.Respell(scan.Team), Used: team.Used + MilliCUSeconds(bytes)}
	l.detail.addHour(Hour{Span: hour, Units: bytes})
	if last := len(l.detail.Reasons) - 1; last < 0 || l.detail.Reasons[last].Span != hour || l.detail.Reasons[last].Revised != revised {
		l.detail.Reasons = append(l.detail.Reasons, Reason{Span: hour, Revised: revised})
	}
	reason := &l.detail.Reasons[len(l.detail.Reasons)-1]
	reason.Units, reason.Jobs = reason.Units+bytes, reason.Jobs+1
	return nil
}

// shares weighs each team by its bytes times the price.
func (l *scanLine) shares() []Share {
	shares := slices.SortedFunc(maps.Values(l.teams), compareShares)
	for i, share := range shares {
		shares[i] = Share{Team: share.Team, Cost: uint128.From64(uint64(share.Used)).Mul64(uint64(l.price))}
	}
	return shares
}

// scanQueue is what stands for the queue where a team's scans are charged back.
func scanQueue(team catalog.Name) catalog.Name { return cmp.Or(team, catalog.Unassigned) }
