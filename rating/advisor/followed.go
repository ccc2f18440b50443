package advisor

import (
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/rating/money"
)

// This file looks at what has become of advice since it was applied.

// mostFollowedSeconds bounds how far back the result of advice is priced.
const mostFollowedSeconds = 13 * 7 * civil.Day

// Followed is the result of the advice that a pool follows.
type Followed struct {
	Applied civil.Instant
	// CoverPercent is what it promised. It is zero for advice on the subscription alone.
	CoverPercent catalog.Decimal
	// Span reaches up to now. It is empty at first.
	civil.Span
	// Before is for the pool as it was until the advice, and Actual is what was billed.
	Before, Actual Outcome
}

// Saving is below zero if the pool has cost more.
func (f *Followed) Saving() money.Amount { return f.Before.Cost.Minus(f.Actual.Cost) }

// whenAdviceWasApplied returns false if the pool follows no advice now.
func whenAdviceWasApplied(records *Records, pool *catalog.Timeline) (civil.Instant, catalog.Advised, bool) {
	advised, since := pool.AdviceAt(records.Now)
	return since, advised, advised != catalog.Advised{} && pool.At(records.Now) != nil
}

// follow returns nil if the pool follows no advice, or has nothing before that to be compared with.
func follow(recorded *world, pool *catalog.Timeline) (*Followed, error) {
	records := recorded.records
	applied, advised, ok := whenAdviceWasApplied(records, pool)
	if !ok || pool.At(applied-1) == nil {
		return nil, nil
	}
	before := pool.At(applied - 1)
	span := civil.Span{From: max(applied, records.Now-mostFollowedSeconds), To: records.Now.Floor(civil.Minute)}
	currency, mixedCurrencies := poolCurrency(records.History, pool, civil.Span{From: applied - 1, To: records.Now})
	if mixedCurrencies != nil {
		return nil, nil //nolint:nilerr // Costs in two currencies cannot be compared, so there is nothing to show.
	}
	nothing := Outcome{Cost: money.Zero(currency)}
	followed := &Followed{
		Applied: applied, CoverPercent: advised.CoverPercent, Span: span, Before: nothing, Actual: nothing,
	}
	if len(lifeWithin(pool, span, records.Now)) == 0 {
		return followed, nil
	}

	since := newContract(recorded, pool, span)
	use, err := record(records, pool, lifeWithin(pool, since.withLeadIn(span), records.Now), currency)
	if err != nil {
		return nil, err
	}
	s := newStudy(use, since, Request{})
	unchanged := s.under(s.priced.Rewritten(func(phase *catalog.Phase) {
		if phase.From >= applied {
			*phase.Pool = *before.Pool
			phase.SubscribedCU = before.SubscribedCU
		}
	}))
	followed.Before = s.outcome(unchanged, span)
	followed.Actual = s.outcome(s.present, span)
	return followed, since.err
}

// Fit is how well the advice that a pool follows has suited its last week.
type Fit struct {
	Applied civil.Instant
	// CoverPercent is what it promised, or zero.
	CoverPercent catalog.Decimal
	// Shortfall leaves out the first day, on which runs may have been skipped.
	Shortfall Shortfall
	// PeakCU is the highest use, and SubscribedCU the subscription now.
	PeakCU, SubscribedCU catalog.CU
}

const minutesPerWeek = 7 * civil.Day / civil.Minute

// FallsShort reports whether more minutes were short than the cover allows in a whole week.
func (f *Fit) FallsShort() bool {
	return !Unfit{MeteredMinutes: minutesPerWeek, Minutes: f.Shortfall.Minutes}.Covers(f.CoverPercent)
}

// IsOversized reports whether half of the subscription was idle all week.
func (f *Fit) IsOversized() bool {
	return 10*f.Shortfall.MeteredMinutes >= 9*minutesPerWeek && 2*f.PeakCU < f.SubscribedCU
}

// CheckFit returns nil unless a pool has followed advice for more than a day. It prices nothing.
func CheckFit(records *Records, pool *catalog.Timeline) (*Fit, error) {
	applied, advised, ok := whenAdviceWasApplied(records, pool)
	if !ok {
		return nil, nil
	}
	week := civil.Since(max(applied+civil.Day, records.Now-7*civil.Day))
	alive := lifeWithin(pool, week, records.Now)
	if len(alive) == 0 {
		return nil, nil
	}
	use, err := record(records, pool, alive, catalog.Currency{})
	if err != nil {
		return nil, err
	}
	span := hull(alive)
	// Nothing is rated, so the scenario needs no facts.
	actual := scenario{recording: use, plan: use.plan, readings: use.measured.Readings}
	return &Fit{
		Applied:      applied,
		CoverPercent: advised.CoverPercent,
		Shortfall:    actual.usualShortfall(span),
		PeakCU:       wholeCUs(max(0, slices.Max(use.measured.Used[use.measured.Index(span.From):]))),
		SubscribedCU: pool.At(records.Now).SubscribedCU,
	}, nil
}
