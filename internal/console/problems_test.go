package console

import (
	"regexp"
	"strings"
	"testing"

	"poolmeter/internal/testenv"
)

func TestABrokenRuleBlamesWhatWasTouchedInTheFormsWords(t *testing.T) {
	r := newRig(t)
	const schedules = `period: "11:00-12:00"},
      {name: late, plan: peak, from: 2026-03-01, period: "20:00-22:00"},
      {name: spare, plan: peak, from: 2026-03-01, period: "02:00-03:00", disabled: true}]
    limits: {schedules: 2}`
	r.MustApply(strings.Replace(yaml, `period: "11:00-12:00"}]`, schedules, 1), "2026-03-02T00:00:00Z")
	b := r.browse()
	wordsOfAFile := regexp.MustCompile(`\w_\w|subscription\.cu|: true|listed under|(policy|line) \d+\b[^:]`)
	wantRefusal := func(selector, text string) {
		t.Helper()
		b.want(selector, text)
		b.wantFocusOnFirstError(text)
		testenv.Equal(t, "words of a file", wordsOfAFile.FindString(b.eval("document.body.innerText")), "")
	}
	review := func(path string, typed ...string) {
		t.Helper()
		b.open(path)
		b.typeIn(typed...)
		b.press("Review the change")
	}

	review(aboutNoon("/edit/schedule"), "period-end", "21:00")
	wantRefusal("#field-period-notes", `this schedule overlaps the run 20:00-22:00 of schedule "late"`)
	b.typeIn("period-end", "12:00")
	b.eval(`document.querySelectorAll("[name=days]").forEach(e => e.checked = false)`)
	b.press("Review the change")
	wantRefusal("#field-days-notes", "Tick at least one day")
	b.inspect("no-day")

	b.open(href("/enable/schedule", "pool", planned, "schedule", "spare"))
	wantRefusal("[role=alert]", "3 schedules active, and the pool allows 2. Disable another one first")
	b.open(href("/delete/plan", "pool", planned, "plan", "peak"))
	wantRefusal("[role=alert]", `This plan is still used by schedule "noon"`)
	b.open(aboutNoon("/delete/schedule"))
	wantRefusal("[role=alert]", "Disable it first")

	review(href("/edit/plan", "pool", planned, "plan", "peak"), "elastic_cu", "51")
	wantRefusal("#field-elastic_cu-notes", "may add at most 50")
	review(href("/edit/pool", "pool", planned), "subscription-cu", "2")
	wantRefusal("#field-subscription-cu-notes", `plan "peak" adds 20`)
	review("/edit/queue?pool=etl&queue=reports", "max_cu", "many")
	wantRefusal("#field-max_cu-notes", `Maximum: "many" is not a number`)

	b.edit("/edit/policy?pool=etl&queue=reports", "max_cu", "48")
	review("/edit/policy?pool=etl&queue=reports&policy=00:00-06:00", "period-end", "10:00")
	wantRefusal("#field-period-notes", "This policy overlaps policy 09:00-18:00")
}
