package generator

import "fmt"

// costSet is a set of costs that both backends have: as metrics, and as a view.
type costSet struct {
	metricPrefix string // what follows "poolmeter_" in the metrics' names
	labels       string // those besides account and pool
	matchers     []string
	view         string
	condition    string // in SQL, what the matchers do in PromQL
}

var (
	costsByKind  = costSet{labels: "kind", view: "report.costs"}
	costsByQueue = costSet{metricPrefix: "queue_", labels: "queue, team", view: "report.chargeback"}
	idleCosts    = costsByQueue.only(`queue="(idle)"`, "queue = '(idle)'")
	unownedCosts = costsByQueue.only(
		`queue=~"[(](idle|unmetered|unassigned)[)]"`, "queue IN ('(idle)', '(unmetered)', '(unassigned)')")
)

// only narrows a set by a matcher in PromQL, and the same condition in SQL.
func (c costSet) only(matcher, condition string) costSet {
	c.matchers = []string{matcher}
	c.condition = condition
	return c
}

func (c costSet) series(metric string) seriesAt {
	matchers := append([]string{accountMatcher, poolMatcher, currencyMatcher}, c.matchers...)
	return func(modifier string) string {
		return maxBy("account, pool, "+c.labels, selector(c.metricPrefix+metric, matchers...)+modifier)
	}
}

// month is the cost of the month, up to the end of the range.
func (c costSet) month() string { return c.series("month_cost").inMonth() }

// wholeRange is the cost of the range's hours.
func (c costSet) wholeRange() string { return c.series("hourly_cost").sumOfHours() }

// daysBy is the cost of the range's hours by the account's date, and by a label that is then called "name".
// It is one instant query, so no step can change it.
func (c costSet) daysBy(label, ifMissing string) string {
	hours := c.series("hourly_cost")
	var byLabel seriesAt = func(modifier string) string { return sumBy("account, "+label, hours(modifier)) }
	days := withDashesInDay(byLabel.withDay().sumOfHours())
	named := fmt.Sprintf(`label_replace(%s, "name", "$1", %q, "(.*)")`, days, label)
	return sumBy("day, name", withDefaultLabel(named, "name", ifMissing))
}

// fromSQL is the FROM and WHERE of a query on the chosen costs that meet a condition on time.
func (c costSet) fromSQL(when string) string {
	where := when + "\n  AND " + accountAndPoolChosen + "\n  AND " + currencyChosen
	if c.condition != "" {
		where += " AND " + c.condition
	}
	return "\nFROM " + c.view + "\nWHERE " + where + "\n"
}

func (c costSet) totalSQL(when string) string { return "SELECT sum(cost) AS cost" + c.fromSQL(when) }

func (c costSet) monthSQLBy(column string) string {
	return "SELECT " + column + " AS name, sum(cost) AS cost" +
		c.fromSQL(inMonth) +
		"GROUP BY 1 ORDER BY 2 DESC"
}

func (c costSet) daysSQLBy(column string) string {
	return "SELECT to_char(day AT TIME ZONE timezone, 'YYYY-MM-DD') AS day, " +
		column + ` AS name, sum(cost) AS "Value"` +
		c.fromSQL(inRange) +
		"GROUP BY 1, 2 ORDER BY 1, 2"
}
