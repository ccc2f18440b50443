package catalog

import (
	"sort"

	"poolmeter/catalog/civil"
)

// Timeline is one pool through all revisions.
type Timeline struct {
	// These three are as the newest revision with the pool has them.
	Name, Driver Name
	Prices       []DatedPrice
	// Phases cover the pool's life, in order.
	Phases []Phase
	// Life is the time in which the pool exists. It has gaps if the pool was removed and added again.
	Life civil.Set
	// Tenures say whose invoice reports the pool. They cover all time, since use outside its life is reported too.
	Tenures []Tenure

	versions []version
}

// Phase is a time in which nothing about a pool changes.
type Phase struct {
	civil.Span
	// Pool's subscription and prices may have run out or be overridden: use the fields below.
	Pool              *Pool
	SubscribedCU      CU
	SubscriptionPrice Decimal
	OnDemandPrice     Decimal
	// Revised is the time of the revision that last changed the pool, and Repriced that of the one whose dated prices count.
	Revised, Repriced civil.Instant
}

// Tenure is a time in which a pool belongs to one account.
type Tenure struct {
	civil.Span
	Account Key
	Zone    *civil.Zone // the account's
}

// At returns the phase at t, or nil outside the pool's life.
func (tl *Timeline) At(t civil.Instant) *Phase { return civil.Find(tl.Phases, t) }

// Near returns the pool as it stood at t. Outside its life, that is as it last stood, or else as it first did.
func (tl *Timeline) Near(t civil.Instant) *Pool {
	count := sort.Search(len(tl.versions), func(i int) bool { return tl.versions[i].From > t })
	return tl.versions[max(0, count-1)].pool
}

// ZoneOn returns the pool's clock on a date.
func (tl *Timeline) ZoneOn(date civil.Date) *civil.Zone {
	return tl.Near(civil.UTC.At(date, 12*civil.Hour)).Zone
}

// Month returns the time that a month lasts for the pool's account.
func (tl *Timeline) Month(month civil.Month) civil.Span {
	return tl.Tenure(civil.UTC.Month(month).From + civil.Day).Zone.Month(month)
}

// Tenure returns the tenure at t.
func (tl *Timeline) Tenure(t civil.Instant) Tenure { return *civil.Find(tl.Tenures, t) }

// LongestHold returns the longest hold, in seconds, of a fact that can still stand in span.
func (tl *Timeline) LongestHold(span civil.Span) int64 {
	span.From -= MaxHoldSeconds
	longest := tl.Near(span.From).HoldSeconds
	for _, v := range civil.Within(tl.versions, span) {
		longest = max(longest, v.pool.HoldSeconds)
	}
	return longest
}

// FirstDifference returns the first instant at which two timelines of a pool can rate differently, or civil.Never.
// Either may be nil.
func FirstDifference(a, b *Timeline) civil.Instant {
	if a == nil || b == nil || !sameTerms(a.versions[0].pool, b.versions[0].pool) {
		return civil.Dawn // The first version also speaks for the time before it.
	}
	return min(
		firstDifference(a.versions, b.versions, func(x, y version) bool { return sameTerms(x.pool, y.pool) }),
		firstDifference(a.Tenures, b.Tenures, func(x, y Tenure) bool { return x.Account == y.Account && x.Zone == y.Zone }),
		firstDifference(a.Phases, b.Phases, func(x, y Phase) bool {
			return x.SubscriptionPrice == y.SubscriptionPrice && x.OnDemandPrice == y.OnDemandPrice
		}),
	)
}

func firstDifference[T civil.Spanned](a, b []T, same func(T, T) bool) civil.Instant {
	for i := range min(len(a), len(b)) {
		x, y := a[i].Bounds(), b[i].Bounds()
		if x.From != y.From || !same(a[i], b[i]) {
			return min(x.From, y.From)
		}
		if x.To != y.To {
			return min(x.To, y.To)
		}
	}
	switch {
	case len(a) > len(b):
		return a[len(b)].Bounds().From
	case len(b) > len(a):
		return b[len(a)].Bounds().From
	}
	return civil.Never
}
