package generator

import "fmt"

const onlyForNow = " Straight from poolmeter, the time range must end now."

var upStyle = inWords("Up",
	state{value: "1", text: "yes", color: "green"},
	state{value: "0", text: "no", color: "red"},
)

func healthBoard() board {
	return board{
		name:        "health",
		title:       "Health",
		description: "Whether the daemon, its sources and its drivers work, and how complete the ledger is.",
		backends:    []backend{promQL},
		defaultFrom: "now-24h",
		hasMonth:    true,
		panels: []panel{
			leader(), sinceLastPass(), ratingLag(), storedData(), monthsHeldUp(),
			sources(), gapsOfMonth(),
			actualLessPlanned(), measurement(),
			subscriptions(), drivers(), catalogDrift(),
		},
	}
}

func leader() panel {
	return panel{
		title:       "Leader",
		description: "Whether a daemon holds the lease." + onlyForNow,
		look:        bigNumber,
		unit:        plain,
		width:       4,
		promQL:      []query{{expr: "max(poolmeter_leader)", legend: "Leader"}},
		ifEmpty:     "Unknown",
		mappings: stateMappings(
			state{value: "1", text: "Elected", color: "green"},
			state{value: "0", text: "None", color: "red"},
		),
	}
}

func sinceLastPass() panel {
	const age = "clamp_min(time() - max(poolmeter_last_pass_timestamp_seconds), 0)"
	return panel{
		title:       "Since the last pass",
		description: "The leader rates once a minute." + onlyForNow,
		look:        bigNumber,
		unit:        seconds,
		width:       5,
		promQL:      []query{{expr: age, legend: "Age"}},
		thresholds:  redFrom(300),
		ifEmpty:     "Unknown",
	}
}

func ratingLag() panel {
	return panel{
		title:       "Rating lag",
		description: "How far the costs are behind the clock." + onlyForNow,
		look:        bigNumber,
		unit:        seconds,
		width:       5,
		promQL:      []query{{expr: "max(poolmeter_rating_lag_seconds)", legend: "Lag"}},
		thresholds:  redFrom(900),
		ifEmpty:     "Unknown",
	}
}

func storedData() panel {
	return panel{
		title:       "Stored data",
		description: "Whether every pool's data can be read. poolmeter verify says more." + onlyForNow,
		look:        bigNumber,
		unit:        plain,
		width:       5,
		promQL:      []query{{expr: "max(poolmeter_broken)", legend: "Damaged"}},
		ifEmpty:     "Unknown",
		mappings: stateMappings(
			state{value: "0", text: "Readable", color: "green"},
			state{value: "1", text: "Damaged", color: "red"},
		),
	}
}

func monthsHeldUp() panel {
	heldUp := maxBy("account, month", selector("month_end_held_up", accountMatcher))
	// A count of nothing has no value. This makes it 0, as long as poolmeter reports at all.
	const orZero = " or 0 * max(poolmeter_broken)"
	return panel{
		title:       "Months held up",
		description: "Months that are due, but not closed or exported. poolmeter status says why." + onlyForNow,
		look:        bigNumber,
		unit:        count,
		width:       5,
		promQL:      []query{{expr: "count(" + heldUp + ")" + orZero, legend: "Months"}},
		thresholds:  redFrom(1),
		ifEmpty:     "Unknown",
	}
}

func sources() panel {
	bySource := func(metric string) string { return maxBy("source, kind", "poolmeter_source_"+metric) }
	return panel{
		title: "Sources",
		description: "Each source's last fetch, how far it is behind beyond its delay, " +
			"and the series that it ever had dropped or doubled." + onlyForNow,
		look:  dataTable,
		unit:  count,
		width: 12,
		promQL: []query{
			{expr: bySource("up"), legend: "Up"},
			{expr: bySource("age_seconds"), legend: "Behind"},
			{expr: bySource("dropped_series_total"), legend: "Dropped"},
			{expr: bySource("doubled_series_total"), legend: "Doubled"},
		},
		styles: []fieldStyle{upStyle, inUnit("Behind", seconds)},
	}
}

func gapsOfMonth() panel {
	byPool := func(metric string) string {
		var gaps seriesAt = func(modifier string) string {
			return maxBy("account, pool", selector("pool_month_"+metric, accountMatcher, poolMatcher)+modifier)
		}
		return gaps.inMonth()
	}
	return panel{
		title: "Gaps (${month:date:YYYY-MM})",
		description: "Time without usage, time without a capacity reading, and use that nothing bills, " +
			"in hours of each pool's unit.",
		look:  dataTable,
		unit:  seconds,
		width: 12,
		promQL: []query{
			{expr: byPool("missing_seconds"), legend: "Missing"},
			{expr: byPool("assumed_seconds"), legend: "Assumed"},
			{expr: byPool("unbilled_cu_seconds") + " / 3600", legend: "Unbilled"},
		},
		styles: []fieldStyle{inUnit("Unbilled", cuHours)},
	}
}

func actualLessPlanned() panel {
	actual := averageBy("pool", "pool_actual_cu")
	planned := averageBy("pool", "pool_planned_cu")
	return panel{
		title:       "Actual less planned",
		description: "Above zero a pool holds more than its plan, and below zero less. Each is in its own unit.",
		look:        lines,
		unit:        cus,
		width:       12,
		promQL:      []query{{expr: fmt.Sprintf("(%s) - (%s)", actual, planned), legend: "{{pool}}"}},
	}
}

// measurement numbers its states by adding 1 for an assumed size, and 2 for missing use.
func measurement() panel {
	sizeAssumed := currentBy("pool", "pool_actual_assumed")
	poolsWithUse := maxBy("pool", selector("pool_used_cu", poolMatcher))
	allPools := maxBy("pool", selector("pool_info", poolMatcher))
	stateNumber := fmt.Sprintf("(%s) + (0 * %s or 2 * %s)", sizeAssumed, poolsWithUse, allPools)
	return panel{
		title:       "Measurement",
		description: "Whether each pool's use and size were read.",
		look:        stateTimeline,
		unit:        plain,
		width:       12,
		promQL:      []query{{expr: stateNumber, legend: "{{pool}}"}},
		mappings: stateMappings(
			state{value: "0", text: "both read", color: "green"},
			state{value: "1", text: "size assumed", color: "blue"},
			state{value: "2", text: "use missing", color: "orange"},
			state{value: "3", text: "neither read", color: "red"},
		),
	}
}

func subscriptions() panel {
	expiry := currentBy("pool", "pool_subscription_expiry_timestamp_seconds")
	return panel{
		title:       "Subscriptions",
		description: "The time left of each subscription that has an end.",
		look:        dataTable,
		unit:        duration,
		width:       8,
		promQL:      []query{{expr: "sort((" + expiry + ") - time() > 0)", legend: "Left"}},
		ifEmpty:     "None has an end",
	}
}

func drivers() panel {
	pausedStyle := inWords("Paused",
		state{value: "0", text: "no", color: "green"},
		state{value: "1", text: "yes", color: "red"},
	)
	return panel{
		title: "Drivers",
		description: "Whether each driver's last attempt succeeded, " +
			"and whether a change made outside poolmeter has paused it." + onlyForNow,
		look:  dataTable,
		unit:  plain,
		width: 8,
		promQL: []query{
			{expr: currentBy("pool, driver", "driver_up"), legend: "Up"},
			{expr: currentBy("pool, driver", "driver_paused"), legend: "Paused"},
		},
		ifEmpty: "None",
		styles:  []fieldStyle{upStyle, pausedStyle},
	}
}

func catalogDrift() panel {
	return panel{
		title:       "Catalog drift",
		description: "In how many ways the vendor's settings differ from the catalog." + onlyForNow,
		look:        dataTable,
		unit:        count,
		width:       8,
		promQL:      []query{{expr: currentBy("pool, source", "catalog_drift"), legend: "Differences"}},
		ifEmpty:     "None",
	}
}
