package report

import (
	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/scheduler"
)

// Preview is a pool's planned CUs and their allocation through some days.
type Preview []Range

// Range is a time with one planned size and one allocation.
type Range struct {
	From         Time                  `json:"from"`
	To           Time                  `json:"to"`
	PlannedCU    catalog.CU            `json:"planned_cu"`
	SubscribedCU catalog.CU            `json:"subscribed_cu"`
	Queues       map[string]catalog.CU `json:"queues"`
	Unit         catalog.Unit          `json:"unit,omitempty"`
	Boosts       []int64               `json:"boosts,omitempty"` // by number

	billedByUse bool
}

// NewPreview returns the view of ranges.
func NewPreview(ranges []scheduler.Range, zone *civil.Zone) Preview {
	return mapList(ranges, func(planned scheduler.Range) Range { return newRange(planned, zone) })
}

func newRange(planned scheduler.Range, zone *civil.Zone) Range {
	queues := make(map[string]catalog.CU, len(planned.Allocations))
	for _, allocation := range planned.Allocations {
		queues[allocation.Queue.Name.Text] = allocation.CU
	}
	return Range{
		From:         timeIn(zone, planned.From),
		To:           timeIn(zone, planned.To),
		PlannedCU:    planned.PlannedCU,
		SubscribedCU: planned.SubscribedCU,
		Queues:       queues,
		Boosts:       boostNumbers(planned.Boosts),
	}
}

// History is a pool's runs, by plan start.
type History []Run

// Run is one schedule on one date.
type Run struct {
	Schedule     string       `json:"schedule"`
	Plan         string       `json:"plan"`
	ElasticCU    catalog.CU   `json:"elastic_cu"`
	PlanStart    Time         `json:"plan_start"`
	PlanEnd      Time         `json:"plan_end"`
	ActualStart  Time         `json:"actual_start"`
	ActualEnd    Time         `json:"actual_end"`
	StartAssumed bool         `json:"start_assumed"`
	Status       string       `json:"status"`
	Reason       string       `json:"reason,omitempty"`
	Unit         catalog.Unit `json:"unit,omitempty"`
	Stop         *RunStop     `json:"stop,omitempty" doc:"It is there from the moment of the stop, whatever the status."`
	Billed       []RunCharge  `json:"billed,omitempty" doc:"The run's part of each invoice line. Only a history has it."`

	// These add up Billed, for the terminal.
	billedQuantity, cost string
}

// NewHistory returns the view of runs.
func NewHistory(runs []scheduler.Progress, zone *civil.Zone) History {
	return mapList(runs, func(run scheduler.Progress) Run {
		return Run{
			Schedule:     run.Schedule.Text,
			Plan:         run.Plan.Text,
			ElasticCU:    run.ElasticCU,
			PlanStart:    timeIn(zone, run.PlanStart),
			PlanEnd:      timeIn(zone, run.PlanEnd),
			ActualStart:  timeIn(zone, run.ActualStart),
			ActualEnd:    timeIn(zone, run.ActualEnd),
			StartAssumed: run.StartAssumed,
			Status:       string(run.Status),
			Reason:       run.Reason,
			Stop:         newRunStop(run.Run, zone),
		}
	})
}

// Stopped is a run after a stop.
type Stopped struct {
	Pool      string `json:"pool"`
	Schedule  string `json:"schedule"`
	PlanStart Time   `json:"plan_start"`
	PlanEnd   Time   `json:"plan_end"`
	// LedgerOnly is true for a pool without a driver.
	LedgerOnly bool `json:"ledger_only"`
}

// NewStopped returns the view of a stopped run.
func NewStopped(pool *catalog.Timeline, run scheduler.Run) Stopped {
	zone := pool.Near(run.PlanStart).Zone
	return Stopped{
		Pool:       pool.Name.Text,
		Schedule:   run.Schedule.Text,
		PlanStart:  timeIn(zone, run.PlanStart),
		PlanEnd:    timeIn(zone, run.PlanEnd),
		LedgerOnly: pool.Driver.Key == "",
	}
}

// Resizes are the changes of a pool's size and allocation, in order.
type Resizes []Resize

// Resize is one change, and what came of it.
type Resize struct {
	At     Time         `json:"at"`
	FromCU catalog.CU   `json:"from_cu"`
	ToCU   catalog.CU   `json:"to_cu"`
	Why    string       `json:"why"`
	Change string       `json:"change,omitempty"`
	Result string       `json:"result"`
	Unit   catalog.Unit `json:"unit,omitempty"`
}

// NewResizes returns the view of resizes.
func NewResizes(resizes []scheduler.Resize, zone *civil.Zone) Resizes {
	return mapList(resizes, func(resize scheduler.Resize) Resize {
		return Resize{
			At:     timeIn(zone, resize.At),
			FromCU: resize.FromCU,
			ToCU:   resize.ToCU,
			Why:    resize.Why,
			Change: resize.Change,
			Result: resize.Result,
		}
	})
}
