package scheduler

import (
	"slices"

	"poolmeter/catalog/civil"
)

// Status is where a run stands.
type Status string

// The statuses of a run.
const (
	Initializing      Status = "initializing"
	ScalingOut        Status = "scaling-out"
	ScaleOutSucceeded Status = "scale-out-succeeded"
	ScalingIn         Status = "scaling-in"
	ScaleInSucceeded  Status = "scale-in-succeeded"
	ForceStopped      Status = "force-stopped"
	ScaleOutTimeout   Status = "scale-out-timeout"
	ScaleInTimeout    Status = "scale-in-timeout"
	Skipped           Status = "skipped"
	Cancelled         Status = "cancelled"
)

// StatusMeaning says in a sentence what a status means.
type StatusMeaning struct {
	Status  Status
	Meaning string
}

// StatusMeanings has every status, in the order of a run's life.
var StatusMeanings = []StatusMeaning{
	{Status: Initializing, Meaning: "It starts within 30 minutes. Only disabling its schedule can still cancel it."},
	{Status: ScalingOut, Meaning: "It has started, but is not yet at its full size. Nothing is billed until it is."},
	{Status: ScaleOutSucceeded, Meaning: "It is at its full size, and is being billed."},
	{Status: ScalingIn, Meaning: "Its plan end has passed. What is still in use is billed until it is released."},
	{Status: ScaleInSucceeded, Meaning: "It ended normally."},
	{Status: ForceStopped, Meaning: "Someone ended it early."},
	{Status: ScaleOutTimeout, Meaning: "It never reached its full size, so it is free."},
	{Status: ScaleInTimeout, Meaning: "It has ended, but scaling in took over an hour."},
	{Status: Skipped, Meaning: "It could not take place, for the reason given, and is free."},
	{Status: Cancelled, Meaning: "Its schedule was disabled or its pool ended before its start, so it is free."},
}

func (p Progress) status(now civil.Instant) Status {
	started := p.ActualStart != civil.Never
	switch {
	case now < p.PlanStart:
		return Initializing
	case now < p.Bounds().To && started:
		return ScaleOutSucceeded
	case now < p.Bounds().To:
		return ScalingOut
	case started && p.ActualEnd == civil.Never:
		return ScalingIn
	case p.Stopped:
		return ForceStopped
	case !started:
		return ScaleOutTimeout
	case p.ActualEnd-p.PlanEnd > scaleInTimeout:
		return ScaleInTimeout
	}
	return ScaleInSucceeded
}

// Stage is a time in which a run had one status.
type Stage struct {
	civil.Span
	Status Status
}

// Stages lists the run's statuses from its initializing until a day after its plan end, as far as they are known.
func (p Progress) Stages() []Stage {
	end := p.billableSpan().To
	changes := []civil.Instant{
		p.PlanStart - initializing,
		p.PlanStart,
		min(p.ActualStart, end),
		p.Bounds().To,
		min(p.ActualEnd, end),
		end,
	}
	slices.Sort(changes)
	var stages []Stage
	for i, t := range changes[:len(changes)-1] {
		stages = append(stages, Stage{Span: civil.Span{From: t, To: changes[i+1]}, Status: p.asKnownAt(t).status(t)})
	}
	return stages
}

// asKnownAt leaves out what happened after t.
func (p Progress) asKnownAt(t civil.Instant) Progress {
	if t < p.ActualStart {
		p.ActualStart = civil.Never
	}
	if t < p.ActualEnd {
		p.ActualEnd = civil.Never
	}
	return p
}
