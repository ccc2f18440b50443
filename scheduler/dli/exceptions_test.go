package dli_test

import (
	"fmt"
	"strings"
	"testing"

	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger/control"
	. "poolmeter/internal/ledger/ledgertest"
	"poolmeter/internal/testenv"
)

// timedPolicies lists what DLI has for queue a, apart from its default.
func (w world) timedPolicies() string {
	var texts []string
	for _, p := range w.pool.Queues[0].Policies {
		if p.Start != "00:00" || p.Stop != "24:00" {
			texts = append(texts, fmt.Sprint(p.Start, "-", p.Stop, " ", p.MaxCU))
		}
	}
	return strings.Join(texts, ", ")
}

// passAt takes a time of March, such as "02T11:00".
func (w world) passAt(when string) string {
	w.Clock.Set(At("2026-03-" + when + ":00Z"))
	return w.pass()
}

func TestEachDaysPoliciesAreWrittenADayAhead(t *testing.T) {
	w := newWorld(t) // on a Monday
	w.apply(`min_cu: 64, max_cu: 128, queues: [{name: b, min_cu: 32, max_cu: 64}, {name: a, min_cu: 16, max_cu: 64,
	  policies: [{period: 12-14, max_cu: 96, days: [mon, wed, thu], except: [2026-03-05]}]}]`)
	for _, step := range []struct{ when, want string }{
		{"02T10:05", "12:00-14:00 96"},
		{"02T13:00", "13:00-14:00 96"},
		{"02T14:00", ""},
		{"03T13:00", "12:00-13:00 96"},
		{"03T14:00", "12:00-14:00 96"},
		{"04T14:00", ""},
	} {
		testenv.Equal(t, "the writes at "+step.when, w.passAt(step.when), "[queue a]")
		testenv.Equal(t, "the policies at "+step.when, w.timedPolicies(), step.want)
	}
	testenv.Equal(t, "refused", w.cloud.Refused, nil)
}

func TestABoostStartsOnTheHourAndIsNotRepeatedTomorrow(t *testing.T) {
	w := newWorld(t)
	request := control.BoostRequest{Pool: "etl", Queue: "a", CU: 32, Until: At("2026-03-02T12:30:00Z"), Reason: "Backfill"}
	boost := testenv.Must(control.Boost(t.Context(), w.Ledger, request)).Boosts[0]
	testenv.Equal(t, "its start", boost.From, At("2026-03-02T11:00:00Z"))
	testenv.Equal(t, "before its hour", w.pass(), "[queue a]")
	testenv.Equal(t, "the policies", w.timedPolicies(), "11:00-13:00 96")
	w.Clock.Set(boost.To + 30*civil.Minute)
	testenv.Equal(t, "after its end", w.pass(), "[queue a]")
	testenv.Equal(t, "the policies afterwards", w.timedPolicies(), "")
}
