package store

import (
	"hash/crc32"
	"strings"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/rating"
	"poolmeter/rating/pricing"
)

// No hour, day or month on any clock has been this long since civil.Earliest.
const (
	longestHour  = 2 * civil.Hour
	longestDay   = 2 * civil.Day
	longestMonth = 33 * civil.Day
)

// DeleteRated removes a pool's rated hours and sums that overlap span, and what the report schema has of that time.
func (t *Tx) DeleteRated(pool catalog.Key, span civil.Span) error {
	if err := t.deleteReported(pool, span); err != nil {
		return err
	}
	if err := t.exec("DeleteRatedHours", pool, span.From, span.To, span.From-longestHour); err != nil {
		return err
	}
	if err := t.exec("DeleteMonthSums", pool, span.From, span.To, span.From-longestMonth); err != nil {
		return err
	}
	return t.exec("DeleteDaySums", pool, span.From, span.To, span.From-longestDay)
}

// PutRunningHour replaces an hour that was rated from a checkpoint, and the report schema's minutes since that.
func (t *Tx) PutRunningHour(pool catalog.Key, rated *rating.RatedDay, hour pricing.Period) error {
	if !t.HasReports() {
		return t.writeRatedHour("PutRatedHour", pool, rated.Day, hour)
	}
	// On PostgreSQL it is quicker to delete all rows and copy them in than to update each.
	if err := t.exec("DeleteRatedHours", pool, hour.From, hour.To, hour.From-1); err != nil {
		return err
	}
	if err := t.exec("DeleteMinutes", pool, rated.FirstMeasured(), hour.To); err != nil {
		return err
	}
	if err := t.AddRatedHour(pool, rated.Day, hour); err != nil {
		return err
	}
	return t.ReportMinutes(pool, rated)
}

// AddRatedHour stores one of a day's hours.
func (t *Tx) AddRatedHour(pool catalog.Key, day rating.Day, hour pricing.Period) error {
	return t.writeRatedHour("AddRatedHour", pool, day, hour)
}

func (t *Tx) writeRatedHour(statement string, pool catalog.Key, day rating.Day, hour pricing.Period) error {
	charges := chargeLines(hour)
	shares := shareLines(hour.Shares)
	midnight := day.Zone.At(day.Zone.Date(day.From), 0)
	return t.exec(statement,
		pool, midnight, int32(hour.MonthSeconds), hour.From, hour.To, hour.RatedUntil, hour.Account,
		int16(hour.Minutes), int16(hour.MissingMinutes), int16(hour.AssumedMinutes), int16(hour.AboveRangeMinutes),
		int64(hour.Unbilled), charges, shares, hourChecksum(hour, charges, shares))
}

func chargeLines(hour pricing.Period) string {
	lines := newLineWriter()
	for _, charge := range hour.Charges {
		lines.numbers(int64(charge.Kind), int64(charge.Price), int64(charge.Units))
		lines.cost(charge.Cost(hour.MonthSeconds))
		lines.endLine()
	}
	return lines.finish()
}

func shareLines(shares []pricing.Share) string {
	lines := newLineWriter()
	for i := range shares {
		share := &shares[i]
		lines.name(share.Queue)
		lines.name(share.Team)
		lines.numbers(int64(share.Used))
		lines.cost(share.Cost)
		lines.endLine()
	}
	return lines.finish()
}

// hourChecksum is a CRC-32C of all the columns that an hour is read back from.
func hourChecksum(hour pricing.Period, charges, shares string) int32 {
	room := scratchBytes.Get().(*[]byte)
	defer scratchBytes.Put(room)
	content := appendVarints((*room)[:0],
		hour.MonthSeconds, int64(hour.From), int64(hour.To), int64(hour.RatedUntil),
		hour.Minutes, hour.MissingMinutes, hour.AssumedMinutes, hour.AboveRangeMinutes, int64(hour.Unbilled))
	for _, text := range []string{string(hour.Account), charges, shares} {
		content = append(content, text...)
		content = append(content, 0)
	}
	*room = content
	return int32(crc32.Checksum(content, castagnoli))
}

// HasHourWithReading reports whether any of a pool's rated hours that start in span had a reading.
func (t *Tx) HasHourWithReading(pool catalog.Key, span civil.Span) (bool, error) {
	_, found, err := value[civil.Instant](t, "HourWithReading", pool, span.From, span.To)
	return found, err
}

func scanRatedHour(scan scanner, withoutShares bool) (catalog.Key, pricing.Period, error) {
	var pool catalog.Key
	var hour pricing.Period
	var charges, shares string
	var checksum int64
	err := scan(&pool, &hour.MonthSeconds, &hour.From, &hour.To, &hour.RatedUntil, &hour.Account,
		&hour.Minutes, &hour.MissingMinutes, &hour.AssumedMinutes, &hour.AboveRangeMinutes, &hour.Unbilled,
		&charges, &shares, &checksum)
	if err != nil {
		return pool, hour, err
	}
	if checksum != int64(hourChecksum(hour, charges, shares)) {
		return pool, hour, errDamaged
	}
	hour.Charges, err = parseCharges(charges)
	if err != nil || withoutShares {
		return pool, hour, err
	}
	hour.Shares, err = parseShares(shares)
	if err != nil {
		return pool, hour, err
	}
	hour.DivideByCharge()
	return pool, hour, nil
}

func parseCharges(lines string) ([]pricing.Charge, error) {
	var charges []pricing.Charge
	in := lineReader{rest: lines}
	for in.nextLine() {
		charge, ok := newCharge(in.number(), in.number(), in.number())
		if !ok {
			return nil, errDamaged
		}
		charges = append(charges, charge)
	}
	return charges, in.err
}

func parseShares(lines string) ([]pricing.Share, error) {
	shares := make([]pricing.Share, 0, strings.Count(lines, "\n")+1)
	in := lineReader{rest: lines}
	for in.nextLine() {
		shares = append(shares, pricing.Share{
			Bearer: rating.Bearer{Queue: in.name(), Team: in.name()},
			Part:   pricing.Part{Used: rating.MilliCUSeconds(in.number()), Cost: in.cost()},
		})
	}
	return shares, in.err
}

// newCharge is false for numbers that rating cannot have stored.
func newCharge(kind, price, units int64) (pricing.Charge, bool) {
	charge := pricing.Charge{Kind: rating.Kind(kind), Price: catalog.Decimal(price), Units: rating.Units(units)}
	return charge, kind >= 0 && kind < int64(len(rating.Kinds())) && price >= 0 && units > 0
}
