package ledger_test

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"
	"testing"

	"poolmeter/catalog"
	"poolmeter/internal/access"
	"poolmeter/internal/ledger"
	"poolmeter/internal/ledger/control"
	. "poolmeter/internal/ledger/ledgertest"
	"poolmeter/internal/ledger/upkeep"
	"poolmeter/internal/refusal"
	"poolmeter/internal/store"
	"poolmeter/internal/testenv"
	"poolmeter/scheduler"
)

// Every CU-hour costs 1, and nothing else costs anything. A run of 20 CUs lasts from 10:00 to 11:00 on 2 March.
const boostable = `
currency: USD
timezone: UTC
pools:
  - {name: etl, sizing: queues, max_cu: 128, on_demand_price: 1, subscription: {cu: 32, price: 0},
     queues: [{name: a, max_cu: 32}, {name: b, max_cu: 0}]}
  - {name: grp, sizing: plans, on_demand_price: 1, subscription: {cu: 10, price: 0}, hold: 1h,
     plans: [{name: x, elastic_cu: 20}],
     schedules: [{name: s, plan: x, from: 2026-03-02, until: 2026-03-02, period: 10-11}]}
  - {name: metered, sizing: usage, on_demand_price: 1}`

func withBoostable(t *testing.T, flavor testenv.Flavor, now string) *Fixture {
	f := New(t, flavor, now)
	f.MustApply(boostable, "2026-03-01T00:00:00Z")
	return f
}

// boostOf takes a pool or pool/queue, and times of 2 March.
func boostOf(target string, cu catalog.CU, from, until string) control.BoostRequest {
	pool, queue, _ := strings.Cut(target, "/")
	return control.BoostRequest{
		Pool: pool, Queue: queue, CU: cu, From: new(At("2026-03-02T" + from + "Z")), Until: At("2026-03-02T" + until + "Z"),
		Reason: "Backfill", Author: "ops",
	}
}

// costlyLines lists the lines of a month that cost anything.
func costlyLines(f *Fixture, month string) string {
	var texts []string
	for _, line := range f.Show(month)[0].Lines {
		if line.Amount != "0.00" {
			texts = append(texts, line.Pool+" "+line.Kind+" "+line.Amount)
		}
	}
	return strings.Join(texts, ", ")
}

func TestBoostsAddUpAdjustClosedMonthsAndSurviveRenamesAndBackups(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, flavor testenv.Flavor) {
		f := withBoostable(t, flavor, "2026-04-05T00:00:00Z")
		f.MustRate()
		first := boostOf("etl/a", 32, "08:59:01", "11:00:00")
		added := testenv.Must(control.Boost(t.Context(), f.Ledger, first))
		testenv.Equal(t, "the promised cost", added.Costs[0].After.Minus(added.Costs[0].Before).String(), "64.00")
		testenv.Equal(t, "repeated", testenv.Must(control.Boost(t.Context(), f.Ledger, first)).Repeated, true)
		// From 10:00 to 11:00 the queue asks for 144, and gets 128.
		capped := testenv.Must(control.Boost(t.Context(), f.Ledger, boostOf("etl/A", 80, "10:00:00", "12:00:00")))
		testenv.Equal(t, "warnings", len(capped.Warnings), 1)
		testenv.Equal(t, "March", costlyLines(f, "2026-03"), "etl on-demand 208.00, grp elastic 20.00")
		f.MustRate()
		f.MustVerify()
		f.MustClose("2026-03")

		renamed := strings.NewReplacer("name: etl", "name: elt, formerly: [etl]", "name: a,", "name: c, formerly: [a],")
		f.MustApply(renamed.Replace(boostable), "2026-04-05T00:00:00Z")
		testenv.Equal(t, "April after a rename", costlyLines(f, "2026-04"), "")
		takeBack := control.EndBoostRequest{Pool: "elt", Number: 2, TakeBack: true, Author: "ops"}
		testenv.Must(control.EndBoosts(t.Context(), f.Ledger, takeBack))
		testenv.Equal(t, "April", costlyLines(f, "2026-04"), "elt adjustment -144.00")
		april := f.JSON("2026-04")
		if !strings.Contains(april, "the taking back of boost 2 by ops changed the plan from 2026-03-02 10:00") {
			t.Errorf("the adjustment does not name the boost: %s", april)
		}
		f.MustRate()
		f.MustVerify()

		var backup bytes.Buffer
		testenv.Must(upkeep.Backup(t.Context(), f.Ledger, &backup))
		restored := New(t, flavor, "2026-04-05T00:00:00Z")
		testenv.Must(upkeep.Restore(t.Context(), restored.Ledger, &backup))
		testenv.Equal(t, "restored", costlyLines(restored, "2026-04"), "elt adjustment -144.00")
		testenv.Equal(t, "restored boosts", testenv.Must(restored.Plan(t.Context(), "elt")).Boosts,
			testenv.Must(f.Plan(t.Context(), "elt")).Boosts)
	})
}

func TestUseThatABoostCoversIsNeitherScaleInNorUnbilled(t *testing.T) {
	f := withBoostable(t, testenv.SQLite, "2026-03-03T00:00:00Z")
	// After the run, use stays at 30 for half an hour, and then at 25 until 12:00.
	f.MustImport("2026-03-02T11:00:00Z,grp,,30,", "2026-03-02T11:30:00Z,grp,,25,", "2026-03-02T12:00:00Z,grp,,0,")
	f.MustRate()
	testenv.Equal(t, "without", costlyLines(f, "2026-03"), "grp elastic 20.00, grp scale-in 17.50")
	testenv.Must(control.Boost(t.Context(), f.Ledger, boostOf("grp", 15, "10:30:00", "12:00:00")))
	testenv.Equal(t, "with", costlyLines(f, "2026-03"), "grp on-demand 22.50, grp elastic 20.00, grp scale-in 2.50")
	for _, coverage := range f.Show("2026-03")[0].Coverage {
		testenv.Equal(t, "unbilled in "+coverage.Pool, strings.Trim(coverage.UnbilledCUHours, "0."), "")
	}
	// The pool holds only 5 of the 15 while the run lasts.
	f.MustImport("2026-03-02T10:00:00Z,grp,,,35")
	testenv.Equal(t, "as read", costlyLines(f, "2026-03"), "grp on-demand 17.50, grp elastic 20.00, grp scale-in 2.50")
	f.MustRate()
	f.MustVerify()
}

func TestEndingSparesBoostsToComeWhileOneIsInEffect(t *testing.T) {
	f := withBoostable(t, testenv.SQLite, "2026-03-02T13:29:10Z")
	testenv.Must(control.Boost(t.Context(), f.Ledger, boostOf("grp", 10, "13:00:00", "18:00:00")))
	testenv.Must(control.Boost(t.Context(), f.Ledger, boostOf("grp", 10, "20:00:00", "21:00:00")))
	end := func(now string) string {
		f.Clock.Set(At("2026-03-02T" + now + "Z"))
		result, err := control.EndBoosts(t.Context(), f.Ledger, control.EndBoostRequest{Pool: "grp", Author: "ops"})
		if err != nil {
			return err.Error()
		}
		return fmt.Sprint(len(result.Boosts), " ", result.Boosts[0].Number, " ", result.Boosts[0].Seconds())
	}
	testenv.Equal(t, "in effect", end("13:29:10"), "1 1 1800")
	testenv.Equal(t, "again at once", strings.Contains(end("13:29:20"), "over anyway by 2026-03-02 13:30"), true)
	testenv.Equal(t, "to come", end("14:00:00"), "1 2 0")
	testenv.Equal(t, "none", strings.Contains(end("14:00:00"), "nothing to end"), true)
	f.Clock.Set(At("2026-03-03T00:00:00Z"))
	testenv.Equal(t, "March", costlyLines(f, "2026-03"), "grp on-demand 5.00, grp elastic 20.00")
}

func TestARefusalToEndABoostNamesTheCause(t *testing.T) {
	f := withBoostable(t, testenv.SQLite, "2026-03-03T00:00:00Z")
	testenv.Must(control.Boost(t.Context(), f.Ledger, boostOf("etl/a", 16, "09:00:00", "10:00:00")))
	testenv.Must(control.Boost(t.Context(), f.Ledger, boostOf("etl/a", 16, "11:00:00", "12:00:00")))
	testenv.Must(control.EndBoosts(t.Context(), f.Ledger, control.EndBoostRequest{Pool: "etl", Number: 2, TakeBack: true}))
	for _, c := range []struct {
		request control.EndBoostRequest
		want    string
	}{
		{control.EndBoostRequest{}, "boost 1 ended at 2026-03-02 10:00"},
		{control.EndBoostRequest{Queue: "b"}, `queue "b" of pool "etl" has no boosts`},
		{control.EndBoostRequest{Queue: "c"}, `pool "etl" has no queue "c"`},
		{control.EndBoostRequest{Pool: "grp"}, `pool "grp" has no boosts`},
		{control.EndBoostRequest{Pool: "grp", Queue: "a"}, "leave the queue out"},
		{control.EndBoostRequest{Number: 1}, "boost 1 ended at 2026-03-02 10:00"},
		{control.EndBoostRequest{Number: 1, Queue: "b"}, `queue "b" of pool "etl" has no boost 1`},
		{control.EndBoostRequest{Number: 2}, "boost 2 is cancelled already"},
		{control.EndBoostRequest{Number: 2, TakeBack: true}, "boost 2 is cancelled already"},
	} {
		c.request.Pool = cmp.Or(c.request.Pool, "etl")
		_, err := control.EndBoosts(t.Context(), f.Ledger, c.request)
		if _, refused := refusal.As(err); !refused || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want a refusal with %q", err, c.want)
		}
	}
}

func TestEndingABoostThatRunsOutByItselfCancelsNoLaterOne(t *testing.T) {
	for _, c := range []struct {
		now, until, next string
		isHourly         bool
	}{
		{"10:10:00", "10:30:00", "20:00:00", true},
		{"10:10:00", "11:00:00", "20:00:00", true},
		{"10:10:00", "11:00:00", "11:00:00", true},
		{"10:00:10", "10:00:30", "20:00:00", false},
		{"10:00:10", "10:00:30", "10:01:00", false},
	} {
		f := New(t, testenv.SQLite, "2026-03-02T"+c.now+"Z")
		f.MustApply(`{currency: USD, timezone: UTC, pools: [{name: etl, driver: huawei, sizing: queues, max_cu: 128,
  on_demand_price: 1, queues: [{name: a, max_cu: 32}]}]}`, "2026-03-01T00:00:00Z")
		testenv.Check(t, f.Update(t.Context(), func(tx *ledger.Tx) error {
			_, err := tx.Store.PutDriven("etl", store.Driven{State: scheduler.Driven{Driver: "huawei", Hourly: c.isHourly}})
			return err
		}))
		testenv.Must(control.Boost(t.Context(), f.Ledger, boostOf("etl/a", 16, "09:00:00", c.until)))
		testenv.Must(control.Boost(t.Context(), f.Ledger, boostOf("etl/a", 16, c.next, "22:00:00")))
		_, err := control.EndBoosts(t.Context(), f.Ledger, control.EndBoostRequest{Pool: "etl"})
		if err == nil || !strings.Contains(err.Error(), "give its number: boost 2") {
			t.Errorf("%+v: got %v, want a refusal that says how to end boost 2", c, err)
		}
	}
}

func TestABackdatedEndCancelsALaterBoostOnlyByItsNumber(t *testing.T) {
	f := withBoostable(t, testenv.SQLite, "2026-03-03T00:00:00Z")
	testenv.Must(control.Boost(t.Context(), f.Ledger, boostOf("etl/a", 16, "08:00:00", "10:00:00")))
	testenv.Must(control.Boost(t.Context(), f.Ledger, boostOf("etl/a", 16, "14:00:00", "15:00:00")))
	request := control.EndBoostRequest{Pool: "etl", At: new(At("2026-03-02T10:01:00Z"))}
	_, err := control.EndBoosts(t.Context(), f.Ledger, request)
	if err == nil || !strings.Contains(err.Error(), "no boost was in effect at 2026-03-02 10:01") {
		t.Errorf("got %v, want a refusal that names the time", err)
	}
	request.Number = 2
	ended := testenv.Must(control.EndBoosts(t.Context(), f.Ledger, request))
	testenv.Equal(t, "seconds left", ended.Boosts[0].Seconds(), 0)
}

func TestBoostsThatAreRefused(t *testing.T) {
	f := withBoostable(t, testenv.SQLite, "2026-03-03T00:00:00Z")
	testenv.Must(control.Boost(t.Context(), f.Ledger, boostOf("grp", 50, "14:00:00", "15:00:00")))
	for want, request := range map[string]control.BoostRequest{
		"above the limit of 128":                             boostOf("etl/a", 129, "09:00:00", "10:00:00"),
		"(31 in boosts, 20 in a run), above the limit of 50": boostOf("grp", 31, "09:00:00", "10:00:01"),
		"(51 in boosts, 0 in a run)":                         boostOf("grp", 1, "14:59:00", "16:00:00"),
		"not after its start at 2026-03-02 09:01":            boostOf("grp", 1, "09:00:10", "09:00:50"),
		"outside the range":                                  boostOf("grp", 0, "09:00:00", "10:00:00"),
		"billed by use":                                      boostOf("metered", 1, "09:00:00", "10:00:00"),
		"name the queue":                                     boostOf("etl", 1, "09:00:00", "10:00:00"),
		`has no queue "c"`:                                   boostOf("etl/c", 1, "09:00:00", "10:00:00"),
		"leave the queue out":                                boostOf("grp/a", 1, "09:00:00", "10:00:00"),
	} {
		_, err := control.Boost(t.Context(), f.Ledger, request)
		if _, refused := refusal.As(err); !refused || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a refusal with %q", err, want)
		}
	}
}

func TestAnAccountSeesOnlyTheBoostsOfItsOwnTime(t *testing.T) {
	f := withBoostable(t, testenv.SQLite, "2026-03-03T00:00:00Z")
	moved := strings.Replace(boostable, "name: grp,", "name: grp, account: next,", 1) + "\naccounts: [{name: next}]"
	f.MustApply(moved, "2026-03-02T12:00:00Z")
	testenv.Must(control.Boost(t.Context(), f.Ledger, boostOf("grp", 1, "08:00:00", "09:00:00")))
	testenv.Must(control.Boost(t.Context(), f.Ledger, boostOf("grp", 1, "13:00:00", "14:00:00")))
	ctx := access.With(t.Context(), access.Scope{Accounts: []catalog.Name{catalog.NameOf("next")}})
	testenv.Equal(t, "boosts", testenv.Must(f.Plan(ctx, "grp")).Boosts.String(), `boost 2 ("Backfill")`)
}

func TestABoostIsCheckedAgainIfAnotherComesWhileItIsPriced(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, flavor testenv.Flavor) {
		f := withBoostable(t, flavor, "2026-03-03T00:00:00Z")
		slow := interrupted(t, f, func(transaction int) {
			if transaction == 2 {
				testenv.Must(control.Boost(t.Context(), f.Ledger, boostOf("grp", 30, "14:00:00", "15:00:00")))
			}
		})
		_, err := control.Boost(t.Context(), slow.Ledger, boostOf("grp", 25, "14:00:00", "15:00:00"))
		if err == nil || !strings.Contains(err.Error(), "(55 in boosts, 0 in a run)") {
			t.Errorf("got %v, want a refusal that counts both boosts", err)
		}
		testenv.Equal(t, "March", costlyLines(f, "2026-03"), "grp on-demand 30.00, grp elastic 20.00")
	})
}
