package generator

// Conditions for what the viewer has chosen.
const (
	accountChosen        = "report.chosen(account, ARRAY[$account]::text[])"
	poolChosen           = "report.chosen(pool, ARRAY[$pool]::text[])"
	accountAndPoolChosen = accountChosen + " AND " + poolChosen
	unitChosen           = "pool IN (SELECT pool FROM report.pools WHERE report.chosen(unit, ARRAY[$unit]::text[]))"
	currencyChosen       = "currency = ${currency:sqlstring}"
)

// Conditions on time.
const (
	inRangeOrMonthBefore = "incurred_at > $__timeFrom()::timestamptz - interval '32 days' AND incurred_at < $__timeTo()"
	hourOverlapsRange    = "hour > $__timeFrom()::timestamptz - interval '1 hour' AND hour < $__timeTo()"
)

// Expressions.
const (
	stepOfMinute  = "date_bin($__interval_ms * interval '1 ms', minute, 'epoch')"
	poolOrDefault = "coalesce(pool, '" + noPool + "')"
	teamOrDefault = "coalesce(team, '" + noTeam + "')"
)

// fromMinutes is the FROM and WHERE of a query on a function that has a row for each minute.
func fromMinutes(function string) string {
	return "\nFROM report." + function + "($__timeFrom(), $__timeTo())\nWHERE " + accountAndPoolChosen +
		"\n  AND " + unitChosen + "\n"
}
