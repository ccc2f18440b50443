package catalog

import (
	"cmp"
	"iter"
	"reflect"
	"slices"
	"sort"

	"poolmeter/catalog/civil"
)

// Timeline is one pool through all revisions.
type Timeline struct {
	// These are as the newest revision with the pool has them.
	Name, Driver Name
	Prices       []DatedPrice
	Unmetered    bool
	VendorID     string
	// Names has Name, and then the former names. Facts can be on record under any of them.
	Names        []Name
	QueueAliases Aliases
	// StoredAs is the one of Names that new facts are stored under. A rename leaves it as it is, so that they go on
	// repeating, correcting and ending the earlier ones.
	StoredAs Key
	// Phases cover the pool's life, in order.
	Phases []Phase
	// Life is the time in which the pool exists. It has gaps if the pool was removed and added again.
	Life civil.Set
	// Tenures say whose invoice reports the pool. They cover all time, since use outside its life is reported too.
	Tenures []Tenure
	// Only is nil unless this is a ShownPart. The facts of any other time are then left out.
	Only civil.Set

	// edits are as the revisions made them, and versions as they took effect.
	edits    []poolEdit
	versions []version
}

// Tenure is a time in which a pool belongs to one account.
type Tenure struct {
	civil.Span
	Account Key
	Zone    *civil.Zone // the account's
}

// newTimeline takes a pool's edits in order. The history must have its accounts already.
func newTimeline(edits []poolEdit, h *History) *Timeline {
	newest := edits[len(edits)-1].pool
	if newest == nil {
		newest = edits[len(edits)-2].pool // the one that was removed
	}
	tl := &Timeline{Name: newest.Name, Driver: newest.Driver, Prices: newest.Prices, versions: versionsInForce(edits)}
	tl.edits = edits
	tl.Unmetered = newest.Unmetered
	tl.VendorID = newest.VendorID
	tl.Names = h.renames.pools.Names(tl.Name)
	tl.StoredAs = cmp.Or(h.renames.storedAs[tl.Name.Key], tl.Name.Key)
	tl.QueueAliases = h.renames.queuesOf(tl.Name)
	repriced := lastRepricing(edits)
	for _, v := range tl.versions {
		tl.Phases = append(tl.Phases, v.phases(newest.Prices, repriced)...)
	}
	tl.Life = lifeOf(tl.Phases)
	tl.Tenures = tenuresOf(tl.versions, h)
	return tl
}

// lastRepricing returns the time of the last edit that added the pool or changed its dated prices.
func lastRepricing(edits []poolEdit) civil.Instant {
	var repriced civil.Instant
	var before *Pool
	for _, edit := range edits {
		if edit.pool != nil && (before == nil || !reflect.DeepEqual(before.Prices, edit.pool.Prices)) {
			repriced = edit.at
		}
		before = edit.pool
	}
	return repriced
}

func lifeOf(phases []Phase) civil.Set {
	var spans []civil.Span
	for _, phase := range phases {
		spans = append(spans, phase.Span)
	}
	return civil.NewSet(spans...)
}

func tenuresOf(versions []version, h *History) []Tenure {
	var tenures []Tenure
	for _, v := range versions {
		account := v.pool.Account
		from := civil.Dawn
		if len(tenures) > 0 {
			last := &tenures[len(tenures)-1]
			if last.Account == account {
				continue
			}
			last.To = v.From
			from = v.From
		}
		zone := h.Account(account, civil.Never).Zone
		tenures = append(tenures, Tenure{Span: civil.Since(from), Account: account, Zone: zone})
	}
	return tenures
}

// At returns the phase at t, or nil outside the pool's life.
func (tl *Timeline) At(t civil.Instant) *Phase { return civil.Find(tl.Phases, t) }

// Near returns the pool as it stood at t. Outside its life, that is as it last stood, or else as it first did.
func (tl *Timeline) Near(t civil.Instant) *Pool {
	begun := sort.Search(len(tl.versions), func(i int) bool { return tl.versions[i].From > t })
	return tl.versions[max(0, begun-1)].pool
}

// AdviceAt returns the advice that the pool follows in the revision that counts at t, and since when it has.
func (tl *Timeline) AdviceAt(t civil.Instant) (advised Advised, since civil.Instant) {
	for _, edit := range tl.edits {
		if edit.at > t {
			break
		}
		var next Advised
		if edit.pool != nil {
			next = edit.pool.Advised
		}
		if next != advised {
			advised = next
			since = edit.at
		}
	}
	return advised, since
}

// ZoneOn returns the pool's clock on a date.
func (tl *Timeline) ZoneOn(date civil.Date) *civil.Zone {
	noonInUTC := civil.UTC.At(date, 12*civil.Hour)
	return tl.Near(noonInUTC).Zone
}

// Month returns the time that a month lasts for the pool's account.
func (tl *Timeline) Month(month civil.Month) civil.Span {
	begunInEveryZone := civil.UTC.Month(month).From + civil.Day
	return tl.Tenure(begunInEveryZone).Zone.Month(month)
}

// RunningMonth returns the month that the pool's account is in at t.
func (tl *Timeline) RunningMonth(t civil.Instant) civil.Month {
	return tl.Tenure(t).Zone.Date(t).Month()
}

// Tenure returns the tenure at t.
func (tl *Timeline) Tenure(t civil.Instant) Tenure { return *civil.Find(tl.Tenures, t) }

// BilledTo yields the parts of some time in which the pool exists, each with the account that it then belongs to.
func (tl *Timeline) BilledTo(times civil.Set) iter.Seq2[Key, civil.Span] {
	return func(yield func(Key, civil.Span) bool) {
		for _, span := range tl.Life.Intersect(times) {
			for _, tenure := range civil.Within(tl.Tenures, span) {
				if !yield(tenure.Account, tenure.Clip(span)) {
					return
				}
			}
		}
	}
}

// LongestHold returns the longest hold, in seconds, of a sample or reading that can still count in span.
func (tl *Timeline) LongestHold(span civil.Span) int64 {
	span.From -= MaxHoldSeconds
	longest := tl.Near(span.From).HoldSeconds
	for _, v := range civil.Within(tl.versions, span) {
		longest = max(longest, v.pool.HoldSeconds)
	}
	return longest
}

// Rewritten returns a what-if: the timeline with each phase changed. rewrite gets a copy of the phase and of its Pool,
// but must not write to the pool's lists.
func (tl *Timeline) Rewritten(rewrite func(*Phase)) *Timeline {
	if len(tl.Phases) == 0 {
		return tl
	}
	whatIf := *tl
	whatIf.Phases = nil
	whatIf.versions = nil
	for _, phase := range tl.Phases {
		pool := *phase.Pool
		phase.Pool = &pool
		rewrite(&phase)
		whatIf.Phases = append(whatIf.Phases, phase)
		whatIf.versions = append(whatIf.versions, version{Span: phase.Span, pool: phase.Pool, revised: phase.Revised})
	}
	whatIf.Life = lifeOf(whatIf.Phases)
	return &whatIf
}

// FirstDifference returns the first instant at which two timelines of a pool can rate differently, or civil.Never.
// Either may be nil.
func FirstDifference(a, b *Timeline) civil.Instant {
	if a == nil || b == nil || !sameTerms(a.versions[0].pool, b.versions[0].pool) {
		return civil.Dawn // The first version also counts for the time before it.
	}
	if !slices.Equal(a.Names[1:], b.Names[1:]) || !a.QueueAliases.equal(b.QueueAliases) {
		return civil.Dawn // Other facts count, whatever their time.
	}
	sameVersion := func(x, y version) bool { return sameTerms(x.pool, y.pool) }
	sameAccount := func(x, y Tenure) bool { return x.Account == y.Account && x.Zone == y.Zone }
	samePrices := func(x, y Phase) bool {
		return x.SubscriptionPrice == y.SubscriptionPrice && x.OnDemandPrice == y.OnDemandPrice && x.Terms.Equal(y.Terms)
	}
	return min(
		firstDifference(a.versions, b.versions, sameVersion),
		firstDifference(a.Tenures, b.Tenures, sameAccount),
		firstDifference(a.Phases, b.Phases, samePrices),
	)
}

// firstDifference returns the first instant at which two lists of spans differ, or civil.Never.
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
