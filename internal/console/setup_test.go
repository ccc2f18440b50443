package console

import (
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger/auth"
	"poolmeter/internal/testenv"
)

// tabTo presses Tab until the control with a label or a name has the focus.
func (b *browser) tabTo(name string) {
	b.t.Helper()
	const focused = `(e => e.ariaLabel ?? e.labels?.[0]?.firstChild.data ?? e.innerText)(document.activeElement).trim()`
	for range 60 {
		if b.eval(focused) == name {
			return
		}
		b.do(chromedp.KeyEvent(kb.Tab))
	}
	b.t.Fatalf("the Tab key does not reach %q in:\n%s", name, b.eval("document.body.innerText"))
}

// walk follows links and buttons with the Tab and Enter keys alone.
func (b *browser) walk(names ...string) {
	b.t.Helper()
	for _, name := range names {
		b.tick()
		b.tabTo(name)
		b.load(chromedp.KeyEvent(kb.Enter))
	}
}

// fill types into fields, given as pairs of a label and its keys. Tab selects what a field had.
func (b *browser) fill(pairs ...string) {
	b.t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		b.tabTo(pairs[i])
		b.do(chromedp.KeyEvent(pairs[i+1]))
	}
}

func (r *rig) wantTotal(month, total string) {
	r.t.Helper()
	var totals []string
	for _, invoice := range r.Show(month) {
		totals = append(totals, invoice.Account+" "+invoice.Total)
	}
	testenv.Equal(r.t, "the invoices of "+month, strings.Join(totals, ", "), total)
}

func TestFromAnEmptyLedgerToTheFirstInvoiceByKeyboard(t *testing.T) {
	b := emptyRig(t, usualFlavor(), monday).browse()
	b.inspect("setup-welcome")
	b.walk("By the size that its queues need")
	b.fill("Pool name", "etl", "Price", "0.057", "Smallest size", "16", "Largest size", "100")
	b.walk("Review the change")
	b.want("#field-max_cu-notes", "96", "112")
	b.inspect("setup-add-pool")
	b.do(chromedp.KeyEvent(kb.End + strings.Repeat(kb.Backspace, 2) + "28"))
	b.walk("Review the change", "Apply")
	for name, maximum := range map[string]string{"reports": "48", "loads": "32"} {
		b.walk("Add a queue")
		b.fill("Name", name, "Maximum", maximum)
		b.walk("Review the change", "Apply")
	}

	b.MustImport("2026-03-31T11:26:00Z,etl,reports,40,")
	b.walk("Usage")
	b.want("#earlier-usage", "2026-03-31", "not billed")
	b.inspect("setup-earlier-usage")
	b.walk("Backdate the pool")
	// 80 CUs for a day at 0.057. Without the queues, the pool's 16 would cost 21.89.
	b.want("#changes", "loads", "reports")
	b.want("#billed", "March 2026", "+109.44")
	b.inspect("setup-backdate")
	b.walk("Apply")
	testenv.Equal(t, "the note after backdating", b.text("#earlier-usage"), "undefined")

	b.walk("Settings")
	b.inspect("setup-settings")
	b.walk("default", "Edit: Details")
	b.fill("Tax", "10", "Company", "Example Ltd", "Address", "1 Main Street"+kb.Enter+"Springfield")
	b.inspect("setup-edit-account")
	b.walk("Review the change", "Apply", "Invoices", "March 2026")
	b.want("main", "109.44", "120.38", "reports")
	b.MustVerify()
}

func TestTheSettingsPagesFitEveryScreen(t *testing.T) {
	r := newRig(t)
	r.fillSettings()
	r.browse().inspectAll("settings", map[string]string{
		"all":           "/settings",
		"account":       "/settings/account?account=lab",
		"pool":          "/pool/settings?pool=etl",
		"sizing":        "/add/pool",
		"edit-pool":     "/edit/pool?pool=etl",
		"edit-settings": "/edit/pool/settings?pool=etl",
		"edit-price":    "/edit/price?pool=etl&price=2026-04-01",
		"before":        "/pool?pool=etl&until=2026-02-01",
	})
}

// fillSettings gives the catalog one of everything.
func (r *rig) fillSettings() {
	r.t.Helper()
	r.edit("/edit/account", "name", "lab", "currency", "EUR", "tax_percent", "19", "budget", "5000", "scan_price", "0.005",
		"buyer/name", "Lab GmbH", "buyer/address", "Hauptstraße 1\r\n10115 Berlin\r\n", "counts_from", "2026-01-01")
	r.edit("/edit/package?account=lab", "name", "yearly", "cu_hours", "4000", "price", "190", "from", "2026-03-01",
		"months", "12")
	r.edit("/edit/fee?account=lab", "name", "platform", "amount", "500", "from", "2026-03-01", "split", "bi: 1\r\nops: 3")
	r.edit("/edit/team", "name", "bi", "budget", "2000", "email", "bi@example.com")
	r.edit("/edit/seller", "seller/name", "Data Platform", "seller/payment", "By transfer", "seller/due_days", "30")
	r.edit("/edit/price?pool=etl", "from", "2026-04-01", "until", "2026-04-30", "on_demand_price", "0.04",
		"tiers", "10000: 0.03\r\n20000: 0.02")
	r.edit("/edit/pool/settings?pool=etl", "unit", "GPU", "vendor_id", "rp-1", "hold", "10m", "metered", "false",
		"formerly", "old, older", "headroom/percent", "30")
}

func TestEverySettingIsWrittenShownAndKept(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.fillSettings()
	r.wantTotal("2026-03", "default 2224.80, lab 821.10") // The package and the fee, with 19% tax.
	r.wantInCatalog("# This comment outlives every edit.", "metered: false", "{above_cu_hours: 20000, price: 0.02}")
	r.get("/settings").want(http.StatusOK, "bi@example.com", "By transfer", "5,000")
	r.get("/settings/account?account=lab").want(http.StatusOK, "Hauptstraße 1 10115 Berlin", "bi: 1 ops: 3", "yearly")
	r.get("/pool/settings?pool=old,+older").want(http.StatusOK, "rp-1", "Not expected", "10000: 0.03 20000: 0.02")

	for _, path := range []string{
		"/edit/account?account=lab", "/edit/package?account=lab&package=yearly", "/edit/fee?account=lab&fee=platform",
		"/edit/team?team=bi", "/edit/seller", "/edit/defaults", "/edit/price?pool=etl&price=2026-04-01",
		"/edit/pool/settings?pool=etl", "/edit/pool?pool=etl",
	} {
		r.submit(r.get(path), "review").want(http.StatusOK, "This changes nothing")
		r.as(auth.Read, path, nil).want(http.StatusForbidden)
	}
	asReader := r.as(auth.Read, "/settings/account?account=lab", nil).want(http.StatusOK)
	testenv.Equal(t, "a reader's links to forms", strings.Contains(asReader.body, "/edit/"), false)

	r.submit(r.get("/edit/pool?pool=etl"), "review", "tiers", "lots").want(http.StatusUnprocessableEntity, `"lots"`)
	r.submit(r.get("/edit/account?account=default"), "review", "currency", "CHF", "same_prices", "yes").
		want(http.StatusOK, `<span class="muted">USD</span>`, `<span class="muted">CHF</span>`)
	r.edit("/edit/fee?account=lab&fee=platform", "amount", "100")
	r.edit("/delete/package?account=lab&package=yearly")
	r.wantTotal("2026-03", "default 2224.80, lab 119.00")
	r.edit("/edit/fee?account=default", "name", "support", "amount", "10", "from", "2026-03-01")
	r.wantTotal("2026-03", "default 2234.80, lab 119.00")
}

func TestAPriceIsEditedWhileADatedOneIsInForce(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.edit("/edit/price?pool=etl", "from", "2026-03-01", "until", "2026-04-30", "on_demand_price", "0.04")
	wantPrices := func(want string) {
		t.Helper()
		pool := testenv.Must(r.Ledger.Catalog(t.Context())).Pool("etl")
		var prices []string
		for _, days := range []int64{-20, -1, 0, 20} {
			prices = append(prices, pool.At(r.Clock.Now().Add(days*civil.Day)).OnDemandPrice.String())
		}
		testenv.Equal(t, "the price in March, yesterday, today and in May", strings.Join(prices, " "), want)
	}
	const path = "/edit/pool?pool=etl"
	r.get(path).want(http.StatusOK, `name="on_demand_price" value="0.04"`, "ends with it on 2026-04-30")
	r.edit(path, "on_demand_price", "0.03")
	wantPrices("0.04 0.04 0.03 0.05")
	r.edit(path, "on_demand_price", "0.02")
	wantPrices("0.04 0.04 0.02 0.05")
	r.edit(path, "on_demand_price", "0.01", "counts_from", "2026-04-01")
	wantPrices("0.04 0.01 0.01 0.05")
}

func TestThePoolsFormShowsAndChangesTheBilledPriceInABrowser(t *testing.T) {
	r := newRig(t)
	r.edit("/edit/price?pool=etl", "from", "2026-04-01", "on_demand_price", "0.04")
	b := r.browse()
	b.press("etl", "Edit range and subscription")
	b.wantTyped("on_demand_price", "0.04")
	b.typeIn("on_demand_price", "0.03")
	b.press("Review the change")
	b.wantShown("#changes", "At once", "On-demand price from 2026-04-13", "0.03")
	b.press("Apply")
	b.wantShown("main", "0.03 USD per CU-hour")
}

func TestANewPoolsScheduleRunsFromItsFirstDay(t *testing.T) {
	t.Parallel()
	r := emptyRig(t, usualFlavor(), monday)
	r.edit("/add/pool?sizing=plans", "name", "batch", "on_demand_price", "0.1",
		"subscription/cu", "10", "subscription/price", "31", "counts_from", "2026-03-30")
	r.edit("/edit/plan?pool=batch", "name", "peak", "elastic_cu", "20")
	r.edit("/edit/schedule?pool=batch", "name", "morning")
	r.wantTotal("2026-03", "default 28.00") // Two days of the subscription, and two runs of 2 hours.
}

func TestAnUploadSuggestsTheNameAndFirstDayOfAMissingPool(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	for _, file := range []string{
		"time,pool,used_cu\n2026-03-05 10:00,gpus,1\n2026-03-02 23:00,gpus,1\n",
		"job_id,pool,start,end,cu\nj1,gpus,2026-03-02 10:00,2026-03-03 11:00,4\n",
	} {
		r.reviewOf(file).want(http.StatusUnprocessableEntity, `"/add/pool?from=2026-03-02&name=gpus"`)
	}
	const form = "/add/pool?from=2026-03-02&name=gpus&sizing=usage"
	r.get("/add/pool?from=2026-03-02&name=gpus").want(http.StatusOK, form)
	r.edit(form, "on_demand_price", "2")
	r.get("/pool/settings?pool=gpus").want(http.StatusOK, "2026-03-02")
}

func TestQueuesCountFromANewPoolsFirstDay(t *testing.T) {
	t.Parallel()
	r := emptyRig(t, usualFlavor(), monday)
	r.edit("/add/pool?sizing=queues", "name", "etl", "on_demand_price", "0.057", "min_cu", "16", "max_cu", "128",
		"counts_from", "2026-03-31")
	r.wantTotal("2026-03", "default 21.89")
	r.Clock.Set(r.Clock.Now() + 3*civil.Day)
	r.edit("/edit/queue?pool=etl", "name", "reports", "max_cu", "48")
	r.edit("/edit/queue?pool=etl", "name", "loads", "max_cu", "32")
	r.wantTotal("2026-03", "default 109.44")

	// Once the pool is set up, an edit leaves the past alone unless it is given a date.
	r.Clock.Set(r.Clock.Now() + 2*civil.Day)
	r.edit("/edit/queue?pool=etl", "name", "adhoc", "max_cu", "16")
	r.wantTotal("2026-03", "default 109.44")
	form := r.get("/edit/pool?pool=etl")
	for date, problem := range map[string]string{"2026-03-01": "backdate it first", "2027-01-01": "in the future"} {
		r.submit(form, "review", "counts_from", date).want(http.StatusUnprocessableEntity, problem)
	}
	review := r.submit(form, "review", "on_demand_price", "0.1", "counts_from", "2026-03-31")
	r.submit(review.want(http.StatusOK, "What it does to invoices", "+82.56"), "apply").want(http.StatusSeeOther)
	r.wantTotal("2026-03", "default 192.00")
	r.wantInCatalog("adhoc")
}

func TestSettingUpLeavesRunsThatTookPlace(t *testing.T) {
	t.Parallel()
	const noon = "/schedule?pool=batch&schedule=noon"
	setUp := func() *rig {
		r := emptyRig(t, usualFlavor(), monday)
		r.edit("/add/pool?sizing=plans", "name", "batch", "on_demand_price", "0.1",
			"subscription/cu", "10", "subscription/price", "31", "counts_from", "2026-03-31")
		r.edit("/edit/plan?pool=batch", "name", "peak", "elastic_cu", "20")
		r.edit("/edit/schedule?pool=batch", "name", "noon", "from", "2026-03-31", "period", "11:00-12:00")
		r.wantTotal("2026-03", "default 12.00")
		return r
	}
	disabled := setUp()
	disabled.tick()
	disabled.submit(disabled.get("/disable"+noon), "apply").want(http.StatusSeeOther)
	disabled.wantTotal("2026-03", "default 12.00")

	moved := setUp()
	moved.Clock.Set(moved.Clock.Now() + 10*civil.Hour)
	review := moved.submit(moved.get("/edit"+noon), "review", "period", "20:00-23:00")
	moved.submit(review.want(http.StatusOK, "runs only once a date"), "apply").want(http.StatusSeeOther)
	moved.wantTotal("2026-03", "default 12.00")
}

func TestPoolsAndAccountsAreAddedRenamedAndEnded(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.edit("/edit/account", "name", "lab", "timezone", "UTC")
	r.edit("/add/pool?sizing=usage", "name", "gpus", "account", "lab", "on_demand_price", "2", "counts_from", "2026-02-10")
	r.MustImport("2026-02-11T00:00:00Z,gpus,train,6,", "2026-02-01T00:00:00Z,gpus,train,12,")
	r.wantTotal("2026-02", "lab 1.00") // 6 for the 5 minutes that a sample holds.
	backdating := r.get("/backdate/pool?pool=gpus&from=2026-02-01").want(http.StatusOK, "February 2026", "+2.00")
	r.submit(backdating, "apply").want(http.StatusSeeOther)
	r.get("/backdate/pool?pool=gpus&from=2026-03-01").want(http.StatusUnprocessableEntity, "no earlier")

	r.edit("/rename/pool?pool=gpus", "name", "a100")
	r.edit("/rename/queue?pool=etl&queue=reports", "name", "bi")
	r.wantInCatalog("formerly: [gpus]", "formerly: [reports]")
	r.edit("/rename/account?account=lab", "name", "research")
	r.wantTotal("2026-02", "research 3.00")

	r.get("/end/account?account=research").want(http.StatusUnprocessableEntity, "still has pools (a100)")
	r.get("/end/account?account=default").want(http.StatusUnprocessableEntity, "always exists")
	r.edit("/end/pool?pool=a100", "counts_from", "2026-02-05")
	r.wantTotal("2026-02", "research 2.00")
	r.get("/pool/settings?pool=a100").want(http.StatusOK, "It has left the catalog")
	r.MustClose("2026-02")
	r.edit("/end/account?account=research")
	r.get("/settings/account?account=research").want(http.StatusNotFound)
	r.wantTotal("2026-02", "research 2.00")
	r.MustVerify()
}

func TestEveryFormAnswersOnAnEmptyLedger(t *testing.T) {
	t.Parallel()
	r := emptyRig(t, usualFlavor(), monday)
	for path := range settingsForms() {
		want := http.StatusNotFound
		if path == "/add/pool" {
			want = http.StatusOK
		}
		r.get(path + "?pool=etl").want(want)
	}
}
