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
	t.deleteRunningHour(pool, span)
	if err := t.deleteReported(pool, span); err != nil {
		return err
	}
	if err := t.deleteRatedHours(pool, span); err != nil {
		return err
	}
	if err := t.exec("DeleteMonthSums", pool, span.From, span.To, span.From-longestMonth); err != nil {
		return err
	}
	return t.exec("DeleteDaySums", pool, span.From, span.To, span.From-longestDay)
}

func (t *Tx) deleteRatedHours(pool catalog.Key, span civil.Span) error {
	return t.exec("DeleteRatedHours", pool, span.From, span.To, span.From-longestHour)
}

// AddRatedHour stores one of a day's hours.
func (t *Tx) AddRatedHour(pool catalog.Key, day rating.Day, hour pricing.Period) error {
	charges := chargeLines(hour)
	shares := shareLines(hour.Shares)
	return t.exec("AddRatedHour",
		pool, int32(secondsIntoDay(day, hour)), int32(hour.MonthSeconds),
		hour.From, int16(hour.Seconds()), int16(hour.RatedUntil-hour.From), hour.Account,
		int16(hour.Minutes), int16(hour.MissingMinutes), int16(hour.AssumedMinutes), int16(hour.AboveRangeMinutes),
		int64(hour.Unbilled), charges, shares, hourChecksum(hour, charges, shares))
}

func secondsIntoDay(day rating.Day, hour pricing.Period) int64 {
	midnight := day.Zone.At(day.Zone.Date(day.From), 0)
	return int64(hour.From - midnight)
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
		lines.text(share.Queue.Text)
		lines.text(share.Team.Text)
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

// storedHour is an hour whose charges and shares are still text.
type storedHour struct {
	pricing.Period
	charges, shares       string
	seconds, ratedSeconds int64
	checksum              int64
}

func scanRatedHour(scan scanner, withoutShares bool) (catalog.Key, pricing.Period, error) {
	var pool catalog.Key
	var s storedHour
	err := scan(&pool, &s.MonthSeconds, &s.From, &s.seconds, &s.ratedSeconds, &s.Account,
		&s.Minutes, &s.MissingMinutes, &s.AssumedMinutes, &s.AboveRangeMinutes, &s.Unbilled,
		&s.charges, &s.shares, &s.checksum)
	if err != nil {
		return pool, s.Period, err
	}
	hour, err := s.parse(withoutShares)
	return pool, hour, err
}

func (s *storedHour) parse(withoutShares bool) (hour pricing.Period, err error) {
	hour = s.Period
	hour.To = hour.From.Add(s.seconds)
	hour.RatedUntil = hour.From.Add(s.ratedSeconds)
	if s.checksum != int64(hourChecksum(hour, s.charges, s.shares)) {
		return hour, errDamaged
	}
	hour.Charges, err = parseCharges(s.charges)
	if err != nil || withoutShares {
		return hour, err
	}
	hour.Shares, err = parseShares(s.shares)
	if err != nil {
		return hour, err
	}
	hour.DivideByCharge()
	return hour, nil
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
