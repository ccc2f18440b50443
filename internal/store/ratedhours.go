package store

import (
	"hash/crc32"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/rating"
	"poolmeter/rating/money"
	"poolmeter/rating/pricing"
)

// No hour or day on any clock has been this long since civil.Earliest.
const (
	longestHour = 2 * civil.Hour
	longestDay  = 2 * civil.Day
)

// DeleteRated removes a pool's rated hours and days that overlap span, and what the report schema has of that time.
func (t *Tx) DeleteRated(pool catalog.Key, span civil.Span) error {
	if err := t.deleteReported(pool, span); err != nil {
		return err
	}
	if err := t.exec("DeleteRatedHours", pool, span.From, span.To, span.From-longestHour); err != nil {
		return err
	}
	return t.exec("DeleteDaySums", pool, span.From, span.To, span.From-longestDay)
}

// PutRunningHour replaces an hour that was rated from a checkpoint, and the report schema's minutes since that.
func (t *Tx) PutRunningHour(pool catalog.Key, rated *rating.RatedDay, hour pricing.Period) error {
	if err := t.exec("DeleteRatedHours", pool, hour.From, hour.To, hour.From-1); err != nil {
		return err
	}
	if !t.HasReports() {
		return t.AddRatedHour(pool, rated.Day, hour)
	}
	if err := t.exec("DeleteMinutes", pool, rated.FirstMeasured(), hour.To); err != nil {
		return err
	}
	if err := t.AddRatedHour(pool, rated.Day, hour); err != nil {
		return err
	}
	return t.ReportMinutes(pool, rated)
}

// hourArrays are the columns of a rated hour that have one element for each charge, or for each share.
type hourArrays struct {
	kinds, prices, units []int64
	chargeCosts          costArrays

	queues, teams []string
	used          []int64
	shareCosts    costArrays
}

// costArrays hold costs, which can exceed 64 bits, as high x 10^18 + low. high leaves out the zeros at its end.
type costArrays struct{ high, low []int64 }

const costBase = 1e18

func (a *costArrays) append(cost money.Cost) {
	high, low := cost.QuoRem64(costBase)
	if !high.IsZero() {
		a.high = append(a.high, make([]int64, len(a.low)-len(a.high))...)
		a.high = append(a.high, int64(high.Lo))
	}
	a.low = append(a.low, int64(low))
}

func (a *costArrays) at(i int) money.Cost {
	cost := money.Weight(a.low[i])
	if i < len(a.high) {
		cost = money.Weight(a.high[i]).Mul64(costBase).Add(cost)
	}
	return cost
}

// AddRatedHour stores one of a day's hours.
func (t *Tx) AddRatedHour(pool catalog.Key, day rating.Day, hour pricing.Period) error {
	var a hourArrays
	for _, charge := range hour.Charges {
		a.kinds = append(a.kinds, int64(charge.Kind))
		a.prices = append(a.prices, int64(charge.Price))
		a.units = append(a.units, int64(charge.Units))
		a.chargeCosts.append(charge.Cost(hour.MonthSeconds))
	}
	a.queues = make([]string, len(hour.Shares))
	a.teams = make([]string, len(hour.Shares))
	a.used = make([]int64, len(hour.Shares))
	for i, share := range hour.Shares {
		a.queues[i] = share.Queue.Text
		a.teams[i] = share.Team.Text
		a.used[i] = int64(share.Used)
		a.shareCosts.append(share.Cost)
	}
	midnight := day.Zone.At(day.Zone.Date(day.From), 0)
	return t.exec("AddRatedHour",
		pool, midnight, hour.MonthSeconds, hour.From, hour.To, hour.RatedUntil, hour.Account,
		hour.Minutes, hour.MissingMinutes, hour.AssumedMinutes, hour.AboveRangeMinutes, int64(hour.Unbilled),
		a.kinds, a.prices, a.units, a.chargeCosts.high, a.chargeCosts.low,
		a.queues, a.teams, a.used, a.shareCosts.high, a.shareCosts.low, a.checksum(hour))
}

// checksum is a CRC-32C of all the columns that an hour is read back from.
func (a *hourArrays) checksum(hour pricing.Period) int64 {
	content := appendVarints(make([]byte, 0, 512),
		hour.MonthSeconds, int64(hour.From), int64(hour.To), int64(hour.RatedUntil),
		hour.Minutes, hour.MissingMinutes, hour.AssumedMinutes, hour.AboveRangeMinutes, int64(hour.Unbilled))
	for _, numbers := range [][]int64{a.kinds, a.prices, a.units, a.used, a.shareCosts.high, a.shareCosts.low} {
		content = appendVarints(content, int64(len(numbers)))
		content = appendVarints(content, numbers...)
	}
	for _, names := range [][]string{{string(hour.Account)}, a.queues, a.teams} {
		for _, name := range names {
			content = append(content, name...)
			content = append(content, '\n')
		}
	}
	return int64(crc32.Checksum(content, castagnoli))
}

// HasHourWithReading reports whether any of a pool's rated hours that start in span had a reading.
func (t *Tx) HasHourWithReading(pool catalog.Key, span civil.Span) (bool, error) {
	_, found, err := value[civil.Instant](t, "HourWithReading", pool, span.From, span.To)
	return found, err
}

func scanRatedHour(scan scanner, withoutShares bool) (catalog.Key, pricing.Period, error) {
	var pool catalog.Key
	var hour pricing.Period
	var a hourArrays
	var checksum int64
	err := scan(&pool, &hour.MonthSeconds, &hour.From, &hour.To, &hour.RatedUntil, &hour.Account,
		&hour.Minutes, &hour.MissingMinutes, &hour.AssumedMinutes, &hour.AboveRangeMinutes, &hour.Unbilled,
		&a.kinds, &a.prices, &a.units,
		&a.queues, &a.teams, &a.used, &a.shareCosts.high, &a.shareCosts.low, &checksum)
	if err != nil {
		return pool, hour, err
	}
	if checksum != a.checksum(hour) {
		return pool, hour, errDamaged
	}
	for i, kind := range a.kinds {
		charge, ok := newCharge(kind, a.prices[i], a.units[i])
		if !ok {
			return pool, hour, errDamaged
		}
		hour.Charges = append(hour.Charges, charge)
	}
	if withoutShares {
		return pool, hour, nil
	}
	hour.Shares = make([]pricing.Share, len(a.used))
	for i, used := range a.used {
		hour.Shares[i] = pricing.Share{
			Bearer: rating.Bearer{Queue: catalog.NameOf(a.queues[i]), Team: catalog.NameOf(a.teams[i])},
			Part:   pricing.Part{Used: rating.MilliCUSeconds(used), Cost: a.shareCosts.at(i)},
		}
	}
	hour.DivideByCharge()
	return pool, hour, nil
}

// newCharge is false for numbers that rating cannot have stored.
func newCharge(kind, price, units int64) (pricing.Charge, bool) {
	charge := pricing.Charge{Kind: rating.Kind(kind), Price: catalog.Decimal(price), Units: rating.Units(units)}
	return charge, kind >= 0 && kind < int64(len(rating.Kinds())) && price >= 0 && units > 0
}
