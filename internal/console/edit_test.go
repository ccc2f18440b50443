package console

import (
	"net/http"
	"regexp"
	"strings"
	"testing"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/catalog/yamlfile"
	"poolmeter/internal/ledger/control"
	"poolmeter/internal/ledger/revisions"
	"poolmeter/internal/testenv"
)

func (r *rig) wantInCatalog(texts ...string) {
	r.t.Helper()
	for _, text := range texts {
		if !strings.Contains(r.catalogText(), text) {
			r.t.Errorf("the catalog lacks %q:\n%s", text, r.catalogText())
		}
	}
}

// aboutNoon leads to a form about the schedule "noon".
func aboutNoon(path string) string { return href(path, "pool", planned, "schedule", "noon") }

func TestAnEditIsReviewedAndThenWaitsForTheHour(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	form := r.get("/edit/pool?pool=etl")
	// May has 744 hours. From 06:00 to 24:00, 16 CUs move from on demand to the subscription,
	// and at night there are 16 more.
	review := r.submit(form, "apply", "subscription/cu", "48")
	review.want(http.StatusOK, "2026-04-13 12:00", "Subscription size 32 → 48", "+33.60")
	testenv.Equal(t, "revisions without a review", len(r.log()), 1)
	r.submit(review, "edit").want(http.StatusOK, `value="48" autocomplete`)
	stored := r.submit(review, "apply")
	r.follow(stored).want(http.StatusOK, "Stored as revision 2", "Waiting for 12:00", "Minimum 32 → 48")
	r.get("/api/v1/catalog/log").want(http.StatusOK, `"in_force":true,"waits_until":"2026-04-13T12:00:00+08:00"`)
	testenv.Equal(t, "who made it", r.log()[1].Author+" via "+string(r.log()[1].Via), "token ops via console")
	testenv.Equal(t, "the catalog", r.catalogText(), strings.Replace(yaml, "cu: 32, price", "cu: 48, price", 1))

	r.Clock.Set(r.Clock.Now() + civil.Hour)
	testenv.Equal(t, "waiting after the hour", strings.Contains(r.get("/pool?pool=etl").body, "Waiting for"), false)
	listed := r.get("/api/v1/catalog/log").want(http.StatusOK).body
	testenv.Equal(t, "waiting in the API after the hour", strings.Contains(listed, "waits_until"), false)
}

func TestABrokenRuleShowsBesideItsField(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	wantProblem := func(path, key, typed, message string) {
		t.Helper()
		refused := r.submit(r.get(path), "review", key, typed).want(http.StatusUnprocessableEntity, message)
		id := strings.ReplaceAll(key, "/", "-")
		besideField := regexp.MustCompile(`<div id="field-` + id + `-notes">\s*<p class="problem"`)
		testenv.Equal(t, "a problem beside "+key, besideField.MatchString(refused.body), true)
	}
	wantProblem("/edit/pool?pool=etl", "max_cu", "48", `In 06:00-24:00 the maximum of queue "reports" is 64`)
	wantProblem("/edit/pool?pool=etl", "subscription/price", "1: [2", "")
	wantProblem("/edit/queue?pool=etl&queue=reports", "min_cu", "48", "the queues' minimums add up to 48")
	wantProblem("/edit/policy?pool=etl&queue=reports", "period", "05:00-07:00", "This policy overlaps policy 00:00-06:00")
	wantProblem(href("/edit/plan", "pool", planned), "name", "PEAK", "")
	wantProblem(aboutNoon("/edit/schedule"), "except", "2026-05-01, never", `"never"`)
	wantProblem(aboutNoon("/edit/schedule"), "days", "", "Tick at least one day")
	r.get(aboutNoon("/delete/schedule")).want(http.StatusUnprocessableEntity, "only once it is disabled")
}

func TestAStaleFormOverwritesNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	const path = "/edit/queue?pool=etl&queue=reports"
	review := r.submit(r.get(path), "review", "team", "bi")
	r.edit(path, "max_cu", "96")
	r.tick()
	again := r.submit(review, "apply")
	again.want(http.StatusConflict, "Revision 2, by token ops", `name="team" value="bi"`, `name="max_cu" value="96"`)
	testenv.Equal(t, "revisions", len(r.log()), 2)
	r.submit(r.submit(again, "review", "team", "bi"), "apply").want(http.StatusSeeOther)
	r.wantInCatalog("max_cu: 96", "team: bi")
}

func TestAFileDoesNotDiscardEditsUnlessToldTo(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.edit("/edit/queue?pool=etl", "name", "adhoc", "max_cu", "16")
	r.tick()
	document := testenv.Must(yamlfile.Read("catalog.yaml", strings.NewReader(yaml)))
	request := revisions.ApplyRequest{Document: document, Author: "test"}
	_, err := revisions.Apply(t.Context(), r.Ledger, request)
	if err == nil || !strings.Contains(err.Error(), `queue "adhoc"`) || !strings.Contains(err.Error(), "undoes edits") {
		t.Fatalf("the refusal is %v", err)
	}
	request.DiscardEdits = true
	testenv.Equal(t, "warnings", len(testenv.Must(revisions.Apply(t.Context(), r.Ledger, request)).Warnings), 1)
	testenv.Equal(t, "the catalog", r.catalogText(), yaml)
}

func TestAFileDoesNotDiscardThePriceOrQueuesOfAPoolFromTheConsole(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	const pool = "  - {name: gpus, sizing: usage, on_demand_price: 2, queues: [{name: train, team: ml}]}\n"
	apply := func(pool string, via catalog.Via) error {
		r.tick()
		document := testenv.Must(yamlfile.Read("catalog.yaml", strings.NewReader(yaml+pool)))
		request := revisions.ApplyRequest{Document: document, Author: "test", Via: via}
		_, err := revisions.Apply(t.Context(), r.Ledger, request)
		return err
	}
	testenv.Check(t, apply(pool, catalog.ViaConsole))
	for lost, older := range map[string]string{
		"on_demand_price 2": strings.Replace(pool, "price: 2", "price: 3", 1),
		"team ml":           strings.Replace(pool, "team: ml", "team: bi", 1),
	} {
		if err := apply(older, catalog.ViaFile); err == nil || !strings.Contains(err.Error(), lost) {
			t.Errorf("the refusal for %s is %v", lost, err)
		}
	}
	testenv.Check(t, apply(strings.Replace(pool, "[", "[{name: serve}, ", 1), catalog.ViaFile))
}

func TestEveryKindOfEdit(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.edit("/edit/policy?pool=etl&queue=reports&policy=00:00-06:00", "period", "22:00-06:00", "priority", "7")
	r.edit("/edit/policy?pool=etl&queue=reports", "min_cu", "", "max_cu", "128", "priority", "")
	r.wantInCatalog("max_cu: 32, priority: 7}", "max_cu: 128}", "22:00-06:00")
	r.edit("/delete/policy?pool=etl&queue=reports&policy=22:00-06:00")
	r.edit("/edit/queue?pool=etl", "name", "..", "max_cu", "16")
	r.get("/queues?pool=etl").want(http.StatusOK, "2026-03-01 00:00", "2026-04-13 11:20:04", "<small>ops</small>")
	r.edit("/delete/queue?pool=etl&queue=..")
	r.edit("/edit/pool?pool=etl", "min_cu", "16", "subscription/cu", "", "subscription/price", "")
	r.edit(href("/edit/plan", "pool", planned), "name", "true", "elastic_cu", "5")
	r.edit(href("/edit/plan", "pool", planned, "plan", "true"), "elastic_cu", "6")
	r.edit(aboutNoon("/edit/schedule"), "plan", "true", "days", "mon, fri", "except", "2026-05-01")
	r.edit(href("/delete/plan", "pool", planned, "plan", "peak"))
	r.edit(aboutNoon("/disable/schedule"))
	r.edit(aboutNoon("/enable/schedule"))
	r.wantInCatalog("# This comment outlives", "elastic_cu: 6", "days: [mon, fri]", "2026-05-01")
	for _, gone := range []string{"22:00", "name: ..,", "price: 30", "peak", "disabled"} {
		testenv.Equal(t, gone+" is in the catalog", strings.Contains(r.catalogText(), gone), false)
	}
}

func TestForceStopEndsOnlyTheRunThatWasShown(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	path := href("/stop", "pool", planned)
	yesterday := r.get(path).want(http.StatusOK, "20 elastic CUs")
	r.Clock.Set(r.Clock.Now() + civil.Day)
	today := r.submit(yesterday, "").want(http.StatusConflict)
	r.submit(today, "").want(http.StatusSeeOther)
	r.Clock.Set(r.Clock.Now() + civil.Hour)
	runs, _, _ := strings.Cut(r.get(href("/runs", "pool", planned)).body, `id="meanings"`)
	testenv.Equal(t, "stopped runs", strings.Count(runs, "Force stopped"), 1)
}

func TestClosingEarlyNeedsForce(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Clock.Set(r.Clock.Now() + 18*civil.Day)
	confirmation := r.get("/invoice/close?month=2026-04").want(http.StatusOK, `Pool "etl" lacks usage`)
	refused := r.submit(confirmation, "").want(http.StatusUnprocessableEntity, "less than 48 hours")
	r.follow(r.submit(refused, "", "force", "on")).want(http.StatusOK, "Number 1, closed")
}

func TestAPausedDriverIsShownAndResumed(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.MustApply(strings.Replace(yaml, "sizing: queues", "sizing: queues\n    driver: hook", 1), "2026-03-02T00:00:00Z")
	pool := testenv.Must(control.DrivenPools(t.Context(), r.Ledger, func(catalog.Key) bool { return true }))[0]
	pool.State.Paused = "someone set 48 CUs"
	testenv.Check(t, control.SaveDriven(t.Context(), r.Ledger, &pool, nil))
	r.get("/").want(http.StatusOK, `pool "etl" is paused: someone set 48 CUs`)
	r.get("/pool?pool=etl").want(http.StatusOK, "/resume?pool=etl")
	r.submit(r.get("/resume?pool=etl"), "").want(http.StatusSeeOther)
	r.get("/pool?pool=etl").want(http.StatusOK)
	r.get("/resume?pool=etl").want(http.StatusConflict, "no paused driver")
}

func TestARemovedPoolCanBeReadButNotEdited(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	document := testenv.Must(yamlfile.Read("catalog.yaml", strings.NewReader("{currency: USD, timezone: Asia/Shanghai}")))
	request := revisions.ApplyRequest{Document: document, Author: "test", AllowRemove: true}
	testenv.Must(revisions.Apply(t.Context(), r.Ledger, request))
	r.get("/").want(http.StatusOK, "Held by 0 pools", "Ended 2026-04-13 11:20")
	for _, path := range []string{"/pool", "/queues", "/plans", "/calendar", "/runs", "/pool/advice"} {
		page := r.get(href(path, "pool", planned)).want(http.StatusOK, "Ended")
		testenv.Equal(t, "controls on "+path, strings.Contains(page.body, "/edit/"), false)
	}
}
