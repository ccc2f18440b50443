package catalog

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"poolmeter/catalog/civil"
)

// phases prints each phase's start and what show makes of it, and each end of the pool.
func phases(pool *Timeline, show func(Phase) string) []string {
	var lines []string
	for _, phase := range pool.Phases {
		lines = append(lines, phase.From.Time().Format("01-02 15:04 ")+show(phase))
		if phase.To != civil.Never && pool.At(phase.To) == nil {
			lines = append(lines, phase.To.Time().Format("01-02 15:04 ends"))
		}
	}
	return lines
}

func TestWhenChangesAct(t *testing.T) {
	const a, b, c = "{name: a, min_cu: 48, max_cu: 64}", "{name: b, min_cu: 16, max_cu: 32}", "{name: c, min_cu: 16, max_cu: 128}"
	etl := func(maxCU int, queues ...string) string {
		return byQueues(fmt.Sprintf("min_cu: 64, max_cu: %d, queues: [%s]", maxCU, strings.Join(queues, ", ")))
	}
	inNepal := func(text string) string { return strings.Replace(text, "UTC", "Asia/Kathmandu", 1) }
	inBerlin := func(text string) string { return strings.Replace(text, "UTC", "Europe/Berlin", 1) }
	for name, c := range map[string]struct {
		first string
		edits []string // a time, a catalog, and so on
		want  []string // after the first phase: max_cu, the subscribed CUs and the queues
	}{
		"a range, at the hour":    {etl(64), []string{"03-02 10:20", etl(96)}, []string{"03-02 11:00 96 0"}},
		"exactly on the hour":     {etl(64), []string{"03-02 10:00", etl(96)}, []string{"03-02 10:00 96 0"}},
		"the pool's hour":         {inNepal(etl(64)), []string{"03-02 10:20", inNepal(etl(96))}, []string{"03-02 11:15 96 0"}},
		"the repeated hour":       {inBerlin(etl(64)), []string{"10-25 00:20", inBerlin(etl(96))}, []string{"10-25 01:00 96 0"}},
		"the last one wins":       {etl(64), []string{"03-02 10:40", etl(80), "03-02 10:20", etl(96)}, []string{"03-02 11:00 80 0"}},
		"undone within the hour":  {etl(64), []string{"03-02 10:20", etl(96), "03-02 10:40", etl(64)}, nil},
		"the same time replaces":  {etl(64), []string{"03-02 10:20", etl(64, a), "03-02 10:20", etl(80)}, []string{"03-02 11:00 80 0"}},
		"a new queue, at once":    {etl(64, a), []string{"03-02 10:20", etl(96, a, b)}, []string{"03-02 10:20 64 0 a b", "03-02 11:00 96 0 a b"}},
		"removals come first":     {etl(128, a, b), []string{"03-02 10:20", etl(128, a, c)}, []string{"03-02 10:20 128 0 a c"}},
		"additions wait together": {etl(64, a), []string{"03-02 10:20", etl(128, b, c)}, []string{"03-02 10:20 64 0", "03-02 11:00 128 0 b c"}},
		"removed and added":       {etl(64), []string{"03-02 10:20", head, "03-02 10:40", etl(96)}, []string{"03-02 10:20 ends", "03-02 10:40 96 0"}},
		"a plans pool, at once": {byPlans("subscription: {cu: 10, price: 1}"),
			[]string{"03-02 10:20", byPlans("subscription: {cu: 12, price: 1}")}, []string{"03-02 10:20 0 12"}},
		"a queues pool outlives its subscription": {inNepal(byQueues("max_cu: 64, subscription: {cu: 16, price: 1, until: 2026-03-10}")),
			nil, []string{"03-10 18:15 64 0"}},
		"a plans pool does not": {byPlans("subscription: {cu: 10, price: 1, until: 2026-03-10}"), nil, []string{"03-11 00:00 ends"}},
	} {
		history := NewHistory(revision("03-01 00:00", c.first))
		for i := 0; i < len(c.edits); i += 2 {
			history = history.With(revision(c.edits[i], c.edits[i+1]))
		}
		got := phases(history.Pools()[0], func(p Phase) string {
			text := fmt.Sprint(p.Pool.MaxCU, p.SubscribedCU)
			for _, queue := range p.Pool.Queues {
				text += " " + queue.Name.Text
			}
			return text
		})
		if diff := cmp.Diff(strings.Join(c.want, "\n"), strings.Join(got[1:], "\n")); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestDatedPricesComeFromTheNewestRevisionThatHasThePool(t *testing.T) {
	priced := func(prices ...string) string {
		return byQueues("timezone: Asia/Shanghai, max_cu: 64, subscription: {cu: 16, price: 10}, prices: [" + strings.Join(prices, ", ") + "]")
	}
	before := NewHistory(revision("03-01 00:00", priced("{from: 2026-03-08, on_demand_price: 99}")))
	after := before.With(revision("04-01 00:00", priced(
		"{from: 2026-03-10, until: 2026-03-11, on_demand_price: 3}",
		"{from: 2026-03-05, until: 2026-03-20, on_demand_price: 2, subscription_price: 20}",
	))).With(revision("05-01 00:00", head))
	got := phases(after.Pool("etl"), func(p Phase) string { return fmt.Sprint(p.OnDemandPrice, p.SubscriptionPrice) })
	want := []string{"03-01 00:00 1 10", "03-04 16:00 2 20", "03-09 16:00 3 20", "03-11 16:00 2 20", "03-20 16:00 1 10", "05-01 00:00 ends"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if got := FirstDifference(before.Pool("etl"), after.Pool("etl")); got != at("03-04 16:00") {
		t.Errorf("the timelines first differ at %s, want the start of the corrected price", got)
	}
}

func TestAnAccountKeepsItsOldTaxButNotItsOldZone(t *testing.T) {
	history := NewHistory(
		revision("03-01 00:00", head+"accounts: [{name: a, tax_percent: 6}]"),
		revision("03-02 10:20", head+"accounts: [{name: a, tax_percent: 7, timezone: Asia/Tokyo, currency: JPY}]"),
	)
	for when, want := range map[string]string{"03-02 10:19": "6 Asia/Tokyo JPY", "03-02 10:20": "7 Asia/Tokyo JPY"} {
		account := history.Account("a", at(when))
		if got := fmt.Sprintf("%s %s %s", account.TaxPercent, account.Zone, account.Currency); got != want {
			t.Errorf("at %s: got %s, want %s", when, got, want)
		}
	}
}

func TestPeriodsLastTheRealSecondsUnderDaylightSaving(t *testing.T) {
	berlin := must(civil.LoadZone("Europe/Berlin"))
	for _, c := range []struct {
		date, period string
		minutes      int64
	}{
		{"2026-03-29", "02:00-03:00", 0},
		{"2026-03-29", "02:30-04:00", 60},
		{"2026-03-28", "22-06", 420},
		{"2026-10-25", "01:30-02:30", 60},
		{"2026-10-25", "02:30-03:30", 120},
	} {
		if got := must(parsePeriod(c.period)).On(must(parseDate(c.date)), berlin).Seconds(); got != c.minutes*civil.Minute {
			t.Errorf("%+v: got %d seconds", c, got)
		}
	}
}

func TestChangesSayWhatActsWhen(t *testing.T) {
	before := NewHistory(revision("03-01 00:00", byQueues("max_cu: 64, queues: [{name: a, max_cu: 8}]")))
	edit := revision("03-02 10:20", byQueues("max_cu: 96, queues: [{name: b, max_cu: 96}]"))
	var got []string
	for _, change := range Changes(before, before.With(edit), edit) {
		got = append(got, fmt.Sprintf("%s %s: %s", change.At.Time().Format("15:04"), change.Subject, change.What))
	}
	want := []string{
		`11:00 pool "etl": max_cu 64 → 96`,
		`11:00 pool "etl", queue "b": added: min_cu 0, max_cu 96, priority 1`,
		`10:20 pool "etl", queue "a": removed`,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestLogFollowsTimeAndThenTheOrderMade(t *testing.T) {
	log := Log{{Number: 1, At: 10}, {Number: 2, At: 30}, {Number: 3, At: 20}, {Number: 4, At: 30}}
	if got := fmt.Sprint(log.At(9), log.At(29).Number, log.At(30).Number, log.Replacements()); got != "<nil> 3 4 map[2:4]" {
		t.Errorf("got %s", got)
	}
}
