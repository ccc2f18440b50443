package console

import (
	"bytes"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"poolmeter/internal/ledger/auth"
	"poolmeter/internal/testenv"
)

func TestABoostIsReviewedShownAndEnded(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	path := href("/boost", "pool", planned)
	r.as(auth.Read, path, url.Values{"step": {"apply"}}).want(http.StatusForbidden)
	form := r.get(path).want(http.StatusOK, `type="datetime-local"`)
	r.submit(form, "review", "cu", "31", "until", "2026-04-13T13:20", "reason", "x").
		want(http.StatusUnprocessableEntity, "above the limit of 50", `value="31"`)
	review := r.submit(form, "review", "cu", "15", "until", "2026-04-13T13:20", "reason", "<b>Backfill")
	review.want(http.StatusOK, "2026-04-13 11:20", "+3.00")
	r.get(href("/exceptions", "pool", planned)).want(http.StatusOK, "no boosts")
	r.follow(r.submit(review, "apply")).want(http.StatusOK, "The boost is stored", "Boost 1</b> adds 15", "<b>Backfill")
	r.get(href("/calendar", "pool", planned)).want(http.StatusOK, "Boost 1, 11:20")
	r.get(href("/plans", "pool", planned)).want(http.StatusOK, "+35")

	r.Clock.Set(r.Clock.Now() + 3600)
	ending := r.get(href("/boost/end", "pool", planned, "number", "1")).want(http.StatusOK, "1.50")
	r.follow(r.submit(ending, "apply")).want(http.StatusOK, "Ended early", "Ended by token ops")
	takingBack := r.get(href("/boost/end", "pool", planned, "number", "1", "take-back", "true")).want(http.StatusOK)
	r.follow(r.submit(takingBack, "apply")).want(http.StatusOK, "Cancelled")
}

// uploadCalendar posts the form of a new calendar as a browser would.
func (r *rig) uploadCalendar(path, name, text string) answer {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	for key, value := range map[string]string{"base": "1", "step": "review", "name": name} {
		testenv.Check(r.t, form.WriteField(key, value))
	}
	testenv.Must(io.WriteString(testenv.Must(form.CreateFormFile("file", "c.ics")), text))
	testenv.Check(r.t, form.Close())
	request := testenv.Must(http.NewRequestWithContext(r.t.Context(), http.MethodPost, r.server.URL+path, &body))
	request.Header.Set("Content-Type", form.FormDataContentType())
	request.Header.Set("Authorization", "Bearer "+r.tokens[auth.Admin])
	response, err := r.server.Client().Do(request)
	testenv.Check(r.t, err)
	defer response.Body.Close()
	return answer{t: r.t, path: path, status: response.StatusCode, body: string(testenv.Must(io.ReadAll(response.Body)))}
}

func TestACalendarIsUploadedAndNamedByAPolicy(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	const path = "/edit/calendar?pool=etl"
	r.get(path).want(http.StatusOK, "multipart/form-data")
	r.uploadCalendar(path, "Days off", "2026-05-01").want(http.StatusUnprocessableEntity, "no iCalendar file")
	review := r.uploadCalendar(path, "Days off",
		"BEGIN:VCALENDAR\nBEGIN:VEVENT\nDTSTART:20260501\nDTEND:20260503\nEND:VEVENT\nEND:VCALENDAR\n")
	review.want(http.StatusOK, "Added: 2026-05-01, 2026-05-02")
	r.follow(r.submit(review, "apply")).want(http.StatusOK, "Days off", "2026-05-01, 2026-05-02")

	r.edit(href("/edit/policy", "pool", "etl", "queue", "reports", "policy", "00:00-06:00"),
		"days", "mon, fri", "except", "Days off, 2026-06-01")
	r.edit("/edit/policy?pool=etl&queue=reports", "period", "00:00-06:00", "days", "sun", "max_cu", "16")
	r.edit(href("/edit/policy", "pool", "etl", "queue", "reports", "policy", "00:00-06:00 on sun"), "max_cu", "48")
	r.wantInCatalog(`max_cu: 32, days: [mon, fri], except: [Days off,`, "days: [sun], max_cu: 48")
	r.get("/queues?pool=etl").want(http.StatusOK, "mon, fri", "except Days off and 1 date")
	r.get(href("/delete/calendar", "pool", "etl", "calendar", "Days off")).
		want(http.StatusUnprocessableEntity, `still used by a policy of queue "reports" in pool "etl"`)
	r.edit(href("/edit/calendar", "pool", "etl", "calendar", "days off"), "dates", "2026-05-08\r\n2026-05-15")
	r.get("/exceptions?pool=etl").want(http.StatusOK, "2026-05-08, 2026-05-15")
}

func TestExceptionsInABrowser(t *testing.T) {
	r := newRig(t)
	b := r.browse()
	file := testenv.WriteFile(t, "c.ics", "BEGIN:VCALENDAR\nBEGIN:VEVENT\nDTSTART:20260415\nEND:VEVENT\nEND:VCALENDAR\n")
	b.open(href("/edit/calendar", "pool", planned))
	b.inspect("exceptions-calendar-form")
	b.do(chromedp.SetUploadFiles(chromedp.ID("field-file"), []string{file}))
	b.load(chromedp.SendKeys(chromedp.ID("field-name"), "holidays"+kb.Enter))
	b.load(chromedp.Click(chromedp.CSS("button[value=apply]")))
	r.wantInCatalog("holidays", "2026-04-15")
	r.edit(aboutNoon("/edit/schedule"), "except", "holidays")

	b.open(href("/boost", "pool", planned))
	b.inspect("exceptions-boost-form")
	b.eval(`[document.getElementById("field-until").value = "2026-04-13T18:00"]`)
	b.do(chromedp.SendKeys(chromedp.ID("field-cu"), "15"))
	b.load(chromedp.SendKeys(chromedp.ID("field-reason"), "Quarter end"+kb.Enter))
	b.inspect("exceptions-boost-review")
	b.load(chromedp.Click(chromedp.CSS("button[value=apply]")))
	r.Clock.Set(r.Clock.Now() + 120)
	r.get(href("/exceptions", "pool", planned)).want(http.StatusOK, "In effect", "Quarter end")
	b.inspectAll("exceptions", map[string]string{
		"list": href("/exceptions", "pool", planned),
		"week": href("/calendar", "pool", planned),
	})
}
