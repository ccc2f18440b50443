package ledger_test

import (
	"fmt"
	"testing"

	"poolmeter/catalog"
	"poolmeter/internal/ledger/billing"
	. "poolmeter/internal/ledger/ledgertest"
	"poolmeter/internal/testenv"
	"poolmeter/rating/costs"
	"poolmeter/rating/money"
)

func TestAComparisonByDayLinesTheDaysUp(t *testing.T) {
	f := newCostLedger(t, testenv.SQLite)
	rows := testenv.Must(ask(t, f, "month=2026-04 against=2026-03 by=day where=team=bi where=pool=etl")).Rows
	testenv.Equal(t, "rows", len(rows), 31)
	figures := func(row costs.Row) []string { return []string{row.Values[0], row.Previous.String()} }
	testenv.Equal(t, "the first day", figures(rows[0]), []string{"2026-04-01", "17.60"})
	testenv.Equal(t, "31 March", figures(rows[30]), []string{"", "17.60"})

	rows = testenv.Must(ask(t, f, "month=2026-04 against=2026-03 by=month where=team=bi where=pool=etl")).Rows
	testenv.Equal(t, "the month", figures(rows[0]), []string{"2026-04", "545.60"})
}

func TestAFilterOnAnUnknownTeamNamesTheClosestThatTheCallerMaySee(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, flavor testenv.Flavor) {
		f := newCostLedger(t, flavor)
		testenv.Must(f.TryImport("job_id,pool,queue,team,start,end,cu\n" +
			"j,etl,train,robotics,2026-03-02T00:00:00Z,2026-03-02T01:00:00Z,1\n"))
		_, err := ask(t, f, "where=team=robotcs")
		refused(t, err, `there is no team "robotcs"; did you mean "robotics"?`)
		testenv.Equal(t, "a team without cost in the range", answer(t, f, "month=2026-04 where=team=robotics"), nil)

		for _, name := range []string{"robotcs", "robotics"} {
			query := testenv.Must(costs.Request{Where: []string{"team=" + name}}.Query(Month("2026-03").First()))
			query = query.LimitedTo(costs.Team, []catalog.Name{catalog.NameOf("bi")})
			_, err = billing.BreakDownCosts(t.Context(), f.Ledger, query, nil)
			testenv.Equal(t, name, err.Error(), `there is no team "`+name+`" among those that you may see`)
		}
	})
}

func TestABreakdownsDaysAddUpToItsRowsWithoutManualLines(t *testing.T) {
	f := newCostLedger(t, testenv.SQLite)
	creditTwenty(t, f, "2026-04", "bi")
	query := costs.Query{Range: costs.MonthRange(Month("2026-04")), By: []costs.Dimension{costs.Team}}
	breakdown := testenv.Must(billing.BreakDownCosts(t.Context(), f.Ledger, query, new(query.Range.Before())))
	bi := breakdown.Rows[0]
	sum := money.Zero(bi.Amount.Currency)
	for _, day := range bi.Days {
		sum = sum.Plus(day.Amount)
	}
	testenv.Equal(t, "the row and its days", []string{bi.Amount.String(), sum.String()}, []string{"1052.00", "1072.00"})
	asCommand := testenv.Must(ask(t, f, "month=2026-04 against=2026-03 by=team")).Rows[0]
	testenv.Equal(t, "the causes", fmt.Sprint(bi.Causes), fmt.Sprint(asCommand.Causes))
}
