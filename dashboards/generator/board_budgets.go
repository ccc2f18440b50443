package generator

const asOfLastReview = " It is as of the leader's last review." + onlyForNow

func budgetsBoard() board {
	return board{
		name:        "budgets",
		title:       "Budgets and conditions",
		description: "Teams against their budgets, what is left of packages, and what needs attention.",
		backends:    bothBackends,
		defaultFrom: "now/M",
		hasMonth:    true,
		panels:      []panel{teamBudgets(), packages(), conditions()},
	}
}

const teamBudgetsSQL = `SELECT team AS "Team", month AS "Month", currency AS "Currency", budget AS "Budget",
  so_far AS "So far", forecast AS "Forecast", forecast / nullif(budget, 0) AS "Of budget"
FROM report.team_budgets
ORDER BY 7 DESC, 1`

func teamBudgets() panel {
	byTeam := func(metric string) string { return maxBy("team, month, currency", selector(metric)+" @ $rated") }
	return panel{
		title:       "Team budgets",
		description: "The running month before tax, in all accounts that have the budget's currency." + asOfLastReview,
		look:        dataTable,
		unit:        plain,
		width:       24,
		promQL: []query{
			{expr: byTeam("team_budget"), legend: "Budget"},
			{expr: byTeam("team_month_cost"), legend: "So far"},
			{expr: byTeam("team_forecast_cost"), legend: "Forecast"},
			{expr: byTeam("team_forecast_cost") + " / (" + byTeam("team_budget") + " > 0)", legend: "Of budget"},
		},
		sql: teamBudgetsSQL,
		styles: []fieldStyle{
			inUnit("Budget", money), inUnit("So far", money), inUnit("Forecast", money), inUnit("Of budget", fraction),
		},
	}
}

const packagesSQL = `SELECT account AS "Account", package AS "Package", size_cu_hours AS "Size",
  left_cu_hours AS "Left", lapsing_cu_hours AS "Will lapse", cycle_end AS "Cycle ends",
  runs_out_on::text AS "Runs out"
FROM report.packages
WHERE ` + accountChosen + `
ORDER BY 1, 2`

func packages() panel {
	byPackage := func(metric string) string {
		return maxBy("account, package", selector("package_"+metric, accountMatcher)+" @ $rated")
	}
	return panel{
		title:       "Packages",
		description: "The running cycles, in CU-hours. What will lapse goes by last week's pace." + asOfLastReview,
		look:        dataTable,
		unit:        cuHours,
		width:       24,
		promQL: []query{
			{expr: byPackage("size_cu_hours"), legend: "Size"},
			{expr: byPackage("left_cu_hours"), legend: "Left"},
			{expr: byPackage("lapsing_cu_hours"), legend: "Will lapse"},
			{expr: byPackage("cycle_end_timestamp_seconds") + " * 1000", legend: "Cycle ends"},
		},
		sql:    packagesSQL,
		styles: []fieldStyle{inUnit("Cycle ends", dateAndTime)},
	}
}

const conditionsSQL = `SELECT severity AS "Severity", kind AS "Kind", account AS "Account", pool AS "Pool",
  since AS "Since", message AS "Message"
FROM report.conditions
WHERE ` + accountAndPoolChosen + `
ORDER BY array_position(ARRAY['critical', 'warning', 'info'], severity), kind, account, pool`

func conditions() panel {
	standing := selector("condition", accountMatcher, poolMatcher) + " @ $rated"
	return panel{
		title: "Conditions",
		description: "What needs attention. The runbook has an entry for each kind. " +
			"One without an account or a pool shows only with All." + onlyForNow,
		look:   dataTable,
		unit:   plain,
		width:  24,
		promQL: []query{{expr: maxBy("severity, kind, account, pool, detail", standing), legend: "Standing"}},
		sql:    conditionsSQL,
	}
}
