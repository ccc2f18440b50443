package console

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"poolmeter/internal/demo"
	"poolmeter/internal/ledger/control"
	"poolmeter/internal/testenv"
)

func demoRig(t *testing.T) *rig {
	// The demo's exporter is down for a while on the 12th.
	r := emptyRig(t, usualFlavor(), "2026-03-13T12:40:00Z")
	_, _, err := demo.Load(t.Context(), r.Ledger)
	testenv.Check(t, err)
	testenv.Check(t, control.NotePass(t.Context(), r.Ledger))
	return r
}

// faults lists what is wrong with a page's layout or labels.
const faults = `[
	...document.documentElement.scrollWidth > document.documentElement.clientWidth ? ["it is wider than the screen"] : [],
	...getComputedStyle(document.body).margin != "0px" ? ["its style was refused"] : [],
	...[...document.querySelectorAll("input:not([type=hidden]), select")]
		.filter(e => !e.labels.length && !e.ariaLabel).map(e => e.name + " has no label"),
	...[...document.querySelectorAll("svg")]
		.filter(e => /NaN|Inf|Zgotmpl/.test(e.outerHTML)).map(e => "a chart has no geometry"),
	...[...document.querySelectorAll(".scroll .actions :is(a, button)")]
		.filter(e => e.getBoundingClientRect().right > e.closest(".scroll").getBoundingClientRect().right)
		.map(e => (e.ariaLabel ?? e.innerText) + " is out of view"),
	...[...document.querySelectorAll("main form[method=post]:not(.gate, [enctype])")]
		.filter(e => !e.getAttribute("action").includes("ticket=")).map(e => "a form posts without its ticket"),
]`

// inspect checks the page in hand at two widths. With SHOTS set to a folder, it saves pictures there.
func (b *browser) inspect(name string) {
	b.t.Helper()
	b.wantFocusOnFirstError(name)
	for screen, width := range map[string]int64{"desktop": 1280, "phone": 390} {
		b.do(chromedp.EmulateViewport(width, 800))
		testenv.Equal(b.t, "faults of "+name+" on a "+screen, b.eval(faults), "")
		folder := os.Getenv("SHOTS")
		if folder != "" {
			b.saveInBothSchemes(filepath.Join(folder, name+"-"+screen))
		}
		// A phone has the same controls, but tables may scroll there.
		if screen == "desktop" || b.eval(anyTableScrolls) == "true" {
			testenv.Equal(b.t, "faults of "+name+" by keyboard on a "+screen, b.tabThroughPage(), "")
		}
	}
	b.do(chromedp.EmulateViewport(1280, 800))
}

func (b *browser) saveInBothSchemes(basePath string) {
	for _, scheme := range []string{"dark", "light"} {
		features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}
		media := emulation.SetEmulatedMediaParams{Features: features}
		testenv.Must(chromedp.Call(b.ctx, emulation.SetEmulatedMedia, media))
		b.save(basePath+"-"+scheme+".png", chromedp.FullScreenshot(100))
	}
}

func (b *browser) save(path string, picture chromedp.Action[[]byte]) {
	testenv.Check(b.t, os.WriteFile(path, testenv.Must(chromedp.Run(b.ctx, picture)), 0o644))
}

func (b *browser) inspectAll(ledger string, paths map[string]string) {
	b.t.Helper()
	for name, path := range paths {
		b.open(path)
		b.inspect(ledger + "-" + name)
	}
}

func TestTheDemoFitsEveryScreen(t *testing.T) {
	b := demoRig(t).browse()
	b.MustClose("2026-01")
	const february = "?account=Generated+demo+data&month=2026-02"
	b.inspectAll("demo", map[string]string{
		"overview":      "/",
		"costs":         "/costs?by=queue",
		"team":          "/team?name=bi",
		"pool":          "/pool?pool=warehouse",
		"pool-month":    "/pool?pool=nightly&window=30d",
		"queues":        "/queues?pool=warehouse",
		"queues-plans":  "/queues?pool=nightly",
		"plans":         "/plans?pool=nightly",
		"day":           "/calendar?pool=nightly&view=day",
		"week":          "/calendar?pool=nightly",
		"month":         "/calendar?pool=nightly&view=month",
		"runs":          "/runs?pool=nightly",
		"stop":          "/stop?pool=nightly",
		"invoices":      "/invoices",
		"invoice":       "/invoice" + february,
		"line":          "/invoice/line" + february + "&pool=warehouse&line=on-demand+0.057",
		"close":         "/invoice/close" + february,
		"advice":        "/advice",
		"advice-queues": "/pool/advice?pool=warehouse",
		"advice-plans":  "/pool/advice?pool=nightly",
		"revisions":     "/revisions",
		"revision":      "/revision?number=1",
		"edit-queue":    "/edit/queue?pool=warehouse",
		"edit-schedule": "/edit/schedule?pool=nightly",
		"missing":       "/nothing",
	})
	b.open("/edit/pool?pool=warehouse")
	b.eval(`document.getElementById("field-subscription-cu").value = 90`)
	b.press("Review the change")
	b.inspect("demo-refused")
	b.eval(`document.getElementById("field-subscription-cu").value = 96`)
	b.press("Review the change")
	b.inspect("demo-review")
	b.press("Apply")
	b.inspect("demo-waiting")
	b.open("/pool/advice?pool=nightly")
	b.press("Review and apply")
	b.inspect("demo-review-advice")
	b.press("Apply")
	b.want("main", "Stored as revision 3")
}

func TestAnEmptyLedgerSaysWhatToDo(t *testing.T) {
	b := emptyRig(t, usualFlavor(), monday).browse()
	b.want("main", "Add a pool", "poolmeter init")
	b.inspectAll("empty", map[string]string{
		"overview":  "/",
		"invoices":  "/invoices",
		"advice":    "/advice",
		"revisions": "/revisions",
	})
	b.edit("/add/pool?sizing=queues", "name", "etl", "on_demand_price", "0.057", "min_cu", "16", "max_cu", "128")
	b.inspectAll("new", map[string]string{
		"overview": "/",
		"pool":     "/pool?pool=etl",
		"queues":   "/queues?pool=etl",
		"advice":   "/pool/advice?pool=etl",
	})
	b.press("Sign out")
	b.want("h1", "Sign in")
	b.inspect("empty-signin")
}

func TestAThousandPoolsAreSearchedAndPaged(t *testing.T) {
	r := emptyRig(t, usualFlavor(), "2026-04-02T09:00:00Z")
	var text strings.Builder
	var usage []string
	text.WriteString("currency: USD\ntimezone: Europe/Berlin\naccounts:\n")
	for i := range 8 {
		fmt.Fprintf(&text, "  - {name: division %d, budget: %d}\n", i, 300_000+20_000*i)
	}
	text.WriteString("pools:\n")
	for i := range 1000 {
		fmt.Fprintf(&text, "  - {name: pool-%04d, account: division %d, sizing: queues, max_cu: 256,", i, i%8)
		fmt.Fprint(&text, " hold: 24h, on_demand_price: 0.057,")
		fmt.Fprintf(&text, " queues: [{name: a, max_cu: %d}, {name: b, max_cu: 16}]}\n", 16+i%5*16)
		if i%9 != 0 {
			usage = append(usage, fmt.Sprintf("2026-04-01T12:00:00Z,pool-%04d,a,%d,", i, i%31))
		}
	}
	r.MustApply(text.String(), "2026-03-31T22:00:00Z")
	r.MustImport(usage...)
	r.MustRate()
	b := r.browse()
	b.want("#pools", "1–25 of 1,000")
	b.press("Next")
	b.want("#pools", "26–50 of 1,000", "pool-0025")
	b.load(chromedp.SendKeys(chromedp.CSS("[name=q]"), "POOL-099\r"))
	testenv.Equal(t, "pools found", b.eval(`document.querySelectorAll("#pools tbody tr").length`), "10")
	b.inspectAll("thousand", map[string]string{
		"overview": "/",
		"search":   "/?q=pool-099",
		"pool":     "/pool?pool=pool-0007",
		"invoices": "/invoices",
		"invoice":  "/invoice?account=division+1&month=2026-04",
		"advice":   "/advice",
	})
	b.edit("/edit/queue?pool=pool-0999", "name", "c", "max_cu", "16")
}

// With SCREENSHOT set to a path, this takes the README's picture.
func TestHoveringShowsTheSplit(t *testing.T) {
	b := demoRig(t).browse()
	b.do(chromedp.EmulateViewport(1280, 852, chromedp.EmulateScale(1.5)))
	b.want("#pools", "96 CUs", "19:00 UTC", "1,943.86")
	b.open("/pool?pool=warehouse")
	b.want(".tiles", "144 planned, 96 from 19:00")
	b.do(chromedp.MouseEvent("mouseMoved", 830, 600), chromedp.WaitReady(chromedp.CSS(".tip")))
	b.want(".tip", "Fri 13 Mar", "Actual160", "Reserved in use", "Reserved idle", "Elastic in use", "Elastic idle")
	bands := b.eval(`[...document.querySelectorAll(".band")].map(e => e.classList[1])`)
	testenv.Equal(t, "marked stretches", bands, "gap,assumed")
	b.want("main", "Usage is missing for 43 min", "The size is assumed for 43 min")
	path := os.Getenv("SCREENSHOT")
	if path != "" {
		// Taking a picture moves the mouse, but what a touch shows stays.
		b.do(chromedp.MouseEvent("mouseMoved", 1, 1), chromedp.WaitNotPresent(chromedp.CSS(".tip")))
		b.eval(`document.querySelector(".plot").dispatchEvent(new PointerEvent("pointerdown", {clientX: 660}))`)
		b.save(path, chromedp.CaptureScreenshot())
		b.want(".tip", "Actual160")
	}
}
