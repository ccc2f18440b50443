package generator

// inUnitTitle ends the title of a panel that adds up the pools of one unit.
const inUnitTitle = " (${unit:text})"

func poolBoard() board {
	return board{
		name:        "pool",
		title:       "Pool",
		description: "How large the pools are, and how much of that is used.",
		backends:    bothBackends,
		defaultFrom: "now-2d",
		hasCurrency: true,
		hasMonth:    true,
		hasUnit:     true,
		panels: []panel{
			latestCUs("Actual", "What is held", "actual_cu"),
			latestCUs("Used", "What jobs occupy", "used_cu"),
			latestCUs("Subscribed", "What is prepaid by the month", "subscribed_cu"),
			idleCostOfMonth(),
			sizeAndUse(),
			reservedAndElastic(),
			useByQueue(), idleCostByDay(),
			runTimeline(), runTable(),
		},
	}
}

// latestCUs shows one column of report.pool_by_minute. In PromQL, that is the pool's metric of the same name.
func latestCUs(title, subject, column string) panel {
	return panel{
		title:       title + inUnitTitle,
		description: subject + " at the end of the time range, over the chosen pools.",
		look:        bigNumber,
		unit:        cus,
		width:       6,
		promQL:      []query{{expr: sum(inChosenUnit(currentBy("pool", "pool_"+column))), legend: title}},
		sql:         latestCUsSQL(column),
	}
}

// latestCUsSQL adds up a column over the pools, each at its last minute with a value. Like PromQL, it looks back
// five minutes.
func latestCUsSQL(column string) string {
	return `SELECT sum(cu) AS cu FROM (
  SELECT DISTINCT ON (pool) ` + column + ` AS cu
  FROM report.pool_by_minute($__timeTo()::timestamptz - interval '5 minutes', $__timeTo())
  WHERE ` + column + ` IS NOT NULL AND ` + accountAndPoolChosen + `
    AND ` + unitChosen + `
  ORDER BY pool, minute DESC
) AS pools`
}

func idleCostOfMonth() panel {
	return panel{
		title:       "Idle cost" + inMonthTitle,
		description: "What unused capacity costs, where the catalog does not spread that over the queues. " + aboutMonth,
		look:        bigNumber,
		unit:        money,
		width:       6,
		promQL:      []query{{expr: sum(idleCosts.month()), legend: "Cost"}},
		sql:         idleCosts.totalSQL(inMonth),
		ifEmpty:     "None",
	}
}

func sizeAndUse() panel {
	bandDownToMinimum := style("Maximum",
		property{Id: "custom.fillBelowTo", Value: "Minimum"},
		property{Id: "custom.fillOpacity", Value: 10})
	graph := panel{
		title: "Size and use" + inUnitTitle,
		description: "The chosen pools together, averaged over each step. " +
			"The band is the range that their plans can reach.",
		look:  lines,
		unit:  cus,
		width: 24,
		styles: []fieldStyle{
			bandDownToMinimum,
			style("Planned", dashed),
			style("Subscribed", dashed),
			style("Actual", property{Id: "custom.lineWidth", Value: 2}),
		},
	}
	return graph.withCurves(
		sizeCurve("Maximum", "max_cu", "gray"),
		sizeCurve("Minimum", "min_cu", "gray"),
		sizeCurve("Subscribed", "subscribed_cu", "purple"),
		sizeCurve("Planned", "planned_cu", "orange"),
		sizeCurve("Actual", "actual_cu", "blue"),
		sizeCurve("Used", "used_cu", "green"),
	)
}

func reservedAndElastic() panel {
	const reserved = "least(actual_cu, subscribed_cu)"
	const paidUse = "CASE WHEN pool IN (SELECT pool FROM report.pools WHERE billed_by_use) " +
		"THEN used_cu ELSE least(used_cu, actual_cu) END"
	graph := panel{
		title: "Reserved and elastic, used and idle" + inUnitTitle,
		description: "What is held, in four parts. Use fills the reserved part first, " +
			"and what is billed by use is elastic. A gap is missing use.",
		look:  stackedAreas,
		unit:  cus,
		width: 24,
	}
	return graph.withCurves(
		splitCurve("reserved", "used", "least(used_cu, "+reserved+")", "dark-blue"),
		splitCurve("reserved", "idle", "greatest("+reserved+" - used_cu, 0)", "super-light-blue"),
		splitCurve("elastic", "used", "greatest("+paidUse+" - "+reserved+", 0)", "dark-orange"),
		splitCurve("elastic", "idle", "greatest(actual_cu - greatest(used_cu, "+reserved+"), 0)", "super-light-orange"),
	)
}

func useByQueue() panel {
	return panel{
		title:       "Use by queue" + inUnitTitle,
		description: "What each queue's jobs occupy, averaged over each step.",
		look:        stackedAreas,
		unit:        cus,
		width:       12,
		promQL: []query{
			{expr: inChosenUnit(averageBy("pool, queue", "queue_used_cu")), legend: "{{pool}} / {{queue}}"},
		},
		sql: "SELECT " + stepOfMinute + " AS time, pool || ' / ' || queue AS metric, avg(used_cu) AS cu" +
			fromMinutes("queue_by_minute") +
			"GROUP BY 1, 2 ORDER BY 1, 2",
	}
}

func idleCostByDay() panel {
	return panel{
		title:       "Idle cost by day ($currency)",
		description: "What unused capacity costs on each of the account's days." + aboutHours,
		look:        dailyBars,
		unit:        money,
		width:       12,
		promQL:      []query{{expr: idleCosts.daysBy("pool", noPool), legend: "{{name}}"}},
		sql:         idleCosts.daysSQLBy(poolOrDefault),
	}
}
