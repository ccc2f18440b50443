package report

import (
	"cmp"

	"poolmeter/catalog"
	"poolmeter/internal/refusal"
	"poolmeter/rating/advisor"
)

// Advices is the advice for several pools.
type Advices []Advice

// Advice is the advice for one pool. Amounts are before tax.
type Advice struct {
	Pool         string       `json:"pool"`
	Unit         catalog.Unit `json:"unit,omitempty"`
	Currency     string       `json:"currency"`
	From         Time         `json:"from"`
	To           Time         `json:"to"`
	CoverPercent string       `json:"cover_percent"`
	BaseRevision int64        `json:"base_revision"`
	// CatalogChanged is set if the pool's catalog changed after the range began.
	CatalogChanged *Time `json:"catalog_changed,omitempty"`
	// Recommendation is the one thing to do. It repeats one of the four topics, and is null if all are skipped.
	Recommendation *Recommendation     `json:"recommendation"`
	Subscription   *SubscriptionAdvice `json:"subscription"`
	Schedules      *ShapeAdvice        `json:"schedules,omitempty"`
	Policies       *ShapeAdvice        `json:"policies,omitempty"`
	Package        *PackageAdvice      `json:"package,omitempty"`
	Skipped        []SkippedAdvice     `json:"skipped"`
	Followed       *FollowedAdvice     `json:"followed,omitempty"`
}

// SkippedAdvice says why a topic has no advice.
type SkippedAdvice struct {
	Topic  advisor.Topic `json:"topic"`
	Reason string        `json:"reason"`
}

// Recommendation is what every piece of advice has.
type Recommendation struct {
	Topic         advisor.Topic `json:"topic"`
	Sentence      string        `json:"sentence"`
	Notes         []string      `json:"notes"`
	MonthlySaving string        `json:"monthly_saving"`
	Keep          bool          `json:"keep"`
	// Writable is true if following the advice is a change that poolmeter can write into the catalog.
	Writable bool `json:"writable"`
}

// SubscriptionAdvice prices constant subscriptions over the range.
type SubscriptionAdvice struct {
	CurrentCU   catalog.CU `json:"current_cu"`
	CurrentCost string     `json:"current_cost"`
	BestCU      catalog.CU `json:"best_cu"`
	BestCost    string     `json:"best_cost"`
	// NewestCU and AdvisedCU are what the recommendation is about. The four above are about the range as it was.
	NewestCU  catalog.CU `json:"newest_cu"`
	AdvisedCU catalog.CU `json:"advised_cu"`
	Recommendation
	BreakEvenPercent string      `json:"break_even_percent,omitempty"`
	Curve            []CostPoint `json:"curve"`
}

// CostPoint is the cost with one size.
type CostPoint struct {
	CU   catalog.CU `json:"cu"`
	Cost string     `json:"cost"`
}

// NewAdvices returns the view of a review.
func NewAdvices(review *advisor.Review, wording refusal.Wording) Advices {
	return mapList(review.Pools, func(advice *advisor.Advice) Advice {
		return newAdvice(advice, review.BaseRevision, wording)
	})
}

func newAdvice(advice *advisor.Advice, baseRevision int64, wording refusal.Wording) Advice {
	skipped := mapList(advice.Skipped, func(skipped advisor.Skipped) SkippedAdvice {
		return SkippedAdvice{Topic: skipped.Topic, Reason: skipped.Reason + wording.Advice(skipped.Remedies)}
	})
	view := Advice{
		Pool:         advice.Pool.Text,
		Unit:         advice.Unit,
		Currency:     advice.Currency.Code,
		From:         timeIn(advice.Zone, advice.Span.From),
		To:           timeIn(advice.Zone, advice.Span.To),
		CoverPercent: advice.CoverPercent.String(),
		BaseRevision: baseRevision,
		Skipped:      skipped,
	}
	if advice.Changed != nil {
		view.CatalogChanged = new(timeIn(advice.Zone, *advice.Changed))
	}
	if advice.Subscription != nil {
		view.Subscription = newSubscriptionAdvice(advice)
	}
	if advice.Schedules != nil {
		view.Schedules = newScheduleAdvice(advice)
	}
	if advice.Policies != nil {
		view.Policies = newPolicyAdvice(advice)
	}
	if advice.Package != nil {
		view.Package = newPackageAdvice(advice, wording)
	}
	if advice.Followed != nil {
		view.Followed = newFollowedAdvice(advice)
	}
	if recommended := advice.Recommended(); recommended != nil {
		view.Recommendation = view.OnTopic(recommended.Topic)
	}
	return view
}

// OnTopic returns the words on a topic that the pool has advice on.
func (a Advice) OnTopic(topic advisor.Topic) *Recommendation {
	switch topic {
	case advisor.OnSubscription:
		return &a.Subscription.Recommendation
	case advisor.OnPackage:
		return &a.Package.Recommendation
	default:
		return &a.Shape().Recommendation
	}
}

// Shape returns the advice on schedules or on policies, whichever sizes the pool. It may be nil.
func (a Advice) Shape() *ShapeAdvice { return cmp.Or(a.Schedules, a.Policies) }

// Recommends reports whether a topic is the pool's one recommendation.
func (a Advice) Recommends(topic advisor.Topic) bool {
	return a.Recommendation != nil && a.Recommendation.Topic == topic
}

// SubscriptionIsBackground reports whether only the costs by size are shown, so that no step competes with the
// recommendation.
func (a Advice) SubscriptionIsBackground() bool {
	shape := a.Shape()
	if shape == nil || !a.Recommends(shape.Topic) {
		return false
	}
	keepsBoth := shape.Keep && shape.CurrentHolds && a.Subscription != nil && a.Subscription.Keep
	return !keepsBoth
}

// newRecommendation leaves the sentence and the notes to its caller.
func newRecommendation(piece advisor.Piece) Recommendation {
	return Recommendation{
		Topic:         piece.Topic,
		Notes:         []string{},
		MonthlySaving: piece.MonthlySaving.String(),
		Keep:          piece.Keep,
		Writable:      piece.Writable(),
	}
}

func newSubscriptionAdvice(advice *advisor.Advice) *SubscriptionAdvice {
	subscription := advice.Subscription
	view := &SubscriptionAdvice{
		CurrentCU:      subscription.Current.CU,
		CurrentCost:    subscription.Current.Cost.String(),
		BestCU:         subscription.Best.CU,
		BestCost:       subscription.Best.Cost.String(),
		NewestCU:       subscription.FromCU,
		AdvisedCU:      subscription.ToCU,
		Recommendation: newRecommendation(subscription.Piece),
		Curve:          mapList(subscription.Curve, newCostPoint),
	}
	if subscription.BreakEvenPercent != nil {
		view.BreakEvenPercent = subscription.BreakEvenPercent.FloatString(1)
	}
	view.addWords(advice)
	return view
}

func newCostPoint(point advisor.Point) CostPoint {
	return CostPoint{CU: point.CU, Cost: point.Cost.String()}
}
