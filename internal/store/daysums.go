package store

import (
	"encoding/binary"
	"hash/crc32"
	"strings"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/rating"
	"poolmeter/rating/pricing"
)

// No SQL view reads the sum of a day or a month, and an invoice reads thousands, so it is packed in two columns:
//
//	names, as lines: the account, then each share's queue and team
//	numbers, as varints: rated until, the month's seconds, the coverage, the count of charges
//	  for each charge: kind, price, units
//	  the length of the day's pricing.Profile, and its bytes
//	  for each share: its use, and for each charge its use and the two halves of its cost
//	  and four bytes of a CRC-32C of the whole row

// AddDaySum stores the sum of a day's rated hours.
func (t *Tx) AddDaySum(pool catalog.Key, day pricing.Period) error {
	return t.addSum("AddDaySum", pool, day)
}

// AddMonthSum stores the sum of all the days of a month.
func (t *Tx) AddMonthSum(pool catalog.Key, month pricing.Period) error {
	return t.addSum("AddMonthSum", pool, month)
}

func (t *Tx) addSum(statement string, pool catalog.Key, sum pricing.Period) error {
	names := []string{string(sum.Account)}
	numbers := appendVarints(nil, int64(sum.RatedUntil), sum.MonthSeconds,
		sum.Minutes, sum.MissingMinutes, sum.AssumedMinutes, sum.AboveRangeMinutes, int64(sum.Unbilled),
		int64(len(sum.Charges)))
	for _, charge := range sum.Charges {
		numbers = appendVarints(numbers, int64(charge.Kind), int64(charge.Price), int64(charge.Units))
	}
	numbers = append(appendVarints(numbers, int64(len(sum.Profile))), sum.Profile...)
	for _, share := range sum.Shares {
		names = append(names, share.Queue.Text, share.Team.Text)
		numbers = appendVarints(numbers, int64(share.Used))
		for _, part := range share.ByCharge {
			numbers = appendVarints(numbers, int64(part.Used), int64(part.Cost.Hi), int64(part.Cost.Lo))
		}
	}
	lines := strings.Join(names, "\n")
	numbers = binary.LittleEndian.AppendUint32(numbers, daySumChecksum(sum.Span, lines, numbers))
	return t.exec(statement, pool, sum.From, sum.To, lines, numbers)
}

func daySumChecksum(day civil.Span, names string, numbers []byte) uint32 {
	head := append(appendVarints(nil, int64(day.From), int64(day.To)), names...)
	return crc32.Update(crc32.Checksum(head, castagnoli), castagnoli, numbers)
}

// daySumScanner remembers the last row's names, since most days have those of the day before.
type daySumScanner struct {
	names   string
	account catalog.Key
	bearers []rating.Bearer

	withoutShares bool
}

func (s *daySumScanner) scan(scan scanner) (catalog.Key, pricing.Period, error) {
	var pool, names string
	var numbers []byte
	var day pricing.Period
	if err := scan(&pool, &day.From, &day.To, &names, &numbers); err != nil {
		return "", day, err
	}
	end := len(numbers) - crc32.Size
	if end < 0 || daySumChecksum(day.Span, names, numbers[:end]) != binary.LittleEndian.Uint32(numbers[end:]) {
		return "", day, errDamaged
	}
	if names != s.names && !s.withoutShares {
		s.readNames(names)
	}
	day.Account = s.account

	in := varintReader{packed: numbers[:end]}
	day.RatedUntil = civil.Instant(in.next())
	day.MonthSeconds = in.next()
	day.Minutes = in.next()
	day.MissingMinutes = in.next()
	day.AssumedMinutes = in.next()
	day.AboveRangeMinutes = in.next()
	day.Unbilled = rating.MilliCUSeconds(in.next())
	day.Charges = make([]pricing.Charge, in.count())
	for i := range day.Charges {
		charge, ok := newCharge(in.next(), in.next(), in.next())
		if !ok {
			in.fail()
		}
		day.Charges[i] = charge
	}
	day.Profile = in.bytes()
	if day.MonthSeconds <= 0 || len(s.bearers)*len(day.Charges) > in.bytesLeft() {
		return "", day, errDamaged
	}
	if s.withoutShares && !in.damaged {
		return catalog.Key(pool), day, nil
	}
	day.Shares = readShares(&in, s.bearers, len(day.Charges))
	return catalog.Key(pool), day, in.finish()
}

func (s *daySumScanner) readNames(names string) {
	lines := strings.Split(names, "\n")
	s.names = names
	s.account = catalog.Key(lines[0])
	s.bearers = s.bearers[:0]
	for i := 1; i+1 < len(lines); i += 2 {
		s.bearers = append(s.bearers, rating.Bearer{Queue: catalog.NameOf(lines[i]), Team: catalog.NameOf(lines[i+1])})
	}
}

func readShares(in *varintReader, bearers []rating.Bearer, chargeCount int) []pricing.Share {
	shares := make([]pricing.Share, len(bearers))
	parts := make([]pricing.Part, len(bearers)*chargeCount)
	for i := range shares {
		share := &shares[i]
		share.Bearer = bearers[i]
		share.Used = rating.MilliCUSeconds(in.next())
		share.ByCharge = parts[i*chargeCount : (i+1)*chargeCount]
		for j := range share.ByCharge {
			part := &share.ByCharge[j]
			part.Used = rating.MilliCUSeconds(in.next())
			part.Cost.Hi = uint64(in.next())
			part.Cost.Lo = uint64(in.next())
			share.Cost = share.Cost.AddWrap(part.Cost)
		}
	}
	return shares
}
