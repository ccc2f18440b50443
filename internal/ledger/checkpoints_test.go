package ledger_test

import (
	"database/sql"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger"
	"poolmeter/internal/ledger/control"
	. "poolmeter/internal/ledger/ledgertest"
	"poolmeter/internal/ledger/ratecache"
	"poolmeter/internal/store"
	"poolmeter/internal/testenv"
	"poolmeter/rating/pricing"
)

const usagePool = `
  - {name: u, account: one, sizing: usage, on_demand_price: 0.3, subscription: {cu: 10, price: 5}, idle: by-usage}
`

// storedHoursAreRight compares the stored hours of the last day with the facts, whether or not they are stale.
func storedHoursAreRight(t *testing.T, f *Fixture) {
	t.Helper()
	testenv.Check(t, f.View(t.Context(), func(tx *ledger.Tx) error {
		for _, pool := range tx.History.Pools() {
			day := civil.Span{From: pool.Tenure(tx.Now).Zone.HourStart(tx.Now - civil.Day), To: tx.Now}
			stored := testenv.Must(ratecache.NewStoredReader(tx).Periods(pricing.Hourly)(pool, day))
			afresh := testenv.Must(pricing.FromFacts(tx.Plan(pool), tx.Facts(pool), day, tx.Now))
			if got, want := fmt.Sprintf("%+v", stored), fmt.Sprintf("%+v", afresh); got != want {
				t.Fatalf("at %s, pool %s has\n%s\nbut the facts give\n%s", tx.Now, pool.Name, got, want)
			}
		}
		return nil
	}))
}

func reportedRows(t *testing.T, db *sql.DB) []string {
	return slices.Concat(
		lines(t, db, "SELECT m::text FROM report.pool_by_minute('2026-10-01', '2026-12-01') m ORDER BY 1"),
		lines(t, db, "SELECT m::text FROM report.queue_by_minute('2026-10-01', '2026-12-01') m ORDER BY 1"),
		lines(t, db, "SELECT r::text FROM report.runs r ORDER BY 1"),
		lines(t, db, "SELECT c::text FROM report.pool_cost_by_hour c ORDER BY 1"),
		lines(t, db, "SELECT c::text FROM report.queue_cost_by_hour c ORDER BY 1"),
		lines(t, db, "SELECT c::text FROM report.coverage_by_hour c ORDER BY 1"))
}

// minuteOfFacts returns rows for most of the series.
func minuteOfFacts(r *rand.Rand, minute civil.Instant, series []string) []string {
	var rows []string
	for _, each := range series {
		if r.IntN(8) > 0 {
			at := minute.Add(pick(r, 0, r.Int64N(civil.Minute)))
			rows = append(rows, at.String()+","+fmt.Sprintf(each, pick(r, 0, 10, 10, 14, 30, 64)))
		}
	}
	return rows
}

func TestTheLeadersCheckpointsGiveWhatRatingAfreshGives(t *testing.T) {
	eachSeed(t, func(t *testing.T, flavor testenv.Flavor, r *rand.Rand) {
		w := newWorld(r)
		newCatalog := func() string { return w.catalog() + usagePool }
		f := New(t, flavor, "2026-10-30T12:00:00Z")
		testenv.Check(t, f.TryApply(newCatalog(), f.Now()))
		other := Open(t, f.Location, f.Clock, store.Options{})
		// The passes begin shortly before a run of pool p.
		start := testenv.Must(f.Ledger.Plan(t.Context(), "p")).Runs(worldSpan)[0].PlanStart - 15*civil.Minute
		series := []string{"q,a,%d,", "q,unlisted,%d,", "q,,,%d", "p,,%d,", "u,a,%d,", "u,b,%d,", "u,,%d,"}
		if r.IntN(3) > 0 {
			series = append(series, "p,,,%d")
		}
		checkpoints := &ratecache.Checkpoints{}
		factsUntil := start
		for now := start; now < start+3*civil.Hour; now += pick[civil.Instant](r, 1, 1, 2, 6) * civil.Minute {
			f.Clock.Set(now + 5)
			var rows []string
			for ; factsUntil < now; factsUntil += civil.Minute {
				rows = append(rows, minuteOfFacts(r, factsUntil, series)...)
			}
			other.MustImport(rows...)
			past := now.Add(-r.Int64N(90 * civil.Minute)).Floor(civil.Minute)
			// A stop or a boost that is refused changes nothing, which is as good a case as any.
			switch r.IntN(40) {
			case 0, 1, 2:
				other.MustImport(minuteOfFacts(r, past, series)...)
			case 3, 4:
				other.MustImport(minuteOfFacts(r, past, series)...)
				other.MustRate()
			case 5:
				other.MustRate()
			case 6:
				testenv.Check(t, other.TryApply(newCatalog(), f.Now()))
			case 7:
				_, _ = control.Stop(t.Context(), other.Ledger, "p", &past, "ops")
			case 8:
				boost := control.BoostRequest{Pool: "p", CU: 4, From: &past, Until: now + civil.Hour, Reason: "x", Author: "ops"}
				_, _ = control.Boost(t.Context(), other.Ledger, boost)
			case 9:
				checkpoints = &ratecache.Checkpoints{}
			}
			testenv.Check(t, ratecache.RateLive(t.Context(), f.Ledger, checkpoints))
			storedHoursAreRight(t, f)
		}
		f.MustVerify()
		if flavor == testenv.SQLite {
			return
		}
		fromCheckpoints := reportedRows(t, f.DB())
		testenv.Check(t, f.SQL("DELETE FROM stale_times")) // All time is then stale.
		f.MustRate()
		testenv.Equal(t, "the views", fromCheckpoints, reportedRows(t, f.DB()))
	})
}

func TestALiveMinuteWritesOneHourAndReadsNoOldFacts(t *testing.T) {
	f, writesOf := counting(t, "2026-03-02T10:00:00Z")
	f.MustApply(strings.NewReplacer("10-11", "01-20", "hold: 1h", "hold: 5m").Replace(boostable), "2026-03-02T00:00:00Z")
	f.MustImport("2026-03-02T01:00:00Z,grp,,,30")
	f.Clock.Set(At("2026-03-02T10:35:00Z"))
	f.MustImport("2026-03-02T10:01:00Z,etl,a,8,")
	checkpoints := &ratecache.Checkpoints{}
	pass := func() { testenv.Check(t, ratecache.RateLive(t.Context(), f.Ledger, checkpoints)) }
	pass()
	testenv.Equal(t, "writes of a second pass", writesOf(pass), 0)

	// Reading any of these would fail.
	testenv.Check(t, f.SQL("UPDATE blocks SET packed = substr(packed, 1, 12)"))
	testenv.Check(t, f.SQL("UPDATE heads SET packed = substr(packed, 1, 12)"))
	f.Clock.Set(f.Now() + civil.Minute)
	pass() // This one also deletes the hours' own rows.
	f.Clock.Set(f.Now() + civil.Minute)
	const poolCount, perCommit = 3, 2
	if writes := writesOf(pass); writes < poolCount || writes > 2*poolCount+perCommit {
		t.Errorf("the next minute took %d writes", writes)
	}
}

// withRunningHour has one pool, whose hour the leader has rated from a checkpoint up to 10:22.
func withRunningHour(t *testing.T) (f *Fixture, passAt func(minute string)) {
	f = New(t, testenv.PostgreSQL, "2026-03-02T10:00:00Z")
	f.MustApply(onePool, "2026-03-02T10:00:00Z")
	checkpoints := &ratecache.Checkpoints{}
	passAt = func(minute string) {
		f.Clock.Set(At("2026-03-02T" + minute + ":00Z"))
		testenv.Check(t, ratecache.RateLive(t.Context(), f.Ledger, checkpoints))
	}
	passAt("10:21")
	passAt("10:22")
	return f, passAt
}

// viewsHave checks the number of minutes in both kinds of view.
func viewsHave(t *testing.T, f *Fixture, minutes int) {
	t.Helper()
	got := lines(t, f.DB(), `SELECT count(*), (SELECT sum(minutes) FROM report.coverage_by_hour)
		FROM report.pool_by_minute('2026-03-02', '2026-03-03')`)
	testenv.Equal(t, "the minutes", got, []string{fmt.Sprintf("%d|%d", minutes, minutes)})
}

func TestADamagedListOfRunningHoursDoublesNone(t *testing.T) {
	f, _ := withRunningHour(t)
	testenv.Check(t, f.SQL("UPDATE running_hours SET pools = 'x'"))
	f.MustRate()
	viewsHave(t, f, 22)
}

func TestARaterWhoseClockIsBehindLeavesNoGapInTheMinutes(t *testing.T) {
	f, passAt := withRunningHour(t)
	Open(t, f.Location, NewClock(At("2026-03-02T10:15:00Z")), store.Options{}).MustRate()
	passAt("10:24")
	viewsHave(t, f, 24)
}

func TestARunningHourThatIsYetToComeGoesWithItsMinutes(t *testing.T) {
	f, passAt := withRunningHour(t)
	passAt("11:24")
	passAt("11:25")
	f.MustImport("2026-03-02T10:05:00Z,etl,a,8,") // So the earlier hour is rated again.
	passAt("10:31")
	passAt("10:32")
	viewsHave(t, f, 32)
}
