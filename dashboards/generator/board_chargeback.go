package generator

import (
	"fmt"

	"poolmeter/internal/fleet"
)

const aboutUnowned = " (idle), (unmetered) and (unassigned) are what no queue bears."

func chargebackBoard() board {
	return board{
		name:        "chargeback",
		title:       "Chargeback",
		description: "Who bears the month's cost.",
		backends:    bothBackends,
		defaultFrom: "now/M",
		hasCurrency: true,
		hasMonth:    true,
		panels: []panel{
			monthToDate(costsByQueue, 12), unownedShare(),
			monthByTeam(), daysByTeam(),
			monthByQueue(), monthByUser(),
		},
	}
}

func unownedShare() panel {
	share := fmt.Sprintf("(%s or vector(0)) / (%s > 0)", sum(unownedCosts.month()), sum(costsByQueue.month()))
	unownedSQL := "coalesce(sum(cost) FILTER (WHERE " + unownedCosts.condition + "), 0)"
	return panel{
		title:       "Not borne by a queue" + inMonthTitle,
		description: "The part of the month's cost that is idle, unmetered or unassigned.",
		look:        bigNumber,
		unit:        fraction,
		width:       12,
		promQL:      []query{{expr: share, legend: "Share"}},
		sql: "SELECT " + unownedSQL + " / nullif(sum(cost), 0) AS share" +
			costsByQueue.fromSQL(inMonth),
	}
}

func monthByTeam() panel {
	byTeam := sumBy("team", withDefaultTeam(costsByQueue.month()))
	return panel{
		title:       "Month by team" + inMonthTitle,
		description: aboutMonth + aboutUnowned,
		look:        rankedBars,
		unit:        money,
		width:       8,
		promQL:      []query{{expr: sortDescending(byTeam), legend: "{{team}}"}},
		sql:         costsByQueue.monthSQLBy(teamOrDefault),
	}
}

func daysByTeam() panel {
	return panel{
		title:       "Days by team ($currency)",
		description: aboutDays + aboutUnowned,
		look:        dailyBars,
		unit:        money,
		width:       16,
		promQL:      []query{{expr: costsByQueue.daysBy("team", noTeam), legend: "{{name}}"}},
		sql:         costsByQueue.daysSQLBy(teamOrDefault),
	}
}

func monthByQueue() panel {
	byQueue := withDefaultTeam(withDefaultPool(costsByQueue.month()))
	return panel{
		title:       "Month by queue" + inMonthTitle,
		description: aboutMonth + aboutUnowned,
		look:        dataTable,
		unit:        money,
		width:       24,
		promQL:      []query{{expr: sortDescending(byQueue), legend: "Cost"}},
		sql: `SELECT account AS "Account", ` + poolOrDefault + ` AS "Pool", queue AS "Queue", ` +
			teamOrDefault + ` AS "Team", sum(cost) AS "Cost"` +
			costsByQueue.fromSQL(inMonth) +
			"GROUP BY 1, 2, 3, 4 ORDER BY 5 DESC",
	}
}

// usersShown is no more than the metrics name for one team, so that none of the dearest can be missing.
const usersShown = fleet.NamedUsersPerTeam

func monthByUser() panel {
	isNamed := fmt.Sprintf("user!=%q", fleet.OtherUsers)
	var users seriesAt = func(modifier string) string {
		return maxBy("account, team, user", selector("user_month_cost", accountMatcher, currencyMatcher, isNamed)+modifier)
	}
	dearest := fmt.Sprintf("topk(%d, %s)", usersShown, withDefaultTeam(users.inMonth()))
	return panel{
		title: "Month by user" + inMonthTitle,
		description: fmt.Sprintf("The %d users whose jobs cost most in the month, before tax.", usersShown) +
			forWholeAccounts,
		look:   dataTable,
		unit:   money,
		width:  24,
		promQL: []query{{expr: sortDescending(dearest), legend: "Cost"}},
		sql:    fmt.Sprintf("%s LIMIT %d", usersSQL, usersShown),
	}
}

const usersSQL = `SELECT account AS "Account", ` + teamOrDefault + ` AS "Team", user_name AS "User", sum(cost) AS "Cost"
FROM report.job_chargeback(` + beforeAnyMonthStart + `, to_timestamp($month_end + ` + mostSecondsBehind + `))
     JOIN report.accounts USING (account, currency)
WHERE incurred_at >= ` + accountsMonthStart + `
  AND incurred_at < ` + accountsMonthEnd + `
  AND user_name IS NOT NULL AND ` + accountChosen + ` AND ` + currencyChosen + `
GROUP BY 1, 2, 3 ORDER BY 4 DESC`
