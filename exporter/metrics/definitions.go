package metrics

import (
	"fmt"

	"poolmeter/internal/fleet"
)

// The metrics of a pool.
var (
	PoolInfo = define("pool_info", "pool account sizing",
		"Always 1, for each pool that exists.")
	PoolUnit = define("pool_unit_info", "pool unit",
		"Always 1. The unit is what the pool's other series count in place of CUs, so add up only pools of one unit.")
	PoolActual = define("pool_actual_cu", "pool",
		"CUs that the pool holds: read, or else assumed to be the planned CUs. With sizing usage, its subscription.")
	PoolAssumed = define("pool_actual_assumed", "pool",
		"1 if no capacity reading stands, so that the actual CUs are assumed.")
	PoolPlanned = define("pool_planned_cu", "pool",
		"CUs that the catalog plans for the pool.")
	PoolSubscribed = define("pool_subscribed_cu", "pool",
		"CUs prepaid by the month.")
	PoolMin = define("pool_min_cu", "pool",
		"The least that the pool can be planned to hold.")
	PoolMax = define("pool_max_cu", "pool",
		"The most that the pool can be planned to hold.")
	PoolUsed = define("pool_used_cu", "pool",
		"CUs that jobs occupy in the pool.")
	PoolSplit = define("pool_split_cu", "pool capacity state",
		"The actual CUs, by capacity (reserved or elastic) and state (used or idle). "+
			"With sizing usage, the use above the subscription is elastic.")
	PoolUnbilled = define("pool_unbilled_cu", "pool",
		"Used CUs that nothing bills: outside the pool's life, or above the CUs that it pays for.")
	PoolExpiry = define("pool_subscription_expiry_timestamp_seconds", "pool",
		"When the subscription ends, if it has an end.")
	RunStatus = define("run_status", "pool schedule status",
		"1 for the status of the schedule's latest run, from its initializing until a day after its plan end.")
)

// The metrics of a queue.
var (
	QueueUsed = define("queue_used_cu", "pool queue",
		"CUs that the queue's jobs occupy.")
	QueueActual = define("queue_actual_cu", "pool queue",
		"CUs that the queue was read to hold. They are never billed.")
	QueueAllocated = define("queue_allocated_cu", "pool queue",
		"CUs of the pool that go to the queue.")
	QueueMin = define("queue_min_cu", "pool queue",
		"The minimum of the queue's policy.")
	QueueMax = define("queue_max_cu", "pool queue",
		"The maximum of the queue's policy, if it has one.")
)

// The metrics of cost, and of how well it was measured.
var (
	CostTotal = define("cost_total", "account pool team currency",
		"Cost before tax, as a counter. Use increase() for the cost of any stretch of time.")
	MonthCost = define("month_cost", "account pool kind currency",
		"Cost of the account's month so far, before tax. "+
			"A discount is below zero. Scans, fees and unused packages have no pool.")
	HourlyCost = define("hourly_cost", "account pool kind currency",
		"Cost of the hour, repeated in each of its samples, so do not add those up. "+
			"For a pool's running hour it is the cost so far, scaled to a whole hour.")
	QueueMonthCost = define("queue_month_cost", "account pool queue team currency",
		"The queue's share of the month's cost so far. (idle), (unmetered) and (unassigned) count as queues and teams.")
	QueueHourlyCost = define("queue_hourly_cost", "account pool queue team currency",
		"The queue's share of the hour's cost.")
	UserMonthCost = define("user_month_cost", "account team user currency",
		fmt.Sprintf("What a user's jobs have cost in the month. Beyond a team's %d dearest, the user is %s.",
			fleet.NamedUsersPerTeam, fleet.OtherUsers))
	Forecast = define("account_forecast_cost", "account currency",
		"What the running month will cost before tax if the pools hold their planned CUs "+
			"or go on at their recent use, with adjustments and manual lines.")
	Budget = define("account_budget", "account currency",
		"The account's budget for a month.")
	MonthMissing = define("pool_month_missing_seconds", "account pool",
		"Time in the month so far without usage, in whole minutes.")
	MonthAssumed = define("pool_month_assumed_seconds", "account pool",
		"Time in the month so far without a capacity reading, in whole minutes.")
	MonthUnbilled = define("pool_month_unbilled_cu_seconds", "account pool",
		"Use in the month so far that nothing bills.")
)

// The metrics of an account's calendar, by which a query finds its days and months.
var (
	AccountDate = define("account_date", "account currency",
		"The date on the account's clock, as a number such as 20261130.")
	MonthEnd = define("account_month_end_timestamp_seconds", "account currency",
		"When the month that the account's costs are of ends.")
	RatedUntil = define("account_rated_timestamp_seconds", "account currency",
		"The time up to which the account's costs reach.")
)

// The metrics of teams' budgets and of packages.
var (
	TeamBudget = define("team_budget", "team month currency",
		"The team's budget for the running month, in all accounts that have its currency.")
	TeamMonthCost = define("team_month_cost", "team month currency",
		"What counts against the team's budget so far.")
	TeamForecast = define("team_forecast_cost", "team month currency",
		"What will count against the team's budget at the month's end.")
	PackageSize = define("package_size_cu_hours", "account package",
		"What the package's running cycle began with.")
	PackageLeft = define("package_left_cu_hours", "account package",
		"What is left of the cycle.")
	PackageLapsing = define("package_lapsing_cu_hours", "account package",
		"What will be left at the cycle's end, at last week's pace.")
	PackageCycleEnd = define("package_cycle_end_timestamp_seconds", "account package",
		"When the cycle ends.")
)

// The metrics of the daemon, its sources and its drivers.
var (
	Leader = define("leader", "",
		"1 on the daemon that holds the lease. Only that one has the other series.")
	LastPass = define("last_pass_timestamp_seconds", "",
		"When the leader last finished rating.")
	RatingLag = define("rating_lag_seconds", "",
		"How far the rated costs are behind the clock. It grows while rating fails.")
	Condition = define("condition", "kind severity account pool detail",
		"1 for each condition that needs attention. The runbook lists the kinds, and status has the messages.")
	Broken = define("broken", "",
		"1 if some pool's stored data cannot be read. Status and verify say which.")
	HeldUp = define("month_end_held_up", "account month step",
		"1 if a month that is due has not been closed or exported. The log and status say why.")
	SourceUp = define("source_up", "source kind",
		"1 if the last fetch succeeded.")
	SourceAge = define("source_age_seconds", "source kind",
		"How far the source's cursor is behind, beyond its delay and interval.")
	SourceDropped = define("source_dropped_series_total", "source kind",
		"Series left out of answers, whole or in part.")
	SourceDoubled = define("source_doubled_series_total", "source kind",
		"Series that an answer held more than once.")
	DriverUp = define("driver_up", "pool driver",
		"1 if the driver's last attempt succeeded.")
	DriverPaused = define("driver_paused", "pool driver",
		"1 while a change made outside poolmeter keeps the driver from writing.")
	Drift = define("catalog_drift", "pool source",
		"The number of ways in which the vendor's settings for the pool differ from the catalog.")
)
