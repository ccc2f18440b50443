package report

import (
	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/rating/advisor"
)

// ShapeAdvice is advice on schedules or on policies.
type ShapeAdvice struct {
	Recommendation
	SubscribedCU  catalog.CU       `json:"subscription_cu"`
	Runs          []AdvisedRun     `json:"runs,omitempty"`
	Maximums      []AdvisedMaximum `json:"maximums,omitempty"`
	IdlestQueue   string           `json:"idlest_queue,omitempty"`
	Fitted        AdviceTrial      `json:"fitted"`
	HeldOut       AdviceTrial      `json:"held_out"`
	Fixed         *CostPoint       `json:"fixed,omitempty"`
	ForesightCost string           `json:"foresight_cost,omitempty"`
}

// AdvisedRun is a proposed schedule with its plan.
type AdvisedRun struct {
	Days      string     `json:"days"`
	Period    string     `json:"period"`
	ElasticCU catalog.CU `json:"elastic_cu"`
}

// AdvisedMaximum is a queue's proposed maximum in each hour of the day.
type AdvisedMaximum struct {
	Queue string         `json:"queue"`
	MaxCU [24]catalog.CU `json:"max_cu"`
}

// AdviceTrial sets the current catalog against the proposal over a part of the range.
type AdviceTrial struct {
	From     Time          `json:"from"`
	To       Time          `json:"to"`
	Saving   string        `json:"saving"`
	Current  AdviceOutcome `json:"current"`
	Proposed AdviceOutcome `json:"proposed"`
}

// AdviceOutcome is what a catalog costs, and the use that does not fit under it.
type AdviceOutcome struct {
	Cost      string    `json:"cost"`
	Shortfall Shortfall `json:"shortfall"`
}

func newScheduleAdvice(advice *advisor.Advice) *ShapeAdvice {
	schedules := advice.Schedules
	view := newShapeAdvice(schedules, advice.Zone)
	view.Fixed = new(newCostPoint(schedules.Fixed))
	view.ForesightCost = schedules.Foresight.String()
	view.Runs = mapList(schedules.Proposed.Schedules, func(schedule catalog.Schedule) AdvisedRun {
		plan := schedules.Proposed.Plan(schedule.Plan.Key)
		return AdvisedRun{Days: schedule.Days.String(), Period: schedule.Period.String(), ElasticCU: plan.ElasticCU}
	})
	view.addScheduleWords(advice)
	return view
}

func newPolicyAdvice(advice *advisor.Advice) *ShapeAdvice {
	policies := advice.Policies
	view := newShapeAdvice(policies, advice.Zone)
	view.Maximums = mapList(policies.Proposed.Queues, newAdvisedMaximum)
	view.IdlestQueue = policies.Idlest.Text
	view.addPolicyWords(advice)
	return view
}

func newAdvisedMaximum(queue catalog.Queue) AdvisedMaximum {
	maximum := AdvisedMaximum{Queue: queue.Name.Text}
	for hour := range maximum.MaxCU {
		maximum.MaxCU[hour] = queue.PolicyAt(civil.WallHour(hour)).MaxCU
	}
	return maximum
}

// newShapeAdvice fills in what advice on schedules and on policies have in common.
func newShapeAdvice(reshaping *advisor.Reshaping, zone *civil.Zone) *ShapeAdvice {
	return &ShapeAdvice{
		Recommendation: newRecommendation(reshaping.Piece),
		SubscribedCU:   reshaping.Proposed.Subscription.CU,
		Fitted:         newAdviceTrial(reshaping.Fitted, zone),
		HeldOut:        newAdviceTrial(reshaping.HeldOut, zone),
	}
}

func newAdviceTrial(trial advisor.Trial, zone *civil.Zone) AdviceTrial {
	return AdviceTrial{
		From:     timeIn(zone, trial.From),
		To:       timeIn(zone, trial.To),
		Saving:   trial.Saving().String(),
		Current:  newAdviceOutcome(trial.Current),
		Proposed: newAdviceOutcome(trial.Proposed),
	}
}

func newAdviceOutcome(outcome advisor.Outcome) AdviceOutcome {
	return AdviceOutcome{Cost: outcome.Cost.String(), Shortfall: newShortfall(outcome.Shortfall)}
}
