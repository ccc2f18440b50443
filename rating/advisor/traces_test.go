package advisor_test

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger"
	. "poolmeter/internal/ledger/ledgertest"
	"poolmeter/internal/testenv"
	"poolmeter/rating"
	"poolmeter/rating/advisor"
	"poolmeter/rating/pricing"
	"poolmeter/scheduler"
)

const plansPoolKeys = "sizing: plans, subscription: {cu: 1, price: 37.15}"

var may2020 = civil.UTC.Month(Month("2020-05"))

// ledgerWithTrace puts a public trace into a pool of its name.
func ledgerWithTrace(t testing.TB, name, poolKeys string, moreLines ...string) *Fixture {
	usage, err := os.ReadFile("../../../shared/traces/" + name + ".csv.gz")
	if err != nil {
		t.Skip("the public traces are not beside the checkout")
	}
	const format = "currency: USD\ntimezone: UTC\npools: [{name: %s, hold: 1h, on_demand_price: 0.077399, %s}]\n"
	f := New(t, testenv.SQLite, now)
	pool := strings.TrimSuffix(name, "-3-years")
	f.MustApply(fmt.Sprintf(format, pool, poolKeys)+strings.Join(moreLines, "\n"), "2020-01-01T00:00:00Z")
	testenv.Must(f.TryImport(string(usage)))
	return f
}

func tableRow(cells ...string) string { return "| " + strings.Join(cells, " | ") + " |\n" }

func (r backtestResult) row(trace, pool string, test backtest) string {
	history := "all earlier"
	if test.windowOnly {
		history = "none"
	}
	return tableRow("`"+trace+"`", "`"+pool+"`", fmt.Sprint(int(test.days)), history,
		fmt.Sprintf("%d of %d", r.held, r.windows), r.medianCover.FloatString(2)+"%", r.medianCost.FloatString(3))
}

func queuesPoolKeys(maxCU int, queues ...string) string {
	for i, name := range queues {
		queues[i] = fmt.Sprintf("{name: %s, max_cu: %d}", name, maxCU)
	}
	const format = "sizing: queues, step_cu: 1, max_cu: 20000, subscription: {cu: 0, price: 37.15}, queues: [%s]"
	return fmt.Sprintf(format, strings.Join(queues, ", "))
}

func heliosQueues() []string {
	return []string{"other", "vc6ye", "vc3sl", "vcljz", "vcmod", "vcpdc", "vctjs", "vcvly"}
}

func TestTheTableOfTracesIsCurrent(t *testing.T) {
	if !*allBacktests {
		t.Skip("it takes minutes: run it with -backtests")
	}
	t.Parallel()
	table := tableRow("Trace", "Pool", "Days", "History", "99% held in", "Median cover", "Median cost")
	table += "|---|---|--:|---|--:|--:|--:|\n"

	threeYears := ledgerWithTrace(t, "shavedice-3-years", plansPoolKeys)
	for _, windowOnly := range []bool{true, false} {
		test := backtest{first: civil.NewDate(2021, 2, 1), days: 28, stepDays: 28, windows: 38, windowOnly: windowOnly}
		result := test.run(t, threeYears)
		result.want(t, 28, "1.2")
		table += result.row("shavedice-3-years", "plans", test)
	}
	for _, trace := range []struct {
		name, queuesPool string
		test             backtest
	}{
		{
			name: "shavedice", queuesPool: queuesPoolKeys(9000, "region-1", "region-2", "region-3", "region-4"),
			test: backtest{first: civil.NewDate(2023, 12, 1), days: 28, stepDays: 1, windows: 7, windowOnly: true},
		},
		{
			name: "helios-earth", queuesPool: queuesPoolKeys(512, heliosQueues()...),
			test: backtest{first: civil.NewDate(2020, 5, 1), days: 14, stepDays: 1, windows: 4, windowOnly: true},
		},
		{
			name: "azure-2019", queuesPool: queuesPoolKeys(2000, "default"),
			test: backtest{first: civil.NewDate(2026, 3, 1), days: 14, stepDays: 1, windows: 3, windowOnly: true},
		},
	} {
		table += trace.test.run(t, ledgerWithTrace(t, trace.name, plansPoolKeys)).row(trace.name, "plans", trace.test)
		table += trace.test.run(t, ledgerWithTrace(t, trace.name, trace.queuesPool)).row(trace.name, "queues", trace.test)
	}

	const path = "../../docs/advisor.md"
	page := string(testenv.Must(os.ReadFile(path)))
	oldTable := regexp.MustCompile(`\| Trace \|.*\n(\|.*\n)*`)
	testenv.Current(t, path, oldTable.ReplaceAllLiteralString(page, table))
}

func BenchmarkAdviceAgainstRatingTheMonth(b *testing.B) {
	var queues []string
	for _, name := range heliosQueues() {
		queues = append(queues, "{name: "+name+", max_cu: 256}")
	}
	queuesPoolKeys := "sizing: queues, max_cu: 1280, subscription: {cu: 576, price: 37.15}, " +
		"queues: [" + strings.Join(queues, ", ") + "]"
	b.Run("queues", func(b *testing.B) { benchmarkAdvice(b, queuesPoolKeys) })
	b.Run("plans", func(b *testing.B) { benchmarkAdvice(b, plansPoolKeys) })
	const account = "accounts: [{name: acme, packages: " +
		"[{name: small, cu_hours: 9000, price: 500, from: 2020-05-01, months: 1}]}]"
	const terms = ", account: acme, discount_percent: 10, tiers: [{above_cu_hours: 20000, price: 0.06}]"
	b.Run("queues with a contract", func(b *testing.B) { benchmarkAdvice(b, queuesPoolKeys+terms, account) })
	b.Run("plans with a contract", func(b *testing.B) { benchmarkAdvice(b, plansPoolKeys+terms, account) })
}

func benchmarkAdvice(b *testing.B, poolKeys string, moreLines ...string) {
	compareWithRating(b, ledgerWithTrace(b, "helios-earth", poolKeys, moreLines...), may2020)
}

func BenchmarkAdviceWithAYearOfHistory(b *testing.B) {
	fourWeeks := civil.UTC.Dates(civil.NewDate(2023, 5, 1), civil.NewDate(2023, 5, 28))
	compareWithRating(b, ledgerWithTrace(b, "shavedice-3-years", plansPoolKeys), fourWeeks)
}

func BenchmarkAdviceForFortyPoolsThatShareAPackage(b *testing.B) {
	text := "currency: USD\ntimezone: UTC\naccounts: [{name: acme, packages: " +
		"[{name: shared, cu_hours: 400000, price: 20000, from: 2020-05-01, months: 1}]}]\npools:\n"
	var rows []string
	for i := range 40 {
		text += fmt.Sprintf("  - {name: p%d, account: acme, hold: 1h, on_demand_price: 0.08, sizing: queues, max_cu: 128, "+
			"subscription: {cu: 16, price: 37}, queues: [{name: a, max_cu: 64}]}\n", i)
		for t := may2020.From; t < may2020.To; t += 5 * civil.Minute {
			rows = append(rows, fmt.Sprintf("%s,p%d,a,%d,", t, i, 10+(t.Time().Hour()+i)%24+t.Time().Minute()%7))
		}
	}
	f := New(b, testenv.SQLite, now)
	f.MustApply(text, "2020-01-01T00:00:00Z")
	f.MustImport(rows...)
	compareWithRating(b, f, may2020)
}

func compareWithRating(b *testing.B, f *Fixture, span civil.Span) {
	records := recordsInMemory(b, f, civil.Span{From: span.From - 400*civil.Day, To: span.To})
	adviseOnSpan := func() {
		advice := testenv.Must(advisor.Advise(&records, requestFor(span)))
		testenv.Equal(b, "skipped", advice[0].Skipped, nil)
	}
	rateSpan := func() {
		for _, pool := range records.History.Pools() {
			plan, facts := records.Inputs(pool)
			hours := testenv.Must(pricing.FromFacts(plan, facts, span, records.Now))
			testenv.Equal(b, "hours", int64(len(hours)), span.Seconds()/civil.Hour)
		}
	}
	for b.Loop() {
		fastest := testenv.Fastest(3, adviseOnSpan, rateSpan)
		b.ReportMetric(float64(fastest[0].Milliseconds()), "advise-ms")
		b.ReportMetric(float64(fastest[0])/float64(fastest[1]), "x-rating")
	}
}

// recordsInMemory has only the facts of a span. No reading of the database then flatters a ratio.
func recordsInMemory(t testing.TB, f *Fixture, span civil.Span) advisor.Records {
	var records advisor.Records
	testenv.Check(t, f.View(t.Context(), func(tx *ledger.Tx) error {
		facts := map[*catalog.Timeline]rating.Facts{}
		for _, pool := range tx.History.Pools() {
			blocks := testenv.Must(tx.Facts(pool).Blocks(nil, span, civil.Dawn))
			facts[pool] = rating.FromBlocks(civil.Within(blocks, span))
		}
		inputs := func(pool *catalog.Timeline) (scheduler.Plan, rating.Facts) {
			return scheduler.Plan{Timeline: pool}, facts[pool]
		}
		records = advisor.Records{Now: tx.Now, History: tx.History, Inputs: inputs}
		return nil
	}))
	return records
}
