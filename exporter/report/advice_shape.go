package report

import (
	"slices"
	"time"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/rating/advisor"
)

// ShapeAdvice is advice on schedules or on policies, with the subscription that suits them.
type ShapeAdvice struct {
	Recommendation
	SubscribedCU        catalog.CU       `json:"subscription_cu"`
	CurrentSubscribedCU catalog.CU       `json:"current_subscription_cu"`
	Runs                []AdvisedRun     `json:"runs,omitempty"`
	CurrentRuns         []AdvisedRun     `json:"current_runs,omitempty"`
	Maximums            []AdvisedMaximum `json:"maximums,omitempty"`
	IdlestQueue         string           `json:"idlest_queue,omitempty"`
	// CurrentHolds is true if the newest catalog can be expected to keep the cover.
	CurrentHolds bool             `json:"current_holds"`
	Forecasts    []AdviceForecast `json:"forecasts"`
	// Fitted is the earlier part of the range, and HeldOut its latest days.
	Fitted        AdviceTrial `json:"fitted"`
	HeldOut       AdviceTrial `json:"held_out"`
	Fixed         *CostPoint  `json:"fixed,omitempty"`
	ForesightCost string      `json:"foresight_cost,omitempty"`
}

// AdvisedRun is a schedule with its plan.
type AdvisedRun struct {
	Days      string     `json:"days"`
	Period    string     `json:"period"`
	ElasticCU catalog.CU `json:"elastic_cu"`
	Except    []string   `json:"except,omitempty"`
}

// AdvisedMaximum is a queue's proposed maximums.
type AdvisedMaximum struct {
	Queue string `json:"queue"`
	// MaxCU has the highest of the week for each hour of the day.
	MaxCU  [24]catalog.CU  `json:"max_cu"`
	ByDays []DailyMaximums `json:"by_days"`
}

// DailyMaximums has a queue's proposed and current maximum in each hour of some weekdays.
type DailyMaximums struct {
	Days         string         `json:"days"`
	MaxCU        [24]catalog.CU `json:"max_cu"`
	CurrentMaxCU [24]catalog.CU `json:"current_max_cu"`
}

// AdviceForecast says how the forecast of the pool, or of one queue, came about.
type AdviceForecast struct {
	Queue               string `json:"queue,omitempty"`
	HistoryDays         int    `json:"history_days"`
	WeeklyGrowthPercent string `json:"weekly_growth_percent"`
	MarginPercent       string `json:"margin_percent"`
	Backtests           int    `json:"backtests"`
	BacktestsHeld       int    `json:"backtests_held"`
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
	view.Runs = runsOf(schedules.Proposed, advice.Zone.Date(advice.Span.To))
	view.CurrentRuns = runsOf(schedules.Current, advice.Zone.Date(advice.Span.To))
	view.addScheduleWords(advice)
	return view
}

func newPolicyAdvice(advice *advisor.Advice) *ShapeAdvice {
	policies := advice.Policies
	view := newShapeAdvice(policies, advice.Zone)
	for i := range policies.Proposed.Queues {
		view.Maximums = append(view.Maximums, newAdvisedMaximum(&policies.Current.Queues[i], &policies.Proposed.Queues[i]))
	}
	view.IdlestQueue = policies.Idlest.Text
	view.addPolicyWords(advice)
	return view
}

// runsOf lists the schedules that still run on or after a date.
func runsOf(pool *catalog.Pool, date civil.Date) []AdvisedRun {
	var runs []AdvisedRun
	for _, schedule := range pool.Schedules {
		if !schedule.Disabled && schedule.Until >= date {
			runs = append(runs, AdvisedRun{
				Days:      schedule.Days.String(),
				Period:    schedule.Period.String(),
				ElasticCU: pool.Plan(schedule.Plan.Key).ElasticCU,
				Except:    schedule.Except.Entries(),
			})
		}
	}
	return runs
}

// newAdvisedMaximum joins the weekdays that are alike, both now and in the proposal.
func newAdvisedMaximum(current, proposed *catalog.Queue) AdvisedMaximum {
	view := AdvisedMaximum{Queue: proposed.Name.Text}
	currentWeek := advisor.UsualMaximums(current)
	proposedWeek := advisor.UsualMaximums(proposed)
	var weekdays []catalog.Weekdays
	for sinceMonday := range time.Weekday(7) {
		weekday := (time.Monday + sinceMonday) % 7
		day := DailyMaximums{MaxCU: proposedWeek[weekday], CurrentMaxCU: currentWeek[weekday]}
		if !slices.Contains(view.ByDays, day) {
			view.ByDays = append(view.ByDays, day)
			weekdays = append(weekdays, 0)
		}
		weekdays[slices.Index(view.ByDays, day)] |= 1 << weekday
		for hour, maximum := range day.MaxCU {
			view.MaxCU[hour] = max(view.MaxCU[hour], maximum)
		}
	}
	for i, days := range weekdays {
		view.ByDays[i].Days = days.String()
	}
	return view
}

func newAdviceForecast(coming advisor.Forecast) AdviceForecast {
	return AdviceForecast{
		Queue:               coming.Queue.Text,
		HistoryDays:         coming.HistoryDays,
		WeeklyGrowthPercent: percentOf(coming.WeeklyGrowth),
		MarginPercent:       percentOf(coming.Margin),
		Backtests:           coming.Origins,
		BacktestsHeld:       coming.OriginsHeld,
	}
}

// newShapeAdvice fills in what advice on schedules and on policies have in common.
func newShapeAdvice(reshaping *advisor.Reshaping, zone *civil.Zone) *ShapeAdvice {
	return &ShapeAdvice{
		Recommendation:      newRecommendation(reshaping.Piece),
		SubscribedCU:        reshaping.Proposed.Subscription.CU,
		CurrentSubscribedCU: reshaping.SubscribedCU,
		CurrentHolds:        reshaping.CurrentHolds,
		Forecasts:           mapList(reshaping.Forecasts, newAdviceForecast),
		Fitted:              newAdviceTrial(reshaping.Fitted, zone),
		HeldOut:             newAdviceTrial(reshaping.HeldOut, zone),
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
