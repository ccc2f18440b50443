package generator

// Sentences that several panels' descriptions share.
const (
	aboutMonth = "The month in the title, on each account's own clock, as far as the time range goes. " +
		"Before tax, adjustments and manual lines."
	aboutHours = " Before tax. A range of whole months takes in each account's own. " +
		"PromQL counts an hour once it is over."
	aboutDays     = "The cost of the time range, by each account's own days." + aboutHours
	aboutForecast = "What the month will cost before tax, if the pools hold their planned CUs " +
		"or go on at their recent use. Only a running month has a forecast."
	forWholeAccounts = " It is for whole accounts, whichever pools are chosen."
)

var (
	accountForecasts = ofChosenAccounts("account_forecast_cost")
	accountBudgets   = ofChosenAccounts("account_budget")
)

func costBoard() board {
	return board{
		name:        "cost",
		title:       "Cost",
		description: "What the month has cost, and where it is heading.",
		backends:    bothBackends,
		defaultFrom: "now/M",
		hasCurrency: true,
		hasMonth:    true,
		panels: []panel{
			monthToDate(costsByKind, 6), forecast(), budget(), costOfTimeRange(),
			monthSoFarAndBudget(), forecastAgainstBudget(),
			monthByPool(), daysByPool(),
			monthByKind(), daysByKind(),
		},
	}
}

func monthToDate(costs costSet, width uint32) panel {
	return panel{
		title:       "Month to date" + inMonthTitle,
		description: aboutMonth,
		look:        bigNumber,
		unit:        money,
		width:       width,
		promQL:      []query{{expr: sum(costs.month()), legend: "Cost"}},
		sql:         costs.totalSQL(inMonth),
	}
}

const fromForecasts = "\nFROM report.forecasts\nWHERE month = " + monthText +
	"\n  AND " + accountChosen + " AND " + currencyChosen

func forecast() panel {
	return panel{
		title:       "Forecast" + inMonthTitle,
		description: aboutForecast + forWholeAccounts,
		look:        bigNumber,
		unit:        money,
		width:       6,
		promQL:      []query{{expr: sum(accountForecasts.inRunningMonth()), legend: "Forecast"}},
		sql:         "SELECT sum(forecast) AS forecast" + fromForecasts,
		ifEmpty:     "Not the running month",
	}
}

func budget() panel {
	return panel{
		title:       "Budget ($currency)",
		description: "The monthly budgets of the accounts that have one." + forWholeAccounts,
		look:        bigNumber,
		unit:        money,
		width:       6,
		promQL:      []query{{expr: sum(accountBudgets.inMonth()), legend: "Budget"}},
		sql: "SELECT sum(budget) AS budget FROM report.accounts\n" +
			"WHERE " + accountChosen + " AND " + currencyChosen,
		ifEmpty: "None",
	}
}

func costOfTimeRange() panel {
	return panel{
		title:       "Time range ($currency)",
		description: "The cost of the hours in the time range." + aboutHours,
		look:        bigNumber,
		unit:        money,
		width:       6,
		promQL:      []query{{expr: sum(costsByKind.wholeRange()), legend: "Cost"}},
		sql:         costsByKind.totalSQL(inRange),
	}
}

// runningTotalsSQL has each account's month so far at the end of every hour, and its budget.
// Hours that lie beyond the edges of the graph, which are on the viewer's clock, show at those edges.
var runningTotalsSQL = `WITH hours AS (
  SELECT date_bin('1 hour', incurred_at, day) AS hour, date_trunc('month', day, timezone) AS month,
         ` + accountsRangeStart + ` AS range_start, account, sum(cost) AS cost` +
	costsByKind.fromSQL(between("$__timeFrom()::timestamptz - interval '33 days'",
		"date_trunc('month', "+accountsRangeStart+", timezone)")) + `GROUP BY 1, 2, 3, 4
), totals AS (
  SELECT hour, range_start, account, sum(cost) OVER (PARTITION BY account, month ORDER BY hour) AS cost,
         greatest(least(hour + interval '1 hour', $__timeTo()), $__timeFrom()) AS time
  FROM hours
), points AS (
  SELECT DISTINCT ON (time, account) time, account, cost FROM totals
  WHERE hour + interval '1 hour' > range_start
  ORDER BY time, account, hour DESC
)
SELECT time, metric, value
FROM points JOIN report.accounts USING (account),
     LATERAL (VALUES (account, cost), (account || ' (budget)', budget)) AS line (metric, value)
WHERE value IS NOT NULL
ORDER BY 1, 2`

// runningTotals is the same in PromQL. Grafana's last step comes before the end of the range, so it shows the total.
func runningTotals() string {
	const lastTime = "scalar(clamp_max(vector($rated), $__to / 1000))"
	const atLastStep = " and on () vector(time()) <= " + lastTime + " > " + lastTime + " - $__interval_ms / 1000"
	soFar := costsByKind.series("month_cost").where(" offset 1s", endsAMonthOfRange) +
		" and on () vector(time()) <= " + lastTime
	return sumBy("account", costsByKind.month()) + atLastStep + " or " + sumBy("account", soFar)
}

func monthSoFarAndBudget() panel {
	return panel{
		title:       "Month so far, and budget" + inMonthTitle,
		description: "Each account's cost since the start of its month, before tax.",
		look:        hourlyTotals,
		unit:        money,
		width:       16,
		promQL: []query{
			{expr: runningTotals(), legend: "{{account}}"},
			{expr: accountBudgets(""), legend: "{{account}} (budget)"},
		},
		sql:    runningTotalsSQL,
		styles: []fieldStyle{styleMatching(`/ \(budget\)$/`, dashed)},
	}
}

func forecastAgainstBudget() panel {
	shareOfBudget := accountForecasts.inRunningMonth() + " / (" + accountBudgets.inRunningMonth() + " > 0)"
	return panel{
		title:       "Forecast against budget" + inMonthTitle,
		description: aboutForecast + forWholeAccounts,
		look:        percentageBars,
		unit:        fraction,
		width:       8,
		promQL:      []query{{expr: sortDescending(shareOfBudget), legend: "{{account}}"}},
		sql:         "SELECT account, forecast / budget AS share" + fromForecasts + " AND budget > 0 ORDER BY 2 DESC",
		thresholds:  redFrom(1),
		ifEmpty:     "No budget, or not the running month",
	}
}

func monthByPool() panel {
	byPool := sumBy("pool", withDefaultPool(costsByKind.month()))
	return panel{
		title:       "Month by pool" + inMonthTitle,
		description: aboutMonth,
		look:        rankedBars,
		unit:        money,
		width:       8,
		promQL:      []query{{expr: sortDescending(byPool), legend: "{{pool}}"}},
		sql:         costsByKind.monthSQLBy(poolOrDefault),
	}
}

func daysByPool() panel {
	return panel{
		title:       "Days by pool ($currency)",
		description: aboutDays,
		look:        dailyBars,
		unit:        money,
		width:       16,
		promQL:      []query{{expr: costsByKind.daysBy("pool", noPool), legend: "{{name}}"}},
		sql:         costsByKind.daysSQLBy(poolOrDefault),
	}
}

func monthByKind() panel {
	return panel{
		title:       "Month by kind" + inMonthTitle,
		description: aboutMonth,
		look:        rankedBars,
		unit:        money,
		width:       8,
		promQL:      []query{{expr: sortDescending(sumBy("kind", costsByKind.month())), legend: "{{kind}}"}},
		sql:         costsByKind.monthSQLBy("kind"),
	}
}

func daysByKind() panel {
	return panel{
		title:       "Days by kind ($currency)",
		description: aboutDays,
		look:        dailyBars,
		unit:        money,
		width:       16,
		promQL:      []query{{expr: costsByKind.daysBy("kind", ""), legend: "{{name}}"}},
		sql:         costsByKind.daysSQLBy("kind"),
	}
}
