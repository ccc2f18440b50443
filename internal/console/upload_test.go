package console

import (
	"bytes"
	"fmt"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger"
	"poolmeter/internal/ledger/auth"
	"poolmeter/internal/ledger/ingest"
	"poolmeter/internal/ledger/ledgertest"
	"poolmeter/internal/ledger/uploads"
	"poolmeter/internal/store"
	"poolmeter/internal/testenv"
)

// plainUsage has 96 CUs for the 5 minutes that a reading stands, where 64 were assumed. That costs 0.13 more.
const plainUsage = "time,pool,actual_cu\n2026-03-02T10:00:00+08:00,etl,96\n2026-03-02T11:00:00+08:00,etl,64\n" +
	"2026-03-02T12:00:00+08:00,etl,64\n2026-03-02T13:00:00+08:00,etl,64\n"

// sendFile uses the upload form, which must be open.
func (b *browser) sendFile(name, content string) {
	b.t.Helper()
	path := filepath.Join(b.t.TempDir(), name)
	testenv.Check(b.t, os.WriteFile(path, []byte(content), 0o600))
	b.do(chromedp.SetUploadFiles(chromedp.ID("file"), []string{path}))
	b.press("Upload and check")
}

// setLabelled sets the field with a label.
func (b *browser) setLabelled(label, value string) {
	b.t.Helper()
	const set = `[...document.querySelectorAll("label")].find(e => e.textContent == %q).control.value = %q`
	b.eval(fmt.Sprintf(set, label, value))
}

func (r *rig) importCount() int {
	return len(testenv.Must(ingest.Imports(r.t.Context(), r.Ledger, ingest.ImportsQuery{Limit: 10})))
}

func TestAFileIsMappedImportedAndRetractedWithoutScripts(t *testing.T) {
	b := newRig(t).browse()
	b.allowScripts(false)
	b.press("Imports", "Upload a file")
	b.inspect("upload-form")
	b.sendFile("märz.csv", "Wann;Schlange;Gehalten;Notiz\n02/03/2026 10:00;;96,0;a\n02/03/2026 11:00;;64,0;b\n"+
		"02/03/2026 12:00;;64,0;c\n02/03/2026 13:00;;64,0;d\n")
	b.want("#refusal", "the header has no column time", "If a column holds “Time”, choose that for it", "set “Pool”")
	b.inspect("upload-refused")
	b.setLabelled("Wann", "Time")
	b.setLabelled("Schlange", "Queue")
	b.setLabelled("Gehalten", "Actual CUs")
	b.load(chromedp.SendKeys(chromedp.ID("field-pool"), "etl"+kb.Enter))
	b.want("#field-date_order-notes", "To say which comes first")
	b.setLabelled("Date order", dayFirst)
	b.press("Read it again", "Imports", "Continue with märz.csv")
	b.want("#reading", "semicolons", "Asia/Shanghai", `"Notiz"`, "2 Mar 2026 10:00:00 +08:00", "96 CUs held")
	b.want("#effect", "2026-03", "+0.13")
	b.inspect("upload-review")

	b.load(chromedp.Focus(chromedp.ID("field-pool")), chromedp.KeyEvent(kb.Enter))
	b.setLabelled("Time zone", "UTC")
	b.press("Import the file")
	b.want("main", "Nothing was imported", "2 Mar 2026 18:00:00 +08:00")
	testenv.Equal(t, "imports before the confirmation", b.importCount(), 0)
	b.press("Import the file")
	b.want("main", "Stored as import 1.")
	b.inspect("upload-done")

	b.press("Imports")
	b.inspect("upload-imports")
	b.press("Retract import 1")
	b.want("#effect", "-0.13")
	b.inspect("upload-retract")
	b.press("Retract the import")
	b.want("h1", "Import 1 is retracted")
	again := b.as(auth.Admin, "/import/retract?number=1", url.Values{})
	b.follow(again).want(http.StatusOK, "Import 1 is retracted")

	b.open("/upload")
	b.sendFile("early.csv", "time,pool,queue,used_cu\n2026-02-10T23:00:00Z,etl,adhoc,5\n")
	b.want("main", "before pool “etl” began", `The catalog lacks 1 queue`)
	link := b.eval(`document.querySelector(".note a").getAttribute("href")`)
	testenv.Equal(t, "the link", link, "/backdate/pool?from=2026-02-11&pool=etl")
	b.inspect("upload-early")

	b.open("/upload?kind=bill")
	b.sendFile("bill.csv", "Paid,ChargePeriodStart,ChargePeriodEnd,ResourceName\n"+
		"2000,2026-03-01T00:00:00+08:00,2026-04-01T00:00:00+08:00,etl\n")
	b.setLabelled("Paid", "Billed cost")
	b.setLabelled("Pool", "etl")
	b.press("Read it again")
	b.want("#reconciliation", "March 2026", "1,852.80", "2,000.00", "+147.20")
	b.want(".bill-causes", "Where etl differs", "Another price")
	b.inspect("upload-bill")
	b.press("Discard the upload")
	testenv.Equal(t, "what still waits", b.eval(`document.querySelectorAll("#waiting li").length`), "1")
}

func TestACreditAndARevisionWithoutScripts(t *testing.T) {
	b := newRig(t).browse()
	b.allowScripts(false)
	b.press("Invoices", "March 2026", "Add a credit")
	b.load(chromedp.Focus(chromedp.ID("field-reason")), chromedp.KeyEvent("Outage"+kb.Tab+"1.200"+kb.Tab+"bi"+kb.Enter))
	b.want("#field-amount-notes", "two ways")
	b.setLabelled("Amount (USD)", "$1,200.50")
	b.press("Review the credit")
	b.want("#field-team-notes", "neither in the catalog")
	b.inspect("manual-form")
	b.load(chromedp.Focus(chromedp.CSS("[name=new_team]")), chromedp.KeyEvent(" "+kb.Tab+kb.Enter))
	b.want("#effect", "Credit: Outage", "Team bi", "-1,200.50")
	b.inspect("manual-review")
	b.press("Add the credit")
	b.want("main", "The credit is added.", "-1,200.50")
	b.inspect("manual-invoice")

	b.tick()
	lowered := strings.NewReplacer("max_cu: 64", "max_cu: 48", "price: 0.1", "price: 0.2").Replace(yaml)
	testenv.Check(t, b.TryApply(lowered, b.Clock.Now()))
	b.press("Revisions")
	b.want("#revisions tbody tr", `Pool "etl", queue "reports"`, "Maximum 64 → 48", "Waits until 12:00")
	testenv.Equal(t, "in force while it waits", strings.Contains(b.text("#revisions"), "In force"), false)
	b.inspect("revisions-waiting")
	b.press("Revision 2")
	b.want("#changes", "On-demand price", "0.1", "0.2", "2026-04-13 12:00")
	b.inspect("revision-waiting")
	b.Clock.Set(b.Clock.Now() + civil.Hour)
	b.press("Revisions")
	b.want("#revisions tbody tr", "In force")
}

func TestTheSameLineIsAddedAgainOnlyAfterAWarning(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	reviewInTab := func(ticket string) answer {
		form := r.get("/invoice/charge?month=2026-03&ticket=" + ticket)
		return r.follow(r.submit(form, "review", "amount", "12,5", "reason", "Support")).want(http.StatusOK, "+12.50")
	}
	lines := len(r.Show("2026-03")[0].Lines)
	first := reviewInTab("a")
	second := reviewInTab("b")
	testenv.Equal(t, "a warning before there is a line", strings.Contains(second.body, "count twice"), false)
	for range 2 {
		r.follow(r.submit(first, "apply")).want(http.StatusOK, "The charge is added", "Support")
	}
	warned := r.follow(r.submit(second, "apply")).want(http.StatusConflict, "count twice")
	testenv.Equal(t, "lines before the warning is passed", len(r.Show("2026-03")[0].Lines), lines+1)
	r.follow(r.submit(warned, "apply")).want(http.StatusOK, "The charge is added")
	testenv.Equal(t, "lines after that", len(r.Show("2026-03")[0].Lines), lines+2)
}

// postFile sends the upload form, and returns the response.
func (r *rig) postFile(content string) *httptest.ResponseRecorder {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	testenv.Check(r.t, form.WriteField("kind", uploads.Facts))
	testenv.Must(testenv.Must(form.CreateFormFile("file", "usage.csv")).Write([]byte(content)))
	testenv.Check(r.t, form.Close())
	request := httptest.NewRequestWithContext(r.t.Context(), http.MethodPost, "/upload", &body)
	request.Header.Set("Content-Type", form.FormDataContentType())
	request.Header.Set("Authorization", "Bearer "+r.tokens[auth.Admin])
	response := httptest.NewRecorder()
	r.server.Config.Handler.ServeHTTP(response, request)
	return response
}

func (r *rig) reviewOf(content string) answer {
	r.t.Helper()
	return r.get(r.postFile(content).Header().Get("Location"))
}

func TestAnUploadIsImportedOnceByTwoDaemonsAndExpires(t *testing.T) {
	t.Parallel()
	testenv.EachDatabase(t, func(t *testing.T, flavor testenv.Flavor) {
		r := emptyRig(t, flavor, monday)
		r.MustApply(yaml, "2026-02-28T16:00:00Z")
		sameDatabase := ledgertest.Open(t, r.Location, r.Clock, store.Options{})
		replica := &rig{t: t, server: httptest.NewServer(routes(sameDatabase.Ledger)), tokens: r.tokens}
		defer replica.server.Close()

		review := r.reviewOf(plainUsage).want(http.StatusOK, "+0.13")
		other := testenv.Must(auth.CreateToken(t.Context(), r.Ledger, catalog.NameOf("other"), auth.Admin, "test"))
		r.send(review.path, nil, "Authorization", "Bearer "+other).want(http.StatusNotFound)

		review.path += "&ticket=a"
		daemons := []*rig{r, replica, r, replica}
		answers := make([]answer, len(daemons))
		var clicks sync.WaitGroup
		for i, daemon := range daemons {
			clicks.Go(func() { answers[i] = daemon.submit(review, "import") })
		}
		clicks.Wait()
		for _, clicked := range answers {
			r.follow(clicked).want(http.StatusOK, "Stored as import 1.")
		}
		testenv.Equal(t, "imports", r.importCount(), 1)

		waiting := r.reviewOf(strings.ReplaceAll(plainUsage, "etl", "new")).
			want(http.StatusUnprocessableEntity, "The catalog has no pool “new”")
		r.Clock.Set(r.Clock.Now() + uploads.KeptHours*civil.Hour)
		r.get(waiting.path).want(http.StatusNotFound, "send the file again")
		testenv.Check(t, uploads.DropExpired(t.Context(), r.Ledger))
		keptBytes := testenv.Must(ledger.ReadStore(t.Context(), r.Ledger, (*store.Tx).UploadedBytes))
		testenv.Equal(t, "bytes that are kept", keptBytes, 0)
	})
}

func TestUploadsOfEveryShapeAndSize(t *testing.T) {
	t.Parallel()
	r := emptyRig(t, usualFlavor(), monday)
	r.reviewOf(plainUsage).want(http.StatusUnprocessableEntity, "Add the pool")
	r.MustApply("accounts: [{name: default, scan_price: 5}]\n"+yaml, "2026-02-28T16:00:00Z")
	r.reviewOf("job_id,pool,start,end,cu,user\nj1,etl,2026-03-02 10:00,2026-03-02 11:00,4,<b>ann\n").
		want(http.StatusOK, "Jobs", "2 Mar 2026 11:00:00 +08:00", "<td><b>ann</td>", "4 CUs")
	r.reviewOf("time,job_id,bytes,status\n2026-03-02 10:00,q1,2000000000,succeeded\n").
		want(http.StatusOK, "Scans", "2,000,000,000")
	r.reviewOf("time,pool,pod,used_cu\n2026-03-02 10:00,etl,a,1\n2026-03-02 10:00,etl,b,2\n").
		want(http.StatusUnprocessableEntity, "choose “Parts to add up” for pod")
	testenv.Equal(t, "an empty file", r.postFile("").Code, http.StatusUnprocessableEntity)
	overAForm := plainUsage + strings.Repeat("2026-03-02T14:00:00+08:00,etl,64\n", maxFormBytes/30)
	r.reviewOf(overAForm).want(http.StatusOK, "5 new")
	tooLarge := strings.Repeat("x", maxUploadRequestBytes)
	testenv.Equal(t, "a file over the limit", r.postFile(tooLarge).Code, http.StatusRequestEntityTooLarge)
}
