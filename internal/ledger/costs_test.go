package ledger_test

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/exporter/report"
	"poolmeter/internal/ledger/billing"
	. "poolmeter/internal/ledger/ledgertest"
	"poolmeter/internal/testenv"
	"poolmeter/rating/costs"
	"poolmeter/rating/invoice"
)

// costCatalog has 64 CUs that cost 70.40 a day in March: 32.00 subscribed, and 38.40 on demand.
const costCatalog = `
currency: USD
timezone: UTC
accounts: [{name: default, scan_price: 5}]
pools:
  - name: etl
    sizing: queues
    max_cu: 64
    hold: 24h
    on_demand_price: 0.05
    subscription: {cu: 32, price: 31}
    queues: [{name: Reports, team: bi, max_cu: 32}, {name: train, team: ml, max_cu: 32}]
`

// daily returns a row for each day from first up to end, which the catalog holds for that day.
func daily(queue string, cu int, first, end string) []string {
	var all []string
	for day := At(first + "T00:00:00Z"); day < At(end+"T00:00:00Z"); day += civil.Day {
		all = append(all, fmt.Sprintf("%s,etl,%s,%d,", day, queue, cu))
	}
	return all
}

// newCostLedger has bi use a quarter in March and half in April, and ml half in the second half of March.
func newCostLedger(t *testing.T, flavor testenv.Flavor) *Fixture {
	f := New(t, flavor, "2026-05-10T00:00:00Z")
	f.MustApply(costCatalog, "2026-03-01T00:00:00Z")
	f.MustImport(daily("reports", 16, "2026-03-01", "2026-04-01")...)
	f.MustImport(daily("reports", 32, "2026-04-01", "2026-05-01")...)
	f.MustImport(daily("train", 32, "2026-03-16", "2026-04-01")...)
	testenv.Must(f.TryImport("time,job_id,bytes,status,team\n" +
		"2026-03-02T10:00:00Z,a,2147483648,succeeded,bi\n" +
		"2026-03-02T10:30:00Z,b,1073741824,cancelled,\n" +
		"2026-03-03T10:00:00Z,c,1,succeeded,\n" +
		"2026-03-03T11:00:00Z,d,1073741824,failed,bi\n"))
	return f
}

// ask reads a request such as "month=2026-03 by=team where=pool=etl".
func ask(t *testing.T, f *Fixture, text string) (*costs.Result, error) {
	var request costs.Request
	for field := range strings.FieldsSeq(text) {
		name, value, _ := strings.Cut(field, "=")
		switch name {
		case "by":
			request.By = append(request.By, value)
		case "where":
			request.Where = append(request.Where, value)
		default:
			single := map[string]*string{
				"month": &request.Month, "from": &request.From, "to": &request.To, "against": &request.Against,
			}
			*single[name] = value
		}
	}
	return billing.Costs(t.Context(), f.Ledger, request)
}

// answer prints each row's values, its amount, and its causes.
func answer(t *testing.T, f *Fixture, request string) []string {
	t.Helper()
	var texts []string
	for _, row := range testenv.Must(ask(t, f, request)).Rows {
		text := strings.Join(append(row.Values, row.Amount.String()), "|")
		if row.Comparison != nil {
			text += fmt.Sprint(" ", row.Causes)
		}
		texts = append(texts, text)
	}
	return texts
}

func creditTwenty(t *testing.T, f *Fixture, month, team string) {
	note := invoice.ManualNote{Reason: "Outage", Team: catalog.NameOf(team)}
	entry := invoice.ManualEntry{Amount: big.NewRat(-20, 1), ManualNote: note}
	request := billing.ManualRequest{Month: Month(month), Entry: entry, NewTeam: true}
	testenv.Must(billing.AddManual(t.Context(), f.Ledger, request))
}

func TestCostsByEachDimension(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, flavor testenv.Flavor) {
		f := newCostLedger(t, flavor)
		creditTwenty(t, f, "2026-03", "bi")
		want := map[string][]string{
			"month=2026-03":                 {"2177.45"},
			"month=2026-03 by=team":         {"bi|535.60", "ml|563.20", "|5.05", "(idle)|1073.60"},
			"month=2026-03 by=kind":         {"manual|-20.00", "on-demand|1190.40", "scan|15.05", "subscription|992.00"},
			"month=2026-03 by=account,pool": {"default|etl|2182.40", "default||-4.95"},
			"month=2026-03 by=pool,queue": {
				"etl|Reports|545.60", "etl|train|563.20", "etl|(idle)|1073.60", "|bi|10.00", "||-20.00", "|(unassigned)|5.05",
			},
			"month=2026-03 by=kind where=team=BI": {
				"manual|-20.00", "on-demand|297.60", "scan|10.00", "subscription|248.00",
			},
			"month=2026-03 where=team=bi where=team=ml where=kind=subscription": {"504.00"},

			"month=2026-03 where=team=":                          {"5.05"},
			"month=2026-03 by=day where=pool=":                   {"2026-03-02|15.00", "2026-03-03|0.05", "|-20.00"},
			"from=2026-03-31 to=2026-04-02 by=day where=team=bi": {"2026-03-31|17.60", "2026-04-01|35.73"},
			"from=2026-01-01 to=2026-05-01 by=month":             {"2026-03|2177.45", "2026-04|2144.00"},
			"month=2026-03 by=hour,kind where=hour=2026-03-02T18:00+08:00": {
				"2026-03-02T10:00:00Z|on-demand|1.60",
				"2026-03-02T10:00:00Z|scan|15.00",
				"2026-03-02T10:00:00Z|subscription|1.33",
			},
			"month=2026-02": nil,
			"month=2027-01": nil,
		}
		for _, state := range []string{"from the facts", "from the rated hours"} {
			for request, rows := range want {
				testenv.Equal(t, request+", "+state, answer(t, f, request), rows)
			}
			f.MustRate()
		}
	})
}

func TestALateFactChangesAClosedMonthsCostAndItsAdjustmentDoesNotCount(t *testing.T) {
	f := newCostLedger(t, testenv.SQLite)
	f.MustClose("2026-03")
	f.MustImport("2026-03-10T00:00:00Z,etl,,,96")
	testenv.Equal(t, "March", answer(t, f, "month=2026-03"), []string{"2235.85"})
	testenv.Equal(t, "April", answer(t, f, "month=2026-04"), []string{"2144.00"})
	testenv.Equal(t, "April's invoice", f.Show("2026-04")[0].Subtotal, "2182.40")
}

func TestCurrenciesAreNeverAddedAndDaysFollowTheAccountsClock(t *testing.T) {
	f := New(t, testenv.SQLite, "2026-04-10T00:00:00Z")
	f.MustApply(`{currency: USD, timezone: UTC, accounts: [{name: tokyo, currency: JPY, timezone: Asia/Tokyo}], pools: [
  {name: a, sizing: queues, min_cu: 16, max_cu: 16, on_demand_price: 1},
  {name: b, sizing: queues, min_cu: 16, max_cu: 16, on_demand_price: 100, account: tokyo}]}`, "2026-03-01T00:00:00Z")
	testenv.Equal(t, "the first day", answer(t, f, "from=2026-03-01 to=2026-03-02"), []string{"24000", "384.00"})
	testenv.Equal(t, "an hour", answer(t, f, "month=2026-03 by=hour where=hour=2026-03-01T00:00:00Z"),
		[]string{"2026-03-01T09:00:00+09:00|1600", "2026-03-01T00:00:00Z|16.00"})
}

func TestQuestionsThatCannotBeAnsweredSayWhatIsAllowed(t *testing.T) {
	f := newCostLedger(t, testenv.SQLite)
	for request, want := range map[string]string{
		"by=colour": `"colour" is not a dimension; they are account, pool, queue, team, kind, month, day, hour`,

		"by=team,team":                  "the dimension team is named twice",
		"from=2026-04-01 to=2026-03-01": "to must be after from, and is not included",
		"to=2026-03-01":                 "also needs the date from",
		"month=2026-03 from=2026-03-01": "but not both",
		"against=March":                 "write it like 2026-03",
		"where=team":                    "write it like team=bi",
		"where=kind=spot":               "they are subscription, on-demand, elastic, scale-in, scan, manual",
		"where=pool=etk":                `did you mean "etl"`,
		"where=day=soon":                `the day "soon"`,
	} {
		_, err := ask(t, f, request)
		refused(t, err, want)
	}
}

// sums adds up a result's amounts by its first few dimensions.
func sums(result *costs.Result, dimensions int) map[string]string {
	totals := amounts{}
	for _, row := range result.Rows {
		totals.add(strings.Join(row.Values[:dimensions], "|"), row.Amount)
	}
	return totals.texts()
}

func TestEveryCutAddsUpToTheInvoice(t *testing.T) {
	eachSeed(t, func(t *testing.T, flavor testenv.Flavor, r *rand.Rand) {
		f := newPricedWorld(r).newLedger(t, flavor)
		f.MustRate()
		for _, inv := range f.Show("2026-11") {
			teams := map[string]string{}
			queues := map[string]string{}
			for _, team := range inv.Teams {
				teams[team.Team] = team.Amount
			}
			for _, row := range inv.Chargeback {
				queues[row.Pool+"|"+row.Queue] = row.Amount
			}
			cut := func(by string, dimensions int, want map[string]string) {
				request := "month=2026-11 against=2026-10 where=account=" + inv.Account + " by=" + by
				result := testenv.Must(ask(t, f, request))
				for key, amount := range want {
					if strings.Trim(amount, "0.") == "" {
						delete(want, key)
					}
				}
				testenv.Equal(t, by, sums(result, dimensions), want)
				checkCauses(t, result)
			}
			for _, more := range []string{"", "day", "kind", "hour,kind", "user"} {
				cut(more, 0, map[string]string{"": inv.Subtotal})
				cut("team,"+more, 1, teams)
				cut("pool,queue,"+more, 2, queues)
			}
		}
	})
}

func checkCauses(t *testing.T, result *costs.Result) {
	t.Helper()
	for _, row := range result.Rows {
		rest := row.Amount.Minus(row.Previous)
		for _, cause := range row.Causes {
			rest = rest.Minus(cause.Amount)
			if cause.Cause == costs.Rounding && cause.Amount.Minor.CmpAbs(big.NewInt(5)) > 0 {
				t.Errorf("%v: %s is put down to rounding", row.Values, cause.Amount)
			}
		}
		if !rest.IsZero() {
			t.Errorf("%v: the causes %v leave %s of the change", row.Values, row.Causes, rest)
		}
	}
}

func TestTheForecastContinuesWithThePlannedCUs(t *testing.T) {
	f := New(t, testenv.SQLite, "2026-03-02T00:00:30Z")
	f.MustApply(onePool+"accounts: [{name: default, budget: 6000}]", "2026-03-01T00:00:00Z")
	f.MustImport("2026-03-01T10:00:00Z,etl,,,56")
	forecast := report.NewForecasts(testenv.Must(billing.Forecasts(t.Context(), f.Ledger, "")))[0]
	// 16 CUs on demand at 0.5, 24 more for five minutes, and a fee of 496.
	testenv.Equal(t, "so far", forecast.SoFar, "209.00")
	testenv.Equal(t, "the whole month", forecast.Forecast, "6449.00")
	testenv.Equal(t, "against the budget", forecast.Verdict(), "449.00 over")
}

func TestAManualLineSpellsItsTeamAsTheCatalogDoes(t *testing.T) {
	f := newCostLedger(t, testenv.SQLite)
	creditTwenty(t, f, "2026-03", "BI")
	testenv.Equal(t, "rows", answer(t, f, "month=2026-03 by=team where=kind=manual"), []string{"bi|-20.00"})
}
