package report

import (
	"fmt"

	"poolmeter/rating/advisor"
)

// FollowedAdvice is what the advice that a pool follows has saved and covered.
type FollowedAdvice struct {
	Sentence     string `json:"sentence"`
	AppliedAt    Time   `json:"applied_at"`
	CoverPercent string `json:"cover_percent,omitempty"`
	// FallsShort is true if less was covered than that.
	FallsShort bool   `json:"falls_short"`
	From       Time   `json:"from"`
	To         Time   `json:"to"`
	Saving     string `json:"saving"`
	// Before is for the pool as it was until the advice, and Actual is what was billed.
	Before AdviceOutcome `json:"before"`
	Actual AdviceOutcome `json:"actual"`
}

func newFollowedAdvice(advice *advisor.Advice) *FollowedAdvice {
	followed := advice.Followed
	view := &FollowedAdvice{
		AppliedAt:  timeIn(advice.Zone, followed.Applied),
		FallsShort: !followed.Actual.Shortfall.Covers(followed.CoverPercent),
		From:       timeIn(advice.Zone, followed.From),
		To:         timeIn(advice.Zone, max(followed.From, followed.To)),
		Saving:     followed.Saving().String(),
		Before:     newAdviceOutcome(followed.Before),
		Actual:     newAdviceOutcome(followed.Actual),
	}
	if followed.CoverPercent > 0 {
		view.CoverPercent = followed.CoverPercent.String()
	}
	view.Sentence = fmt.Sprintf("Advice was applied at %s.%s", view.AppliedAt, view.result(followed))
	return view
}

func (view *FollowedAdvice) result(followed *advisor.Followed) string {
	if followed.Empty() {
		return ""
	}
	since := "then"
	if followed.From != followed.Applied {
		since = view.From.String()
	}
	effect := "saved " + withCurrency(followed.Saving())
	if followed.Saving().Minor.Sign() < 0 {
		effect = "cost " + withCurrency(followed.Saving().Negated()) + " more"
	}
	cover := ""
	if view.CoverPercent != "" && view.Actual.Shortfall.MeteredMinutes > 0 {
		cover = fmt.Sprintf(", and covered %s%% of the minutes where %s%% was promised",
			view.Actual.Shortfall.CoveredPercent, view.CoverPercent)
	}
	return fmt.Sprintf(" Since %s it has %s%s.", since, effect, cover)
}
