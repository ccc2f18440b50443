package console

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"poolmeter/internal/ledger/auth"
	"poolmeter/internal/ledger/ledgertest"
	"poolmeter/internal/store"
	"poolmeter/internal/testenv"
)

// typeIn sets fields, which come as pairs of a key and a value.
func (b *browser) typeIn(pairs ...string) {
	b.t.Helper()
	for pair := range slices.Chunk(pairs, 2) {
		b.eval(fmt.Sprintf("document.getElementById(%q).value = %q", "field-"+pair[0], pair[1]))
	}
}

func (b *browser) wantTyped(pairs ...string) {
	b.t.Helper()
	for pair := range slices.Chunk(pairs, 2) {
		got := b.eval(fmt.Sprintf("document.getElementById(%q)?.value", "field-"+pair[0]))
		testenv.Equal(b.t, "the field "+pair[0], got, pair[1])
	}
}

func (b *browser) goBack() {
	b.t.Helper()
	arrived := fmt.Sprintf(`location.href != %q && document.readyState == "complete"`, b.eval("location.href"))
	b.eval("setTimeout(() => history.back())")
	testenv.Eventually(b.t, func() error {
		// A script fails while the page changes.
		done, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool](arrived))
		if err == nil && !done {
			return errors.New("the browser has not gone back")
		}
		return err
	})
	b.want("header", "poolmeter")
}

// secondDaemon is the console of another process on the same database.
func (r *rig) secondDaemon() http.Handler {
	return routes(ledgertest.Open(r.t, r.Location, r.Clock, store.Options{}).Ledger)
}

func TestADoubleClickOnASlowLinkActsOnce(t *testing.T) {
	r := newRig(t)
	near := routes(r.Ledger)
	far := r.secondDaemon()
	// The link delivers each post twice at once, to two daemons, and loses the first answer.
	var doubles atomic.Bool
	r.server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if request.Method != http.MethodPost || !doubles.Load() {
			near.ServeHTTP(w, request)
			return
		}
		testenv.Check(t, request.ParseForm())
		lost := httptest.NewRecorder()
		twin := request.Clone(request.Context())
		var first sync.WaitGroup
		first.Go(func() { far.ServeHTTP(lost, twin) })
		near.ServeHTTP(w, request)
		first.Wait()
		for _, header := range []string{"Location", "Set-Cookie"} {
			testenv.Equal(t, "the other answer's "+header, lost.Header().Get(header), w.Header().Get(header))
		}
	}))
	t.Cleanup(r.server.Close)
	b := r.browse()
	b.allowScripts(false)
	doubleClick := func(button, notice string) {
		t.Helper()
		doubles.Store(true)
		b.press(button)
		doubles.Store(false)
		b.want("[role=status]", notice)
	}

	b.open("/edit/queue?pool=etl")
	b.typeIn("name", "adhoc", "max_cu", "16")
	b.press("Review the change")
	doubleClick("Apply", "Stored as revision 2")
	b.press("Delete adhoc")
	doubleClick("Delete", "Stored as revision 3")
	testenv.Equal(t, "revisions", len(r.log()), 3)

	b.open(href("/boost", "pool", planned))
	b.typeIn("cu", "5", "reason", "Backfill", "until", "2026-04-13T13:20")
	b.press("Review the cost")
	doubleClick("Add the boost", "The boost is stored")
	testenv.Equal(t, "boosts", len(testenv.Must(r.Plan(t.Context(), planned)).Boosts), 1)

	b.open(href("/stop", "pool", planned))
	doubleClick("Force stop", "The run is stopped")
	b.open("/invoice/close?month=2026-03")
	doubleClick("Close the invoice", "The invoice is closed")
}

func TestARepeatGetsTheFirstAnswerOnEveryDatabase(t *testing.T) {
	t.Parallel()
	testenv.EachDatabase(t, func(t *testing.T, flavor testenv.Flavor) {
		r := emptyRig(t, flavor, monday)
		r.MustApply(yaml, "2026-02-28T16:00:00Z")
		form := r.get("/edit/queue?pool=etl&ticket=a")
		review := r.follow(r.submit(form, "review", "name", "adhoc", "max_cu", "16")).want(http.StatusOK, "adhoc")
		r.get(form.path).want(http.StatusOK, `value="adhoc"`)
		for range 2 {
			r.follow(r.submit(review, "apply")).want(http.StatusOK, "Stored as revision 2")
		}
		testenv.Equal(t, "revisions", len(r.log()), 2)
		r.as(auth.Read, review.path, url.Values{}).want(http.StatusForbidden)
	})
}

func TestAPostOutlastsItsBrowserButNotItsDeadline(t *testing.T) {
	t.Parallel()
	deadline := time.Now().Add(time.Hour)
	dropped, drop := context.WithDeadline(t.Context(), deadline)
	drop()
	ctx, cancel := workContext(httptest.NewRequestWithContext(dropped, http.MethodPost, "/stop", nil))
	defer cancel()
	testenv.Check(t, ctx.Err())
	kept, _ := ctx.Deadline()
	testenv.Equal(t, "the deadline is kept", kept.Equal(deadline), true)
}

func TestBackKeepsWhatWasTyped(t *testing.T) {
	b := newRig(t).browse()
	b.open(href("/edit/schedule", "pool", planned))
	b.typeIn("name", "late", "period", "11:30", "period-end", "19:00", "from", "2026-05-04", "until", "2026-06-30")
	b.press("Review the change")
	b.want("#field-period-notes", "overlaps")
	b.typeIn("period", "17:00", "until", "2026-07-31")
	b.press("Review the change")
	b.load(chromedp.Reload())
	b.want("#changes", "late")

	b.goBack()
	b.wantTyped("name", "late", "period", "17:00", "from", "2026-05-04", "until", "2026-07-31")
	b.goBack()
	b.wantTyped("name", "late", "period", "11:30", "from", "2026-05-04", "until", "2026-06-30")
	b.typeIn("period", "18:00")
	b.press("Review the change", "Apply")
	b.want("#schedules", "18:00")
	b.goBack()
	testenv.Equal(t, "revisions after going back", len(b.log()), 2)
}

func TestWhatWasTypedOutlastsItsItem(t *testing.T) {
	b := newRig(t).browse()
	const policy = "/policy?pool=etl&queue=reports&policy="
	b.open("/edit" + policy + "00:00-06:00")
	b.typeIn("priority", "7")
	b.edit("/edit"+policy+"00:00-06:00", "period", "01:00-05:00")
	b.press("Review the change")
	b.wantTyped("priority", "7", "period", "01:00")
	b.press("Review the change", "Apply")
	b.wantInCatalog("01:00-05:00", "priority: 7")

	b.open("/edit" + policy + "01:00-05:00")
	b.typeIn("priority", "8")
	b.edit("/delete" + policy + "01:00-05:00")
	b.press("Review the change")
	b.want("[role=alert]", "deleted or renamed")
	b.inspect("gone")
	b.press("Review the change", "Apply")
	b.wantInCatalog("01:00-05:00", "max_cu: 32, priority: 8")

	b.open("/edit" + policy + "01:00-05:00")
	b.typeIn("priority", "9")
	b.edit("/delete/queue?pool=etl&queue=reports")
	b.press("Review the change")
	b.want("#typed", "Priority", "9")
}

func TestTwoAdminsEachAddAHoliday(t *testing.T) {
	b := newRig(t).browse()
	path := aboutNoon("/edit/schedule")
	b.edit(path, "except", "2026-05-01, 2026-05-02, 2026-05-03")
	b.open(path)
	b.typeIn("except", "2026-05-02, 2026-05-03, 2026-10-01")
	b.eval(`document.querySelector("[value=sat]").checked = false`)
	b.edit(path, "except", "2026-05-01, 2026-05-02, 2026-06-19", "days", "mon, tue, wed, thu, fri, sat")
	b.press("Review the change", "Review the change", "Apply")
	b.wantInCatalog("days: [mon, tue, wed, thu, fri]")
	b.open(path)
	b.wantTyped("except", "2026-05-02, 2026-06-19, 2026-10-01")
}

func TestAnEditEndsOnItsPageOfTheListWithTheButtonsInView(t *testing.T) {
	r := newRig(t)
	queues := fmt.Sprintf("    queues:\n      - {name: z%s, project: %s, max_cu: 16}\n",
		strings.Repeat("W", 60), strings.Repeat("long ", 30))
	for i := range 30 {
		queues += fmt.Sprintf("      - {name: q%02d, max_cu: 16}\n", i)
	}
	r.MustApply(strings.Replace(yaml, "    queues:\n", queues, 1), "2026-03-02T00:00:00Z")
	b := r.browse()
	b.open("/queues?pool=etl")
	b.press("Next", "Edit q29", "Cancel", "Edit q29")
	b.typeIn("team", "bi")
	b.press("Review the change", "Apply")
	b.want("#queues", "of 32", "q29")

	b.load(chromedp.SendKeys(chromedp.CSS("[name=q]"), "zw"+kb.Enter))
	b.inspect("long-name")
	b.press("Delete z"+strings.Repeat("W", 60), "Delete")
	b.want("#queues", "No queue matches")
}
