package console

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"poolmeter/internal/ledger/auth"
	"poolmeter/internal/ledger/control"
	"poolmeter/internal/ledger/ledgertest"
	"poolmeter/internal/testenv"
)

// batch is a catalog whose last lines are a list of schedules.
const batch = `currency: USD
timezone: UTC
pools:
  - name: batch
    sizing: plans
    on_demand_price: 0.1
    subscription: {cu: 10, price: 30}
    plans: [{name: peak, elastic_cu: 20}, {name: spare, elastic_cu: 30}]
    schedules:
      - {name: noon, plan: peak, from: 2026-03-01, period: "11:00-12:00"}
`

func browseCatalog(t *testing.T, text, from, now string) *browser {
	r := emptyRig(t, usualFlavor(), now)
	r.MustApply(text, from)
	return r.browse()
}

func (b *browser) setClock(now string) { b.Clock.Set(ledgertest.At(now)) }

// wantShown is want for what a reader sees, with every run of white space as one space.
func (b *browser) wantShown(selector string, texts ...string) {
	b.t.Helper()
	shown := strings.Join(strings.Fields(b.eval("document.querySelector(`"+selector+"`)?.innerText")), " ")
	for _, text := range texts {
		if !strings.Contains(shown, text) {
			b.t.Errorf("%s lacks %q: %s", selector, text, shown)
		}
	}
}

func (b *browser) count(selector string) string {
	return b.eval("document.querySelectorAll(`" + selector + "`).length")
}

// reviewNoon takes an edit of the schedule to its review. It takes the ids and values of fields in pairs.
func (b *browser) reviewNoon(typed ...string) {
	b.t.Helper()
	b.open("/edit/schedule?pool=batch&schedule=noon")
	for i := 0; i < len(typed); i += 2 {
		b.eval("document.getElementById(`field-" + typed[i] + "`).value = `" + typed[i+1] + "`")
	}
	b.press("Review the change")
}

func TestRunHistoryShowsCostsAndAStopAtOnce(t *testing.T) {
	b := browseCatalog(t, batch, "2026-03-01T00:00:00Z", "2026-04-02T11:30:10Z")
	b.MustImport("2026-04-01T12:00:00Z,batch,q,22,") // 12 CUs above the subscription, for the hold of 5 minutes
	b.MustClose("2026-03")
	b.open("/runs?pool=batch")
	b.press("Force stop", "Force stop")
	b.wantShown("#runs tbody tr", "Force stopped", "by token ops", "11:31 was 12:00", "10 1.00 USD")
	b.wantShown("#runs tbody tr:last-child", "21 2.10 USD", "elastic 2.00", "scale-in 0.10")
	b.wantShown("#meanings", "Scale-out timeout It never reached its full size")
	b.inspect("runs-stopped")
	b.press("scale-in 0.10")
	b.want("h1", "batch · scale-in")
	b.get("/api/v1/pools/batch/history").want(http.StatusOK,
		`"by":"token ops","original_end":"2026-04-02T12:00:00Z"`, `"kind":"scale-in","quantity":"1.000000"`)

	b.open("/runs?pool=batch&date=2026-03-01")
	b.press("elastic 2.00")
	b.want("h1", "batch · elastic")
	testenv.Must(control.Stop(t.Context(), b.Ledger, "batch", new(ledgertest.At("2026-03-31T11:15:00Z")), "ops"))
	b.open("/runs?pool=batch&date=2026-03-01")
	b.wantShown("#runs tbody tr", "5 0.50 USD", "changed since closing")
}

func TestARunsCostFollowsTiersAndNeighboursAndMonths(t *testing.T) {
	t.Parallel()
	r := emptyRig(t, usualFlavor(), "2026-04-01T06:00:00Z")
	text := strings.Replace(batch, "    plans:", "    tiers: [{above_cu_hours: 30, price: 0.05}]\n    plans:", 1) +
		`      - {name: lunch, plan: peak, from: 2026-03-01, period: "12:00-13:00"}
      - {name: night, plan: spare, from: 2026-03-31, period: "23:00-01:00"}
`
	r.MustApply(text, "2026-03-31T00:00:00Z")
	var runs []struct {
		Schedule string
		Billed   []struct{ Month, Quantity, Amount string }
	}
	body := r.get("/api/v1/pools/batch/history?month=2026-03").want(http.StatusOK).body
	testenv.Check(t, json.Unmarshal([]byte(body), &runs))
	var got []string
	for _, run := range runs {
		for _, charge := range run.Billed {
			got = append(got, strings.Join([]string{run.Schedule, charge.Month, charge.Quantity, charge.Amount}, " "))
		}
	}
	slices.Sort(got)
	testenv.Equal(t, "charges", got, []string{
		"lunch 2026-03 10.000000 0.50", "lunch 2026-03 10.000000 1.00",
		"night 2026-03 30.000000 1.50", "night 2026-04 30.000000 3.00",
		"noon 2026-03 20.000000 2.00",
	})
}

func TestARunHasItsShareOfThePrepaidLine(t *testing.T) {
	t.Parallel()
	r := emptyRig(t, usualFlavor(), "2026-03-03T00:00:00Z")
	const prepaid = `accounts:
  - {name: default, packages: [{name: small, cu_hours: 25, price: 1, from: 2026-03-01, months: 1}]}
`
	r.MustApply(prepaid+batch, "2026-03-01T00:00:00Z")
	type charge struct{ Kind, Quantity, Amount string }
	var runs []struct{ Billed []charge }
	body := r.get("/api/v1/pools/batch/history").want(http.StatusOK).body
	testenv.Check(t, json.Unmarshal([]byte(body), &runs))
	var got []string
	for _, run := range runs {
		for _, billed := range run.Billed {
			got = append(got, billed.Kind+" "+billed.Quantity+" "+billed.Amount)
		}
	}
	slices.Sort(got)
	// The first run takes 20 of the package's hours, and the second the last 5.
	want := []string{"elastic 15.000000 1.50", "prepaid 20.000000 0.00", "prepaid 5.000000 0.00"}
	testenv.Equal(t, "charges", got, want)
}

func TestRunHistoryHasTheMonthOfTheAccount(t *testing.T) {
	inShanghai := strings.NewReplacer("    sizing:", "    timezone: Asia/Shanghai\n    sizing:",
		`from: 2026-03-01, period: "11:00-12:00"`, `from: 2026-11-01, until: 2026-11-06, period: "02:00-03:00"`)
	// It is December for the pool, and November for its account. The first run is October's.
	b := browseCatalog(t, inShanghai.Replace(batch), "2026-10-30T00:00:00Z", "2026-11-30T20:00:00Z")
	b.open("/runs?pool=batch")
	b.wantShown("#runs", "Runs in November 2026", "the account's invoice, in UTC")
	testenv.Equal(t, "runs in the console", b.count("#runs tbody tr"), "5")
	testenv.Equal(t, "runs in the API", strings.Count(b.get("/api/v1/pools/batch/history").body, "plan_start"), 5)
}

func TestAnEditSaysWhatBecomesOfTodaysRun(t *testing.T) {
	b := browseCatalog(t, batch, "2026-04-01T00:00:00Z", "2026-04-02T10:40:00Z")
	const goesAhead, wayOut = "is already initializing, so it goes ahead", "to cancel it, disable the schedule"
	b.reviewNoon("plan", "spare")
	b.wantShown("main", goesAhead, wayOut)
	b.press("Apply")
	b.reviewNoon("except", "2026-04-02")
	b.wantShown("main", goesAhead, wayOut)
	b.wantShown("#changes .badge.info", "For runs not yet initializing")
	b.inspect("review-too-late")

	b.setClock("2026-04-02T13:00:00Z")
	b.reviewNoon("period", "18:00", "period-end", "19:00")
	b.wantShown("main", "a schedule runs only once a date")

	b.setClock("2026-04-03T09:00:00Z")
	b.open("/plans?pool=batch")
	b.typeToken(b.tokens[auth.Admin]) // The sign-in has run out overnight.
	b.press("Disable noon", "Apply")
	b.setClock("2026-04-03T11:30:00Z")
	b.press("Enable noon")
	b.wantShown("main", "stays cancelled")
	b.press("Apply", "Run history")
	b.wantShown("#runs tbody tr", "2026-04-03 11:00", "Cancelled")

	b.reviewNoon("from", "2026-05-01", "until", "2026-05-01", "except", "2026-05-01")
	b.wantShown("main", "it will never run")
	b.press("Apply")
	b.wantShown("#schedules", "It will not run", "except 2026-05-01")
}

func TestTheCalendarShowsEveryRunWhole(t *testing.T) {
	text := strings.Replace(batch, "timezone: UTC", "timezone: America/New_York", 1)
	b := browseCatalog(t, text+`      - {name: early, plan: peak, from: 2026-03-01, period: "02:00-03:00"}
      - {name: overnight, plan: spare, from: 2026-03-01, until: 2026-03-05, period: "21:00-00:20"}
`, "2026-03-01T05:00:00Z", "2026-03-09T16:30:00Z")
	withoutSpare := strings.Replace(text, ", {name: spare, elastic_cu: 30}", "", 1)
	b.MustApply(withoutSpare+`      - {name: early, plan: peak, from: 2026-03-01, period: "02:00-03:00"}
`, "2026-03-09T16:00:00Z")
	b.open("/calendar?pool=batch&date=2026-03-08")
	b.want("svg.run.dropped", "early, 02:00–03:00", "an hour that the clock skips")
	b.wantShown("#calendar .legend", "spare, +30 CUs (plan since deleted)")
	testenv.Equal(t, "runs and parts in the deleted plan's colour", b.count("svg.run.series-1"), "9")
	b.want("svg.run.series-1", "↳ overnight", "continued from the day before")
	const cutTexts = `[...document.querySelectorAll("svg.run text")]
		.filter(e => e.getBBox().y + e.getBBox().height > e.parentNode.height.baseVal.value).length`
	testenv.Equal(t, "texts that are cut", b.eval(cutTexts), "0")
	b.inspect("calendar-week")

	b.do(chromedp.EmulateViewport(390, 800))
	b.wantShown("#calendar", "11:00–12:00 noon", "↳ to 00:20 overnight", "02:00–03:00 early (skipped)")
	b.press("Month")
	b.wantShown("#calendar .month", "noon", "↳overnight")
	b.inspect("calendar-month")
}

func TestAPoolsPagesNameItsLastDayAndExceptedDates(t *testing.T) {
	dated := strings.NewReplacer("price: 30}", "price: 30, until: 2026-06-30}",
		"pools:", "calendars: [{name: holidays, dates: [2026-05-01, 2026-05-25]}]\npools:",
		`"11:00-12:00"`, `"11:00-12:00", except: [holidays, 2026-04-20]`)
	b := browseCatalog(t, dated.Replace(batch), "2026-04-01T00:00:00Z", monday)
	b.open("/plans?pool=batch")
	b.wantShown(".head", "The last day of the subscription, and so of the pool, is 2026-06-30")
	b.do(chromedp.Focus(chromedp.CSS("#schedules summary")), chromedp.KeyEvent(kb.Enter))
	b.wantShown("#schedules", "2026-04-20", "holidays: 2026-05-01, 2026-05-25")
	b.inspect("plans-excepted")
}
