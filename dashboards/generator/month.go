package generator

import (
	"fmt"
	"strings"
)

// Grafana cuts a range such as "Previous month" on the viewer's clock, which can be 26 hours from an account's.
// The hidden variables here work out which month was meant, from the two ends of the range alone:
//
//   - A range that starts as a month does in some zone is a calendar range. It takes in whole months of each account.
//   - Any other range stays as it is, and its month is the latest that a chosen account has begun by its end.

// inMonthTitle ends the title of a panel that shows the month's costs.
const inMonthTitle = " (${month:date:YYYY-MM}, $currency)"

// Clocks run from 12 hours behind UTC to 14 ahead, by quarters of an hour.
const (
	mostSecondsBehind = "43200"
	mostSecondsAhead  = "50400"
	zoneStepMillis    = "900000"
	daySeconds        = "86400"
	halfMonthSeconds  = "1296000"
)

// hiddenVariable is a number that a query works out. A time is in Unix seconds.
type hiddenVariable struct{ name, promQL, sql string }

// monthVariables are in order: each may use those before it.
func monthVariables(withCurrency bool) []hiddenVariable {
	matchers := []string{accountMatcher}
	condition := accountChosen
	if withCurrency {
		matchers = append(matchers, currencyMatcher)
		condition += " AND " + currencyChosen
	}
	return []hiddenVariable{
		firstMonthVariable(), inMonthVariable(matchers, condition), monthEndVariable(), monthVariable(),
		untilVariable(), ratedVariable(matchers), rangeSecondsVariable(),
	}
}

// firstMonthVariable is when a calendar range's first month starts in UTC. It is 0 for any other range.
func firstMonthVariable() hiddenVariable {
	const latestClock = "$__from / 1000 + " + mostSecondsAhead
	const earliestClock = "$__from / 1000 - " + mostSecondsBehind
	const isOnAZoneStep = "$__from % " + zoneStepMillis
	at := "vector(" + latestClock + ")"
	monthStart := fmt.Sprintf("(floor(%s / %[2]s) - day_of_month(%[1]s) + 1) * %[2]s", at, daySeconds)
	return hiddenVariable{
		name:   "first_month",
		promQL: monthStart + " >= " + earliestClock + " and vector(" + isOnAZoneStep + ") == 0 or vector(0)",
		sql: "CASE WHEN starts >= " + earliestClock + " AND " + isOnAZoneStep + " = 0 THEN starts ELSE 0 END" +
			" FROM extract(epoch FROM date_trunc('month', to_timestamp(" + latestClock + "), 'UTC')) AS starts",
	}
}

// inMonthVariable is some time that, in UTC, lies in the month to show.
func inMonthVariable(matchers []string, condition string) hiddenVariable {
	const lastSecond = "$__to / 1000 - 1"
	const onEarliestClock = lastSecond + " - " + mostSecondsBehind
	// An account without costs has no say.
	latestEnd := "max(" + monthEnds(" offset 1s") + " and on (account) " +
		selector("month_cost", matchers...) + " offset 1s)"
	latestClock := "SELECT extract(epoch FROM max(to_timestamp(" + lastSecond + ") AT TIME ZONE timezone)) " +
		"FROM report.costs WHERE incurred_at > $__timeTo()::timestamptz - interval '1 day' " +
		"AND incurred_at < $__timeTo() AND " + condition
	return hiddenVariable{
		name: "in_month",
		promQL: "clamp_min(vector(" + onEarliestClock + "), $first_month) and vector($first_month) > 0" +
			" or " + latestEnd + " - " + halfMonthSeconds + " or vector(" + lastSecond + ")",
		sql: "CASE WHEN $first_month > 0 THEN greatest(" + onEarliestClock + ", $first_month)" +
			" ELSE coalesce((" + latestClock + "), " + lastSecond + ") END",
	}
}

// monthEndVariable is when the month ends in UTC.
func monthEndVariable() hiddenVariable {
	const at = "vector($in_month)"
	return hiddenVariable{
		name:   "month_end",
		promQL: fmt.Sprintf("(floor(%s / %[2]s) + days_in_month(%[1]s) - day_of_month(%[1]s) + 1) * %[2]s", at, daySeconds),
		sql:    "extract(epoch FROM date_trunc('month', to_timestamp($in_month) AT TIME ZONE 'UTC') + interval '1 month')",
	}
}

// monthVariable is for titles. It is the middle of the month in milliseconds, so any browser formats it as that month.
func monthVariable() hiddenVariable {
	const middle = "($month_end - " + halfMonthSeconds + ") * 1000.0"
	return hiddenVariable{name: "month", promQL: "vector(" + middle + ")", sql: middle}
}

// untilVariable is the range's end. If a calendar range reaches its month's end, it is when that is over everywhere.
func untilVariable() hiddenVariable {
	const end = "($__to + 999) / 1000"
	const firstEnd = "$month_end - " + mostSecondsAhead + " - 1"
	const lastEnd = "$month_end + " + mostSecondsBehind
	return hiddenVariable{
		name: "until",
		promQL: "vector(" + lastEnd + ") and vector($first_month) > 0 and vector(" + end + ") >= " + firstEnd +
			" or vector(" + end + ")",
		sql: "CASE WHEN $first_month > 0 AND " + end + " >= " + firstEnd + " THEN " + lastEnd + " ELSE " + end + " END",
	}
}

// ratedVariable is $until, or the present if that is earlier, since the future has no samples. The 59 seconds reach
// the scrapes that followed the last rating.
func ratedVariable(matchers []string) hiddenVariable {
	rated := "max(last_over_time(" + selector("account_rated_timestamp_seconds", matchers...) + "[33d] @ $until))"
	return hiddenVariable{name: "rated", promQL: "clamp_max(" + rated + " + 59, $until) or vector($until)"}
}

// rangeSecondsVariable is the time from the range's start to $until. A calendar range starts where it does first.
func rangeSecondsVariable() hiddenVariable {
	const start = "(vector($first_month - " + mostSecondsAhead + ") > 0 or vector($__from / 1000))"
	return hiddenVariable{name: "range_seconds", promQL: "clamp_min($until - " + start + ", 1)"}
}

// query returns the variable's query for a backend, or "" if that does not need it.
func (v hiddenVariable) query(b backend) string {
	if b == promQL {
		return "query_result(scalar(floor(" + v.promQL + ")))"
	}
	if v.sql == "" {
		return ""
	}
	return "SELECT floor(number)::bigint::text FROM (SELECT " + v.sql + ") AS result (number)"
}

// monthEndMetric tells which month an account is in: its end is within a day of the same month's in UTC.
const monthEndMetric = "account_month_end_timestamp_seconds"

// Comparisons for the end of an account's month.
const (
	endsTheMonth      = " > $month_end - " + daySeconds + " < $month_end + " + daySeconds
	endsAMonthOfRange = " > $first_month + " + daySeconds + " < $month_end + " + daySeconds
)

// seriesAt returns series that have an account label. The modifier, such as " offset 1s", says for when.
type seriesAt func(modifier string) string

func monthEnds(modifier string) string {
	return maxBy("account", selector(monthEndMetric, accountMatcher)+modifier)
}

// where keeps the series of the accounts whose month's end passes a comparison.
func (series seriesAt) where(modifier, comparison string) string {
	return series(modifier) + " and on (account) " + monthEnds(modifier) + comparison
}

// inRunningMonth is the latest value, for the accounts that are still in the month.
func (series seriesAt) inRunningMonth() string {
	return "(" + series.where(" @ $rated", endsTheMonth) + ")"
}

// inMonth is the latest value within the month. Where that has ended, it did so at one of the last 27 hours' quarters.
func (series seriesAt) inMonth() string {
	atItsEnd := series.where(" offset 1s", endsTheMonth+" == time()")
	return "(" + series.inRunningMonth() + " or last_over_time((" + atItsEnd + ")[27h:15m] @ $rated))"
}

// sumOfHours adds up what an expression is in the last second of each of the range's hours.
func (series seriesAt) sumOfHours() string {
	return "sum_over_time((" + series.where(" offset 1s", endsAMonthOfRange) + ")[${range_seconds}s:1h] @ $until)"
}

// withDay labels each series with the account's date, as digits.
func (series seriesAt) withDay() seriesAt {
	return func(modifier string) string {
		date := maxBy("account", selector("account_date", accountMatcher)+modifier)
		return series(modifier) + ` * on (account) group_left (day) count_values by (account) ("day", ` + date + ")"
	}
}

// withDashesInDay turns the label of withDay into a date such as 2026-11-30.
// Grafana leaves $1 as it is, since no variable has that name.
func withDashesInDay(expr string) string {
	return "label_replace(" + expr + `, "day", "$1-$2-$3", "day", "(....)(..)(..)")`
}

// The same in SQL, for a view with the column timezone.
const (
	monthEndOnAnyClock = "(to_timestamp($month_end) AT TIME ZONE 'UTC')"
	accountsMonthStart = "(" + monthEndOnAnyClock + " - interval '1 month') AT TIME ZONE timezone"
	accountsMonthEnd   = monthEndOnAnyClock + " AT TIME ZONE timezone"
	accountsRangeStart = "CASE WHEN $first_month > 0 THEN to_timestamp($first_month) AT TIME ZONE 'UTC' " +
		"AT TIME ZONE timezone ELSE $__timeFrom() END"
	// monthText is the month as the views name it.
	monthText = "to_char(" + monthEndOnAnyClock + " - interval '1 month', 'YYYY-MM')"
)

// Conditions on time. Each begins with bounds that are the same for all accounts, so that TimescaleDB can skip chunks.
var (
	inMonth = between(beforeAnyMonthStart, accountsMonthStart)
	inRange = between("$__timeFrom()::timestamptz - interval '27 hours'", accountsRangeStart)
)

const beforeAnyMonthStart = "to_timestamp($month_end - 32 * " + daySeconds + ")"

func between(earliestStart, accountsStart string) string {
	return strings.Join([]string{
		"incurred_at >= " + earliestStart,
		"incurred_at < to_timestamp($until)",
		"incurred_at >= " + accountsStart,
		"incurred_at < " + accountsMonthEnd,
	}, "\n  AND ")
}
