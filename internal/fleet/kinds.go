package fleet

import (
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
)

// Rule is one kind of condition, and how it is found.
type Rule struct {
	Kind     ConditionKind
	Severity Severity
	// Summary says what is wrong where there is no room for a condition's message, as in an alert.
	Summary string

	// settleSeconds keeps a condition from flapping. Its cause must last that long for it to start, and be gone for
	// that long for it to end.
	settleSeconds int64

	// A rule has at least one of these. inStatus runs for every reader, and so must be cheap.
	inStatus func(*Evidence) []Condition
	inReview func(*Evidence) []Condition
	// inMonth returns the message of a doubt that holds a month up, or "".
	inMonth func(month PoolMonth, tolerancePercent catalog.Decimal) string
}

// Rules returns every kind of condition, in the order of the runbook.
func Rules() []Rule { return slices.Clone(rules) }

// ruleOf returns an empty rule for a kind that only another version knows.
func ruleOf(kind ConditionKind) Rule {
	for i := range rules {
		if rules[i].Kind == kind {
			return rules[i]
		}
	}
	return Rule{Kind: kind, Severity: Warning}
}

// rules is the one table of kinds. A new one also needs an entry in docs/runbook.md. Its alert rule is generated.
var rules = []Rule{
	// The daemon
	{
		Kind: "no-leader", Severity: Critical, settleSeconds: 5 * civil.Minute,
		Summary:  "No daemon leads, so nothing is metered, rated or scaled",
		inStatus: noLeader,
	},
	{
		Kind: "no-catalog", Severity: Warning,
		Summary:  "The ledger has no catalog, so nothing is billed",
		inStatus: noCatalog,
	},
	{
		Kind: "rating-failing", Severity: Critical, settleSeconds: civil.Minute,
		Summary:  "Rating fails",
		inStatus: ratingFailing,
	},
	{
		Kind: "rating-behind", Severity: Warning, settleSeconds: 5 * civil.Minute,
		Summary:  "Costs are more than 15 minutes behind the clock",
		inStatus: ratingBehind,
	},
	{
		Kind: "data-damaged", Severity: Critical,
		Summary:  "Some stored data cannot be read",
		inStatus: damagedNow, inReview: damagedInReview,
	},
	{
		Kind: "clock-jumped", Severity: Warning,
		Summary:  "The clock has jumped, or is far past the time that the ledger last saw",
		inStatus: clockJumps,
	},
	{
		Kind: "restore-waiting", Severity: Warning,
		Summary:  "A restored ledger closes no month until it is given the next invoice number",
		inStatus: waitingAfterRestore,
	},

	// Metering
	{
		Kind: "source-stale", Severity: Warning, settleSeconds: 10 * civil.Minute,
		Summary:  "A source fails or is behind",
		inStatus: staleSources,
	},
	{
		Kind: "source-empty", Severity: Critical, settleSeconds: 15 * civil.Minute,
		Summary:  "A source has no usage for any of its pools",
		inReview: emptySources,
	},
	{
		Kind: "series-dropped", Severity: Warning, settleSeconds: 15 * civil.Minute,
		Summary:  "Some of a source's series are dropped or doubled",
		inStatus: droppedSeries,
	},
	{
		Kind: "queue-label-lost", Severity: Critical,
		Summary:  "A source gives use without its queue's name",
		inStatus: lostQueueLabels,
	},
	{
		Kind: "implausible-reading", Severity: Warning,
		Summary:  "A reading was dropped for being far too large",
		inStatus: implausibleReadings,
	},
	{
		Kind: "usage-missing", Severity: Warning, settleSeconds: 15 * civil.Minute,
		Summary:  "A pool lacks usage",
		inReview: usageMissingNow, inMonth: usageMissingInMonth,
	},
	{
		Kind: "readings-missing", Severity: Warning, settleSeconds: 15 * civil.Minute,
		Summary:  "A pool lacks readings, so its planned size is billed",
		inReview: readingsMissingNow, inMonth: readingsMissingInMonth,
	},
	{
		Kind: "queues-unlisted", Severity: Warning,
		Summary:  "A pool has use by queues that the catalog lacks",
		inReview: unlistedQueues,
	},

	// Money
	{
		Kind: "budget-forecast-exceeded", Severity: Warning, settleSeconds: 30 * civil.Minute,
		Summary:  "An account is forecast to end the month over its budget",
		inReview: budgetsAtRisk,
	},
	{
		Kind: "team-budget-forecast-exceeded", Severity: Warning, settleSeconds: 30 * civil.Minute,
		Summary:  "A team is forecast to end the month over its budget",
		inReview: teamBudgetsAtRisk,
	},
	{
		Kind: "team-budget-exceeded", Severity: Warning,
		Summary:  "A team has spent more than its budget for the month",
		inReview: teamBudgetsSpent,
	},
	{
		Kind: "cost-spike", Severity: Warning,
		Summary:  "A pool cost over twice as much yesterday as is usual for that weekday",
		inReview: costSpikes,
	},
	{
		Kind: "sustained-on-demand-spend", Severity: Info,
		Summary:  "A pool pays on-demand prices around the clock",
		inReview: sustainedOnDemand,
	},
	{
		Kind: "unbilled-use", Severity: Warning, settleSeconds: 15 * civil.Minute,
		Summary:  "A pool uses more than it holds or is billed for",
		inStatus: unbilledNow, inMonth: unbilledInMonth,
	},
	{
		Kind: "subscription-expiring", Severity: Warning,
		Summary:  "A subscription ends within 14 days",
		inStatus: expiringSubscriptions,
	},
	{
		Kind: "pool-ending", Severity: Critical,
		Summary:  "A pool ends with its subscription within 3 days",
		inStatus: endingPools,
	},
	{
		Kind: "subscription-lapsed", Severity: Warning,
		Summary:  "A subscription has ended",
		inStatus: lapsedSubscriptions,
	},
	{
		Kind: "package-running-out", Severity: Info,
		Summary:  "A package has run out before its cycle's last day, or will within a week",
		inReview: packagesRunningOut,
	},
	{
		Kind: "package-lapsing", Severity: Info,
		Summary:  "A tenth or more of a package will lapse within a week",
		inReview: packagesLapsing,
	},
	{
		Kind: "month-not-closed", Severity: Warning,
		Summary:  "A month that is due has not been closed or exported",
		inStatus: heldMonths,
	},

	// Capacity
	{
		Kind: "pool-idle", Severity: Info,
		Summary:  "A pool has used less than 5% of its CUs for a week",
		inReview: idlePools,
	},
	{
		Kind: "advice-outdated", Severity: Warning, settleSeconds: 30 * civil.Minute,
		Summary:  "The advice that a pool follows no longer fits its use",
		inReview: outdatedAdvice,
	},
	{
		Kind: "queue-saturated", Severity: Warning, settleSeconds: 30 * civil.Minute,
		Summary:  "A queue fills its allocation",
		inStatus: saturatedQueues,
	},
	{
		Kind: "scale-out-timeout", Severity: Warning,
		Summary:  "A run never got its elastic CUs",
		inStatus: scaleOutTimeouts,
	},
	{
		Kind: "scale-in-timeout", Severity: Warning,
		Summary:  "A run took over an hour to scale in",
		inStatus: scaleInTimeouts,
	},
	{
		Kind: "actual-differs-from-planned", Severity: Warning, settleSeconds: 30 * civil.Minute,
		Summary:  "A pool does not hold its planned size",
		inStatus: poolsOffPlan,
	},
	{
		Kind: "pool-above-range", Severity: Warning, settleSeconds: 30 * civil.Minute,
		Summary:  "A pool is read above the most that the catalog allows",
		inStatus: aboveRangeNow, inMonth: aboveRangeInMonth,
	},

	// Platforms
	{
		Kind: "driver-failing", Severity: Critical, settleSeconds: 10 * civil.Minute,
		Summary:  "A driver keeps failing",
		inStatus: failingDrivers,
	},
	{
		Kind: "driver-paused", Severity: Warning,
		Summary:  "A pool was changed outside poolmeter, so its driver has paused",
		inStatus: pausedDrivers,
	},
	{
		Kind: "catalog-drift", Severity: Warning,
		Summary:  "A vendor's settings for a pool differ from the catalog",
		inStatus: driftedPools,
	},

	// Notifications
	{
		Kind: "channel-failing", Severity: Warning, settleSeconds: 10 * civil.Minute,
		Summary:  "A notification channel keeps failing",
		inStatus: failingChannels,
	},
	{
		Kind: "invoice-not-sent", Severity: Warning,
		Summary:  "A closed invoice was refused by its recipient's server, or is held after a restore",
		inStatus: unsentInvoices,
	},
	{
		Kind: "statement-not-sent", Severity: Warning,
		Summary:  "A team's statement was refused by its recipient's server, or is held after a restore",
		inStatus: unsentStatements,
	},
	{
		Kind: "statement-overdue", Severity: Warning, settleSeconds: 30 * civil.Minute,
		Summary:  "A team's statement still waits for an account to close its month",
		inStatus: overdueStatements,
	},
}
