package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"poolmeter/catalog/civil"
	"poolmeter/rating/advisor"
)

// monthFlag is --month.
type monthFlag struct {
	month *civil.Month // nil if the flag was left out
}

// newMonthFlag adds a --month that defaults to the running one.
func newMonthFlag(cmd *cobra.Command) *monthFlag {
	f := &monthFlag{}
	cmd.Flags().Var(f, "month", "the month, like 2026-03 (default: the running one)")
	return f
}

func newMonthFlagWithoutDefault(cmd *cobra.Command) *monthFlag {
	f := &monthFlag{}
	cmd.Flags().Var(f, "month", "the month, like 2026-03")
	return f
}

func (f *monthFlag) String() string { return "" }

func (f *monthFlag) Type() string { return "month" }

func (f *monthFlag) Set(text string) error {
	month, err := civil.ParseMonth(text)
	if err != nil {
		return err
	}
	f.month = &month
	return nil
}

// in returns the given month, or else the one that is running in the zone.
func (f *monthFlag) in(zone *civil.Zone, now civil.Instant) civil.Month {
	if f.month == nil {
		return zone.Date(now).Month()
	}
	return *f.month
}

// dateFlag is a day of the calendar.
type dateFlag struct {
	date *civil.Date // nil if the flag was left out
}

func newDateFlag(cmd *cobra.Command, name, usage string) *dateFlag {
	f := &dateFlag{}
	cmd.Flags().Var(f, name, usage)
	return f
}

func (f *dateFlag) String() string { return "" }

func (f *dateFlag) Type() string { return "date" }

func (f *dateFlag) Set(text string) error {
	date, err := civil.ParseDate(strings.TrimSpace(text), civil.UnknownOrder)
	if err != nil {
		return fmt.Errorf("it %w", err)
	}
	f.date = &date
	return nil
}

// timeFlag is a time as it was typed. Without an offset, it needs a zone to become an instant.
type timeFlag struct {
	stamp *civil.Stamp // nil if the flag was left out
}

func newTimeFlag(cmd *cobra.Command, name, usage string) *timeFlag {
	f := &timeFlag{}
	cmd.Flags().Var(f, name, usage)
	return f
}

func (f *timeFlag) String() string { return "" }

func (f *timeFlag) Type() string { return "time" }

func (f *timeFlag) Set(text string) error {
	stamp, err := civil.ParseStamp(strings.TrimSpace(text), civil.UnknownOrder)
	if err != nil {
		return fmt.Errorf("it %w", err)
	}
	f.stamp = &stamp
	return nil
}

// in returns the instant in a zone, or nil if the flag was left out.
func (f *timeFlag) in(zone *civil.Zone) *civil.Instant {
	if f.stamp == nil {
		return nil
	}
	instant, _ := f.stamp.In(zone)
	return &instant
}

// or returns the instant in a zone, or the fallback if the flag was left out.
func (f *timeFlag) or(fallback civil.Instant, zone *civil.Zone) civil.Instant {
	if f.stamp == nil {
		return fallback
	}
	return *f.in(zone)
}

// timeOrClockFlag is a time that may also be a time of today, like 18:00.
type timeOrClockFlag struct {
	timeFlag
	secondOfToday *int64 // nil unless the date was left out
}

func newTimeOrClockFlag(cmd *cobra.Command, name, usage string) *timeOrClockFlag {
	f := &timeOrClockFlag{}
	cmd.Flags().Var(f, name, usage)
	return f
}

func (f *timeOrClockFlag) Set(text string) error {
	clock, err := time.Parse("15:04", strings.TrimSpace(text))
	if err != nil {
		f.secondOfToday = nil
		return f.timeFlag.Set(text)
	}
	f.secondOfToday = new(int64(clock.Hour())*civil.Hour + int64(clock.Minute())*civil.Minute)
	return nil
}

// in returns the instant in a zone, or nil if the flag was left out.
func (f *timeOrClockFlag) in(zone *civil.Zone, now civil.Instant) *civil.Instant {
	if f.secondOfToday == nil {
		return f.timeFlag.in(zone)
	}
	return new(zone.At(zone.Date(now), *f.secondOfToday))
}

// rangeFlags are --from and --to.
type rangeFlags struct{ from, to *timeFlag }

const (
	fromUsage = "the start, like 2026-03-01 or 2026-03-01T09:00:00Z"
	toUsage   = "the end, which is not included"
)

// newRangeFlags adds a range that ends now by default. The help of --from ends in fromDefault.
func newRangeFlags(cmd *cobra.Command, fromDefault string) rangeFlags {
	return rangeFlags{
		from: newTimeFlag(cmd, "from", fromUsage+fromDefault),
		to:   newTimeFlag(cmd, "to", toUsage+" (default: now)"),
	}
}

// in returns the range in a zone. Without --from it lasts defaultSeconds.
func (f rangeFlags) in(zone *civil.Zone, now civil.Instant, defaultSeconds int64) (civil.Span, error) {
	to := f.to.or(now, zone)
	from := f.from.or(to.Add(-defaultSeconds), zone)
	if from >= to {
		return civil.Span{}, fmt.Errorf("--from %s must be before --to %s", zone.Format(from), zone.Format(to))
	}
	return civil.Span{From: from, To: to}, nil
}

// weeksFlags are --from and --to, which default to the last four whole weeks.
type weeksFlags rangeFlags

func newWeeksFlags(cmd *cobra.Command) weeksFlags {
	return weeksFlags{
		from: newTimeFlag(cmd, "from", fromUsage+" (default: four weeks before --to)"),
		to:   newTimeFlag(cmd, "to", toUsage+" (default: now with --from, and else the start of this week)"),
	}
}

func (f weeksFlags) in(zone *civil.Zone, now civil.Instant) (civil.Span, error) {
	if f.from.stamp == nil && f.to.stamp == nil {
		return advisor.LastWeeks(zone, now)
	}
	return rangeFlags(f).in(zone, now, 28*civil.Day)
}
