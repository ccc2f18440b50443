package ledger_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger"
	"poolmeter/internal/ledger/ingest"
	. "poolmeter/internal/ledger/ledgertest"
	"poolmeter/internal/ledger/ratecache"
	"poolmeter/internal/store"
	"poolmeter/internal/testenv"
	"poolmeter/meter"
)

// These tests are about the last minutes of facts, which the process that stores them keeps in memory.

var liveSources = []*meter.Source{{Name: catalog.NameOf("first")}, {Name: catalog.NameOf("second")}}

const twoLivePools = `{currency: USD, timezone: UTC, pools: [
  {name: one, sizing: usage, on_demand_price: 0.3, hold: 5m},
  {name: two, sizing: queues, max_cu: 64, on_demand_price: 0.3, hold: 12m, queues: [{name: b, max_cu: 16}]}]}`

func withLivePools(t *testing.T, flavor testenv.Flavor) *Fixture {
	f := New(t, flavor, "2026-03-02T09:35:00Z")
	f.MustApply(twoLivePools, "2026-03-02T09:00:00Z")
	return f
}

// randomAnswer leaves out some series and some minutes, and seldom changes its mind about a value.
func randomAnswer(r *rand.Rand, span civil.Span) ingest.Fetched {
	source := pick(r, liveSources[0], liveSources[0], liveSources[1])
	fetched := ingest.Fetched{Source: source, Kind: meter.Used, Span: span}
	fetched.Answer.LookbackSeconds = 5 * civil.Minute
	for _, pool := range []string{"one", "two"} {
		for _, queue := range []string{pick(r, "a", "a", "A"), "b", ""}[:r.IntN(4)] {
			series := meter.RawSeries{Pool: pool, Queue: queue}
			for at := span.From; at < span.To; at += civil.Minute {
				if r.IntN(8) > 0 {
					series.Points = append(series.Points, meter.RawPoint{At: at, CU: pick[catalog.MilliCU](r, 5, 5, 5, 9)})
				}
			}
			fetched.Answer.Series = append(fetched.Answer.Series, series)
		}
	}
	return fetched
}

// randomReadings are taken at any second, so one from before a chunk is often valid in it.
func randomReadings(r *rand.Rand, minute civil.Span) ingest.Fetched {
	reading := meter.RawPoint{At: minute.From.Add(pick(r, 0, r.Int64N(60))), CU: pick[catalog.MilliCU](r, 16_000, 32_000)}
	fetched := ingest.Fetched{Source: pick(r, liveSources...), Kind: meter.Actual, Span: minute}
	fetched.Answer.Series = []meter.RawSeries{{Pool: "two", Points: []meter.RawPoint{reading}}}
	return fetched
}

// storedPoints lists what the database has of a pool, without the origins.
func storedPoints(t *testing.T, f *Fixture, pool catalog.Key) (points []string) {
	read := func(tx *store.Tx) (store.Facts, error) {
		return tx.Facts(pool, civil.Span{From: f.Now() - civil.Day, To: f.Now() + 1})
	}
	for _, block := range testenv.Must(ledger.ReadStore(t.Context(), f.Ledger, read)).Blocks {
		for _, series := range block.Series {
			for _, point := range series.Points {
				points = append(points, fmt.Sprint(series.Queue, " ", point.At, " ", int64(point.CU)))
			}
		}
	}
	return points
}

func TestALeaderThatRemembersStoresWhatOneThatForgetsDoes(t *testing.T) {
	eachSeed(t, func(t *testing.T, flavor testenv.Flavor, r *rand.Rand) {
		ctx := t.Context()
		other := withLivePools(t, flavor)
		statementsUntilFailure := 0
		leader := Open(t, other.Location, other.Clock, store.Options{Fault: func() error {
			statementsUntilFailure--
			if statementsUntilFailure == 0 {
				return errors.New("the connection broke")
			}
			return nil
		}})
		forgetful := withLivePools(t, testenv.SQLite)
		checkpoints := &ratecache.Checkpoints{}
		for range 100 {
			now := other.Now() + civil.Minute
			other.Clock.Set(now)
			forgetful.Clock.Set(now)
			fetched := randomAnswer(r, civil.Span{From: now - pick[civil.Instant](r, 2, 2, 2, 1, 9)*civil.Minute, To: now})
			if r.IntN(6) == 0 {
				statementsUntilFailure = 1 + r.IntN(8)
				_, _ = ingest.Record(ctx, leader.Ledger, fetched, liveSources) // It may fail, or not.
				statementsUntilFailure = 0
			}
			readings := randomReadings(r, civil.Span{From: now - civil.Minute, To: now})
			for _, answer := range []ingest.Fetched{fetched, readings}[:pick(r, 1, 1, 2)] {
				testenv.Must(ingest.Record(ctx, leader.Ledger, answer, liveSources))
				restarted := testenv.Must(store.Open(ctx, forgetful.Location, store.Options{}))
				testenv.Must(ingest.Record(ctx, ledger.New(restarted, forgetful.Now), answer, liveSources))
				testenv.Check(t, restarted.Close())
			}

			if r.IntN(10) == 0 {
				row := fmt.Sprintf("%s,%s,b,7,", now.Add(-r.Int64N(15*civil.Minute)), pick(r, "one", "two"))
				pick(r, leader, other).MustImport(row)
				forgetful.MustImport(row)
			}
			testenv.Check(t, ratecache.RateLive(ctx, leader.Ledger, checkpoints))
			storedHoursAreRight(t, other)
			testenv.Check(t, ingest.PackFinishedHours(ctx, leader.Ledger))
			testenv.Check(t, ingest.PackFinishedHours(ctx, forgetful.Ledger))
		}
		for _, pool := range []catalog.Key{"one", "two"} {
			testenv.Equal(t, "the facts", storedPoints(t, other, pool), storedPoints(t, forgetful, pool))
		}
		other.MustVerify()
	})
}

// recordLastMinute moves the clock on, and stores one sample of the pool one.
func recordLastMinute(t *testing.T, f *Fixture) {
	f.Clock.Set(f.Now() + civil.Minute)
	minute := civil.Span{From: f.Now() - civil.Minute, To: f.Now()}
	fetched := ingest.Fetched{Source: liveSources[0], Kind: meter.Used, Span: minute}
	points := []meter.RawPoint{{At: minute.From, CU: 5}}
	fetched.Answer.Series = []meter.RawSeries{{Pool: "one", Queue: "a", Points: points}}
	testenv.Must(ingest.Record(t.Context(), f.Ledger, fetched, liveSources))
}

func TestAnOutageAsLongAsTheHoldIsBridgedWhereverItStarts(t *testing.T) {
	for _, hold := range []civil.Instant{5 * civil.Minute, 10 * civil.Minute} {
		for left := At("2026-03-02T09:39:00Z"); left <= At("2026-03-02T09:41:00Z"); left += civil.Minute {
			f := New(t, testenv.SQLite, "2026-03-02T09:35:00Z")
			const onePool = "{currency: USD, timezone: UTC, pools: [{name: one, sizing: usage, on_demand_price: 1, hold: %ds}]}"
			f.MustApply(fmt.Sprintf(onePool, int64(hold)), "2026-03-02T09:00:00Z")
			// The series is there for only a part of the minute in which it leaves.
			points := []meter.RawPoint{{At: left - civil.Minute, CU: 8}, {At: left, CU: 2}, {At: left + hold, CU: 8}}
			for _, point := range points {
				minute := civil.Span{From: point.At, To: point.At + civil.Minute}
				f.Clock.Set(minute.To)
				fetched := ingest.Fetched{Source: liveSources[0], Kind: meter.Used, Span: minute}
				fetched.Answer.PointsPerMinute = 1
				fetched.Answer.Series = []meter.RawSeries{{Pool: "one", Queue: "a", Points: []meter.RawPoint{point}}}
				testenv.Must(ingest.Record(t.Context(), f.Ledger, fetched, liveSources))
			}
			testenv.Equal(t, "the third value", storedPoints(t, f, "one")[2], fmt.Sprintf("a %s 8", left+civil.Minute))
		}
	}
}

func TestALabelThatIsLostAfterAGapIsNoticed(t *testing.T) {
	f := New(t, testenv.SQLite, "2026-03-02T09:28:00Z")
	f.MustApply(twoLivePools, "2026-03-02T09:00:00Z")
	recordLastMinute(t, f)
	for at := At("2026-03-02T09:38:00Z"); at < At("2026-03-02T09:41:00Z"); at += civil.Minute {
		minute := civil.Span{From: at, To: at + civil.Minute}
		f.Clock.Set(minute.To)
		fetched := ingest.Fetched{Source: liveSources[0], Kind: meter.Used, Span: minute}
		fetched.Answer.Series = []meter.RawSeries{{Pool: "one", Points: []meter.RawPoint{{At: at, CU: 5}}}}
		testenv.Must(ingest.Record(t.Context(), f.Ledger, fetched, liveSources))
	}
	faults := testenv.Must(ledger.ReadStore(t.Context(), f.Ledger, (*store.Tx).SourceFaults))
	if len(faults) != 1 || faults[0].Kind != meter.QueueLabelLost {
		t.Errorf("the faults are %v", faults)
	}
}

func TestALiveMinuteDoesNotReadTheOneBefore(t *testing.T) {
	f := withLivePools(t, testenv.SQLite)
	recordLastMinute(t, f)
	testenv.Check(t, f.SQL("UPDATE heads SET packed = substr(packed, 1, 12)"))
	recordLastMinute(t, f)
	want := []string{"a 2026-03-02T09:35:00Z 5", "a 2026-03-02T09:36:00Z 5"}
	testenv.Equal(t, "the facts", storedPoints(t, f, "one"), want)
}

func TestAServerThatLostItsLastCommitIsReadAgain(t *testing.T) {
	leader := withLivePools(t, testenv.SQLite)
	recordLastMinute(t, leader)
	testenv.Check(t, leader.SQL(`CREATE TABLE old_heads AS SELECT * FROM heads;
		CREATE TABLE old_logs AS SELECT * FROM change_logs`))
	recordLastMinute(t, leader)
	testenv.Check(t, leader.SQL(`DELETE FROM heads; INSERT INTO heads SELECT * FROM old_heads;
		DELETE FROM change_logs; INSERT INTO change_logs SELECT * FROM old_logs`))

	Open(t, leader.Location, leader.Clock, store.Options{}).MustImport("2026-03-02T09:36:00Z,one,b,0.007,")
	recordLastMinute(t, leader)
	want := []string{"a 2026-03-02T09:35:00Z 5", "a 2026-03-02T09:37:00Z 5", "b 2026-03-02T09:36:00Z 7"}
	testenv.Equal(t, "the facts", storedPoints(t, leader, "one"), want)
}

func TestAWriteThatReadLessLeavesNoHoleInWhatIsKept(t *testing.T) {
	ctx := t.Context()
	f := New(t, testenv.SQLite, "2026-03-02T09:25:00Z")
	f.MustApply(twoLivePools, "2026-03-02T09:00:00Z")
	for range 10 {
		recordLastMinute(t, f)
	}
	kept := civil.Span{From: At("2026-03-02T09:10:00Z"), To: At("2026-03-02T10:00:00Z")}
	testenv.Check(t, f.Update(ctx, func(tx *ledger.Tx) error {
		testenv.Check(t, tx.Store.FactBatch(nil).KeepRecent(nil, "one", kept, kept.From))
		lastChunk := civil.Span{From: At("2026-03-02T09:30:00Z"), To: tx.Now}
		read := testenv.Must(tx.Store.Facts("one", lastChunk))
		return tx.Store.PutMinutes(read, read.Blocks[0], lastChunk)
	}))
	recall := func(tx *store.Tx) (store.Facts, error) { return tx.FactBatch(nil).FactsIn(nil, "one", kept) }
	testenv.Equal(t, "values", testenv.Must(ledger.ReadStore(ctx, f.Ledger, recall)).Blocks[0].PointCount(), 10)
}
