package store

import (
	"slices"
	"strings"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/rating"
)

// No SQL view reads a day's sum, and an invoice reads thousands, so it is packed in two columns:
//
//	names, as lines: the account, each share's queue, each share's team
//	numbers, as varints: rated until, the three counts of minutes, unbilled use, the count of quantities, and the six lists of tallyArrays
const daySumHead = 6

// AddDaySum stores the sum of a day's tallies.
func (t *Tx) AddDaySum(pool catalog.Key, sum rating.Tally) error {
	a := arraysOf(sum)
	head := [daySumHead]int64{int64(sum.RatedUntil), sum.Minutes, sum.MissingMinutes, sum.AssumedMinutes, int64(sum.Unbilled), int64(len(a.kinds))}
	return t.exec("AddDaySum", pool, sum.From, sum.To, strings.Join(slices.Concat([]string{string(sum.Account)}, a.queues, a.teams), "\n"),
		packVarints(slices.Concat(head[:], a.kinds, a.prices, a.billed, a.used, a.high, a.low)))
}

func scanDaySum(scan scanner) (pool catalog.Key, sum rating.Tally, err error) {
	var text string
	var packed []byte
	var n varintsColumn
	if err := scan(&pool, &sum.From, &sum.To, &text, &packed); err != nil {
		return pool, sum, err
	}
	names := strings.Split(text, "\n")
	shares := len(names) / 2
	if n.Scan(packed) != nil || len(n) < daySumHead || n[5] < 0 || n[5] > int64(len(n)) || len(n) != daySumHead+3*(int(n[5])+shares) || len(names)%2 == 0 {
		return pool, sum, errDamaged
	}
	sum.Account, sum.RatedUntil, sum.Unbilled = catalog.Key(names[0]), civil.Instant(n[0]), rating.MilliCUSeconds(n[4])
	sum.Minutes, sum.MissingMinutes, sum.AssumedMinutes = n[1], n[2], n[3]
	quantities, rest := int(n[5]), n[daySumHead:]
	next := func(count int) (list []int64) {
		list, rest = rest[:count], rest[count:]
		return list
	}
	a := tallyArrays{next(quantities), next(quantities), next(quantities), names[1 : 1+shares], names[1+shares:], next(shares), next(shares), next(shares)}
	err = a.fill(&sum)
	return pool, sum, err
}
