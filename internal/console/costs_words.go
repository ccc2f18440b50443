package console

import (
	"fmt"
	"math/big"
	"strings"
	"time"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/exporter/report"
	"poolmeter/rating/costs"
)

func isOneMonth(dates costs.Range) bool { return dates == costs.MonthRange(dates.From.Month()) }

// rangeLabel prints a range like "March 2026" or "1 Mar – 7 Mar 2026".
func rangeLabel(dates costs.Range) string {
	const withYear = "2 Jan 2006"
	last := dates.To - 1
	switch {
	case isOneMonth(dates):
		return monthName(dates.From.Month())
	case dates.From == last:
		return formatDate(last, withYear)
	case formatDate(dates.From, "2006") == formatDate(last, "2006"):
		return formatDate(dates.From, "2 Jan") + " – " + formatDate(last, withYear)
	}
	return formatDate(dates.From, withYear) + " – " + formatDate(last, withYear)
}

// beforeLabel names what a breakdown is compared with, or nothing.
func beforeLabel(breakdown *costs.Breakdown, zone *civil.Zone) string {
	switch {
	case breakdown.Before == nil:
		return ""
	case breakdown.BeforeUntil == civil.Never:
		return rangeLabel(*breakdown.Before)
	}
	return rangeLabel(*breakdown.Before) + ", up to " + zone.Time(breakdown.BeforeUntil).Format("2 Jan 15:04")
}

// valueLabel prints a row's value in a dimension.
func valueLabel(dimension costs.Dimension, value string) string {
	if value == "" {
		return fmt.Sprintf("(no %s)", dimension)
	}
	layouts := map[costs.Dimension][2]string{
		costs.Month: {"2006-01", "January 2006"},
		costs.Day:   {time.DateOnly, "Mon 2 Jan 2006"},
		costs.Hour:  {time.RFC3339, "Mon 2 Jan 2006, 15:04 -07:00"},
	}[dimension]
	if at, err := time.Parse(layouts[0], value); err == nil {
		return at.Format(layouts[1])
	}
	return value
}

// rowLabel is valueLabel for one of a row's values. It keeps a team's scans and fees from looking like a queue.
func rowLabel(dimension costs.Dimension, row costs.Row, position int) string {
	label := valueLabel(dimension, row.Values[position])
	if dimension == costs.Queue && row.ScansAndFeesOnly {
		return "(scans and fees of " + label + ")"
	}
	return label
}

var meaningOfChargebackRow = map[catalog.Key]string{
	catalog.Idle.Key:       "Capacity that was paid for and that nobody used",
	catalog.Unmetered.Key:  "Capacity that was paid for while usage was missing, so nobody knows who used it",
	catalog.Unassigned.Key: "Use, scans or fees that name no queue or team",
}

var meaningOfNoValue = map[costs.Dimension]string{
	costs.Team:  "Queues, scans and manual lines that have no team",
	costs.Queue: "Credits and charges that people added",
	costs.Pool:  "Scans, fees, manual lines, and packages that no pool drew from",
	costs.Kind:  "Use that nothing bills",
	costs.User:  "Cost that no job with a user bears, such as idle capacity, fees or use that was only sampled",
	costs.Job:   "Cost that no job bears, such as idle capacity, fees or use that was only sampled",
	costs.Day:   "Manual lines, which have only a month, and earlier days that this range has no match for",
	costs.Hour:  "Manual lines, which have only a month, and earlier hours that this range has no match for",
}

// meaningOf explains a name in brackets, and is empty for any other.
func meaningOf(dimension costs.Dimension, value string) string {
	if value == "" {
		if meaning, ok := meaningOfNoValue[dimension]; ok {
			return meaning
		}
		return "Cost that no job with this label bears"
	}
	if dimension == costs.Team || dimension == costs.Queue {
		return meaningOfChargebackRow[catalog.NameOf(value).Key]
	}
	return ""
}

// causeWords has a cause's name where it adds cost, and where it saves some.
var causeWords = map[costs.Cause]struct{ more, less string }{
	costs.Use:          {more: "More use", less: "Less use"},
	costs.IdleCapacity: {more: "More idle capacity", less: "Less idle capacity"},
	costs.Unmetered:    {more: "More unmetered capacity", less: "Less unmetered capacity"},
	costs.Price:        {more: "Higher prices", less: "Lower prices"},
	costs.CapacityMix:  {more: "A dearer mix of capacity", less: "A cheaper mix of capacity"},
	costs.MonthLength:  {more: "A subscription spread over fewer days", less: "A subscription spread over more days"},
	costs.QueueAdded:   {more: "New queues", less: "New queues"},
	costs.QueueRemoved: {more: "Removed queues", less: "Removed queues"},
	costs.TeamChange:   {more: "Queues that joined the team", less: "Queues that left the team"},
	costs.Packages:     {more: "More for packages", less: "Less for packages"},
	costs.Discounts:    {more: "Less discount", less: "More discount"},
	costs.Fees:         {more: "Higher fees", less: "Lower fees"},
	costs.ManualLines:  {more: "Credits and charges", less: "Credits and charges"},
	costs.Rounding:     {more: "Rounding", less: "Rounding"},
}

func causeLabel(cause costs.CauseAmount) string {
	if cause.Amount.Minor.Sign() < 0 {
		return causeWords[cause.Cause].less
	}
	return causeWords[cause.Cause].more
}

// changePercent is empty where nothing changed, or there was no cost to compare with.
func changePercent(comparison *costs.Comparison) string {
	if comparison.Change.IsZero() || comparison.Previous.Minor.Sign() <= 0 {
		return ""
	}
	hundredfold := new(big.Int).Mul(comparison.Change.Minor, big.NewInt(100))
	text := new(big.Rat).SetFrac(hundredfold, comparison.Previous.Minor).FloatString(1)
	return report.Signed(strings.Replace(text, "-0.0", "0.0", 1)) + "%"
}
