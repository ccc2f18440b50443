package generator

import (
	"fmt"
	"strings"
)

// These match what the viewer has chosen. Grafana's default escaping for PromQL leaves a double quote as it is,
// so names go into raw strings, as regular expressions.
const (
	accountMatcher  = "account=~`${account:regex}`"
	poolMatcher     = "pool=~`${pool:regex}`"
	currencyMatcher = `currency="$currency"`
)

// unquotableNames matches the names that are not offered as choices.
// A backtick would end the raw string, and Grafana would expand what looks like a variable.
const unquotableNames = "`" + `.*(\x60|\x24[a-z_{]).*` + "`"

func sum(expr string) string { return "sum(" + expr + ")" }

func sumBy(labels, expr string) string { return fmt.Sprintf("sum by (%s) (%s)", labels, expr) }

// maxBy counts a series once, though a Prometheus may briefly hold it from both the old and the new leader.
func maxBy(labels, expr string) string { return fmt.Sprintf("max by (%s) (%s)", labels, expr) }

func sortDescending(expr string) string { return "sort_desc(" + expr + ")" }

// selector selects one of poolmeter's metrics, whose name is given without the common prefix.
func selector(metric string, matchers ...string) string {
	return "poolmeter_" + metric + "{" + strings.Join(matchers, ", ") + "}"
}

// withDefaultLabel gives a label to the series that lack it.
func withDefaultLabel(expr, label, value string) string {
	return fmt.Sprintf(`label_replace(%s, %q, %q, %q, "")`, expr, label, value, label)
}

// What stands for a missing pool, and for a missing team.
const (
	noPool = "(scans)"
	noTeam = "(no team)"
)

func withDefaultPool(expr string) string { return withDefaultLabel(expr, "pool", noPool) }

func withDefaultTeam(expr string) string { return withDefaultLabel(expr, "team", noTeam) }

// ofChosenAccounts is a metric of accounts, for the chosen ones in the chosen currency.
func ofChosenAccounts(metric string) seriesAt {
	return func(modifier string) string {
		return maxBy("account", selector(metric, accountMatcher, currencyMatcher)+modifier)
	}
}

// inChosenPools keeps the chosen pools of the chosen accounts. It is for series that have no account label.
func inChosenPools(expr string) string {
	return expr + " and on (pool) " + selector("pool_info", accountMatcher, poolMatcher)
}

// inChosenUnit drops the pools that count something else. A pool whose unit was not scraped stays.
func inChosenUnit(expr string) string {
	return expr + " unless on (pool) " + selector("pool_unit_info", "unit!~`${unit:regex}`")
}

// currentBy is the latest value of a metric of the chosen pools.
func currentBy(labels, metric string) string {
	return inChosenPools(maxBy(labels, selector(metric, poolMatcher)))
}

// averageBy is the average over each step of a metric of the chosen pools.
func averageBy(labels, metric string, moreMatchers ...string) string {
	matchers := append([]string{poolMatcher}, moreMatchers...)
	average := "avg_over_time(" + selector(metric, matchers...) + "[$__interval])"
	return inChosenPools(maxBy(labels, average))
}
