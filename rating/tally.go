package rating

import (
	"cmp"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
)

// Tally is what a pool ran up for one account in an hour, or the sum of such hours.
type Tally struct {
	civil.Span
	// RatedUntil is the end of the last hour in the tally, or earlier if that was still running.
	RatedUntil civil.Instant
	Account    catalog.Key
	Quantities []Quantity // by kind, then in order of first use
	Shares     []Share    // by queue, then by team
	Coverage
	// Unbilled is use above a plans pool's subscription outside every run, or outside the pool's life.
	Unbilled MilliCUSeconds
}

// Quantity is what is billed of one kind at one price.
type Quantity struct {
	Kind   Kind
	Price  catalog.Decimal
	Billed MilliCUSeconds
}

// Share is a queue's part of the cost, or that of catalog.Idle, Unmetered or Unassigned.
type Share struct {
	Queue, Team catalog.Name
	Used        MilliCUSeconds
	Cost        Cost
}

func compareShares(a, b Share) int { return cmp.Or(a.Queue.Compare(b.Queue), a.Team.Compare(b.Team)) }

// Coverage counts the minutes that start within a pool's life.
type Coverage struct {
	Minutes        int64
	MissingMinutes int64 // without usage
	AssumedMinutes int64 // without a reading at their start
}

func (t *Tally) addQuantity(q Quantity) {
	at := 0
	for ; at < len(t.Quantities) && t.Quantities[at].Kind <= q.Kind; at++ {
		if same := &t.Quantities[at]; same.Kind == q.Kind && same.Price == q.Price {
			same.Billed += q.Billed
			return
		}
	}
	t.Quantities = slices.Insert(t.Quantities, at, q)
}

// Sum adds up tallies of one account, which must be in order of time.
func Sum(tallies []Tally) Tally {
	if len(tallies) == 0 {
		return Tally{}
	}
	sum := Tally{Span: tallies[0].Span, Account: tallies[0].Account}
	for _, t := range tallies {
		sum.Span, sum.RatedUntil = sum.Hull(t.Span), t.RatedUntil
		for _, q := range t.Quantities {
			sum.addQuantity(q)
		}
		sum.Shares = addShares(sum.Shares, t.Shares)
		sum.Minutes += t.Minutes
		sum.MissingMinutes += t.MissingMinutes
		sum.AssumedMinutes += t.AssumedMinutes
		sum.Unbilled += t.Unbilled
	}
	return sum
}

func addShares(sum, more []Share) []Share {
	known, at := len(sum), 0
	for _, share := range more {
		for at < known && compareShares(sum[at], share) < 0 {
			at++
		}
		if at == known || compareShares(sum[at], share) != 0 {
			sum = append(sum, share)
			continue
		}
		same := &sum[at]
		*same = Share{same.Queue.Respell(share.Queue), same.Team.Respell(share.Team), same.Used + share.Used, same.Cost.Add(share.Cost)}
	}
	if len(sum) > known {
		slices.SortFunc(sum, compareShares)
	}
	return sum
}
