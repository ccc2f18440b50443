package console

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"poolmeter/internal/ledger/auth"
	"poolmeter/internal/testenv"
)

// browser is a tab of headless Chromium.
type browser struct {
	*rig
	ctx context.Context
	// withoutScripts is true while pages may run none.
	withoutScripts bool
}

// chromiumOptions keep the browser away from every host but the test's own.
func chromiumOptions(t *testing.T) []chromedp.ExecAllocatorOption {
	return append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(testenv.SlowProgram(t, "chromium", "chromium-browser", "google-chrome")),
		chromedp.DisableGPU,
		chromedp.WSURLReadTimeout(2*time.Minute),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-background-networking", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("disable-sync", true),
		chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"),
		chromedp.Flag("font-render-hinting", "none"))
}

// browse returns a tab that is signed in as an admin.
func (r *rig) browse() *browser {
	b := r.browseAsStranger()
	b.open("/")
	b.typeToken(r.tokens[auth.Admin])
	return b
}

func (b *browser) typeToken(token string) {
	b.t.Helper()
	b.load(chromedp.SendKeys(chromedp.ID("token"), token+kb.Enter))
}

func (r *rig) browseAsStranger() *browser {
	options := chromiumOptions(r.t)
	// The limit only keeps a broken test from hanging.
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Minute)
	r.t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	r.t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	r.t.Cleanup(cancel)
	b := &browser{rig: r, ctx: ctx}
	b.do(chromedp.EmulateViewport(1280, 800))
	return b
}

func (b *browser) allowScripts(allowed bool) {
	b.withoutScripts = !allowed
	setting := emulation.SetScriptExecutionDisabledParams{Value: b.withoutScripts}
	testenv.Must(chromedp.Call(b.ctx, emulation.SetScriptExecutionDisabled, setting))
}

func (b *browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	testenv.Check(b.t, chromedp.Do(b.ctx, steps...))
}

// load does something that leads to another page, and waits for that.
func (b *browser) load(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	response, err := chromedp.RunResponse(b.ctx, steps...)
	testenv.Check(b.t, err)
	if response.Status >= 500 {
		b.t.Fatalf("%s: status %d", response.URL, response.Status)
	}
}

func (b *browser) open(path string) {
	b.t.Helper()
	b.load(chromedp.Navigate(b.server.URL + path))
}

func (b *browser) eval(script string) string {
	b.t.Helper()
	result, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+script+")"))
	testenv.Check(b.t, err)
	return result
}

// focus moves to the link or button that a screen reader would call by a name.
func (b *browser) focus(name string) {
	b.t.Helper()
	const focusLast = `[...document.querySelectorAll("a, button")]
		.filter(e => (e.ariaLabel ?? e.innerText) == %q).slice(-1).map(e => e.focus()).length`
	if b.eval(fmt.Sprintf(focusLast, name)) != "1" {
		b.t.Fatalf("there is no %q in:\n%s", name, b.text("body"))
	}
}

// press uses a link or button by keyboard.
func (b *browser) press(names ...string) {
	b.t.Helper()
	for _, name := range names {
		b.tick()
		b.focus(name)
		b.load(chromedp.KeyEvent(kb.Enter))
	}
}

func (b *browser) text(selector string) string {
	b.t.Helper()
	return b.eval(fmt.Sprintf("document.querySelector(%q)?.textContent", selector))
}

func (b *browser) want(selector string, texts ...string) {
	b.t.Helper()
	got := b.text(selector)
	for _, text := range texts {
		if !strings.Contains(got, text) {
			b.t.Fatalf("%s lacks %q: %s\nin:\n%s", selector, text, got, b.eval("document.body.innerText"))
		}
	}
}

func TestAddingAQueueGrowsThePool(t *testing.T) {
	b := newRig(t).browse()
	b.press("etl")
	b.want("#actual", "64 CUs")
	b.press("Queues", "Add a queue")
	b.load(chromedp.Focus(chromedp.ID("field-name")), chromedp.KeyEvent("adhoc"+kb.Tab+kb.Tab+"48"+kb.Enter))
	b.want("#changes", "At once", `Queue "adhoc"`)
	b.want("#costs", "May 2026", "+1,785.60") // 48 CUs for 744 hours at 0.05
	b.press("Apply")
	b.want("#queues", "adhoc")
	b.press("Usage")
	b.want("#actual", "112 CUs")
}

func TestAScheduleIsRefusedMendedFoundAndDeletedWithoutScripts(t *testing.T) {
	b := newRig(t).browse()
	b.allowScripts(false)
	choose := func(id, value string) { b.eval(fmt.Sprintf("document.getElementById(%q).value = %q", id, value)) }
	b.press(planned, "Scaling plans", "Add a schedule")
	choose("field-name", "late lunch")
	choose("field-period", "11:30")
	choose("field-period-end", "19:00")
	b.press("Review the change")
	b.want("#field-period-notes", `overlaps the run 11:00-12:00 of schedule "noon"`)
	typed := b.eval(`[...document.querySelectorAll("#field-name, [name=period]")].map(e => e.value)`)
	testenv.Equal(t, "what was typed", typed, "late lunch,11:30,19:00")

	choose("field-period", "17:00")
	b.press("Review the change", "Apply")
	b.want("#schedules tr:last-child:has(td)", "late lunch", "Pending")
	b.press("Calendar")
	for view, runs := range map[string]int{"Day": 1, "Week": 7, "Month": 21} { // The month's grid runs to 3 May.
		b.press(view)
		calendar := b.eval("document.getElementById('calendar').innerHTML")
		testenv.Equal(t, "runs in the "+view, strings.Count(calendar, "late lunch, 17:00–19:00"), runs)
	}
	b.press("Scaling plans", "Disable late lunch", "Apply")
	b.want("#schedules tr:last-child:has(td)", "Disabled")
	b.press("Delete late lunch", "Delete")
	testenv.Equal(t, "the catalog", b.catalogText(), yaml)
}

func TestAnInvoiceIsExplainedAndDownloaded(t *testing.T) {
	b := newRig(t).browse()
	folder := t.TempDir()
	intoFolder := cdpbrowser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: folder}
	testenv.Must(chromedp.CallBrowser(b.ctx, cdpbrowser.SetDownloadBehavior, intoFolder))
	b.press("Invoices", "March 2026", "etl · on-demand")
	b.want("#reasons", "Assumed", "32 CUs", "892.80")
	b.press("March 2026 · default")
	b.wantDownload("PDF", filepath.Join(folder, "draft-2026-03-default-invoice.pdf"), "%PDF")
	b.wantDownload("Lines CSV", filepath.Join(folder, "draft-2026-03-default-lines.csv"), "892.80")
}

// wantDownload presses a button, and waits for a file that holds some text.
func (b *browser) wantDownload(button, path, text string) {
	b.t.Helper()
	b.focus(button)
	b.do(chromedp.KeyEvent(kb.Enter))
	testenv.Eventually(b.t, func() error {
		file, err := os.ReadFile(path)
		if err == nil && !strings.Contains(string(file), text) {
			return fmt.Errorf("%s lacks %s", path, text)
		}
		return err
	})
}

func TestANameStaysText(t *testing.T) {
	const name = `<script>document.title="run"</script><img src=x>`
	b := newRig(t).browse()
	b.open("/edit/queue?pool=etl")
	b.load(chromedp.Focus(chromedp.ID("field-name")), chromedp.KeyEvent(name+kb.Tab+kb.Tab+"16"+kb.Enter))
	harmless := func(selector, text string) {
		t.Helper()
		b.want(selector, text)
		testenv.Equal(t, "elements from the name", b.eval(`document.querySelectorAll("body script, img").length`), "0")
	}
	harmless("#changes", "<script>")
	b.press("Apply")
	harmless("#queues", name)
	b.do(chromedp.Focus(chromedp.CSS(".plot")), chromedp.KeyEvent(kb.Home))
	harmless(".tip", name)
	b.press("Delete " + name)
	harmless("h1", name)
}
