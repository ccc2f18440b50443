package ledger_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger"
	"poolmeter/internal/ledger/ingest"
	. "poolmeter/internal/ledger/ledgertest"
	"poolmeter/internal/testenv"
	"poolmeter/meter"
)

// cusByQueue has what a source says of each minute from firstAsked on.
type cusByQueue map[string][]catalog.CU

const noData, notANumber catalog.CU = -1, -2

// firstAsked lets a few minutes cross the end of an hour.
var firstAsked = At("2026-03-02T09:57:00Z")

func minutesAsked(first, end int) civil.Span {
	return civil.Span{From: firstAsked.Add(int64(first) * civil.Minute), To: firstAsked.Add(int64(end) * civil.Minute)}
}

// withMinutePrice has a pool in which a CU costs 1 for a minute.
func withMinutePrice(t *testing.T, flavor testenv.Flavor) *Fixture {
	f := New(t, flavor, "2026-03-02T13:00:00Z")
	f.MustApply(`{currency: USD, timezone: UTC, pools: [{name: one, sizing: usage, on_demand_price: 60, hold: 5m}]}`,
		"2026-03-02T09:00:00Z")
	feeds := []meter.Feed{{Source: liveSources[0].Name, Kind: meter.Used}}
	testenv.Check(t, f.Update(t.Context(), func(tx *ledger.Tx) error { return tx.Store.SetFeeds(feeds) }))
	return f
}

// askedSource is how a source marks a pool's gaps.
type askedSource struct {
	lookbackSeconds int64
	absentIsZero    bool
}

// record takes a nil move for a backfill.
func (use cusByQueue) record(t *testing.T, f *Fixture, span civil.Span, move *ingest.CursorMove) {
	askedSource{}.record(t, f, use, span, move)
}

func (s askedSource) record(t *testing.T, f *Fixture, use cusByQueue, span civil.Span, move *ingest.CursorMove) {
	source := &meter.Source{Name: liveSources[0].Name, AbsentIsZero: s.absentIsZero}
	fetched := ingest.Fetched{Source: source, Kind: meter.Used, Span: span, Move: move, Answer: use.answer(span)}
	fetched.Answer.LookbackSeconds = s.lookbackSeconds
	testenv.Must(ingest.Record(t.Context(), f.Ledger, fetched, []*meter.Source{source, liveSources[1]}))
}

func (use cusByQueue) answer(span civil.Span) meter.Answer {
	answer := meter.Answer{PointsPerMinute: 1}
	for queue, cus := range use {
		series := meter.RawSeries{Pool: "one", Queue: queue}
		for minute, cu := range cus {
			point := meter.RawPoint{At: firstAsked.Add(int64(minute) * civil.Minute), CU: cu.Milli()}
			if cu == notANumber {
				point.CU = meter.Unusable
			}
			if cu != noData && span.Contains(point.At) {
				series.Points = append(series.Points, point)
			}
		}
		answer.Series = append(answer.Series, series)
	}
	return answer
}

// moveCursorBack does what backdating a pool does.
func moveCursorBack(t *testing.T, f *Fixture) {
	testenv.Check(t, f.Update(t.Context(), func(tx *ledger.Tx) error { return ingest.FetchAgainFrom(tx, firstAsked) }))
}

func totalOf(f *Fixture) string { return f.Show("2026-03")[0].Total }

func TestABackfillWithGapsCountsEachMinuteOnce(t *testing.T) {
	const no, nan = noData, notANumber
	for name, c := range map[string]struct {
		first, second cusByQueue
		total         string
	}{
		"a queue is split across an outage": {
			cusByQueue{"x": {10, 9, no, no, no, 9, 0}},
			cusByQueue{"m": {8, 8, no, no, no, 8, 0}, "b": {2, 1, no, no, no, 1, 0}}, "58.00",
		},
		"queues are joined across an outage": {
			cusByQueue{"x": {0, 6, 5, no, no, no, 5, 0}, "m": {0, 4, 6, no, no, no, 6, 0}},
			cusByQueue{"m": {0, 10, 11, no, no, no, 11, 0}}, "65.00",
		},
		"the value that bridged an outage is corrected": {
			cusByQueue{"m": {20, 10, no, no, no, 10, 0}}, cusByQueue{"m": {10, 10, no, no, no, 10, 0}}, "60.00",
		},
		"a new name lacks some minutes": {
			cusByQueue{"x": {10, 10, 10, 10, 10, 0}}, cusByQueue{"m": {10, no, no, no, 10, 0}}, "50.00",
		},
		"a new name has an unusable value": {
			cusByQueue{"x": {10, 10, 10, 0}}, cusByQueue{"m": {10, nan, 10, 0}}, "30.00",
		},
		"the source has lost a minute": {
			cusByQueue{"m": {10, 2, 2, 2, 0}, "b": {6, 6, 6, 6, 0}},
			cusByQueue{"m": {10, 2, no, 2, 0}, "b": {6, 6, no, 6, 0}}, "40.00",
		},
		"a measured value has become unusable": {
			cusByQueue{"m": {10, 2, 2, 2, 0}, "b": {1, 1, 1, 1, 0}},
			cusByQueue{"m": {10, 2, nan, 2, 0}, "b": {1, 1, 1, 1, 0}}, "20.00",
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := withMinutePrice(t, testenv.SQLite)
			c.first.record(t, f, minutesAsked(0, 10), nil)
			for _, round := range []string{"the total", "the total after a repeat"} {
				c.second.record(t, f, minutesAsked(0, 10), nil)
				testenv.Equal(t, round, totalOf(f), c.total)
			}
		})
	}
}

func TestAskingAgainInPartsLeavesWhatIsHeld(t *testing.T) {
	const no, nan = noData, notANumber
	for name, c := range map[string]struct {
		first, second cusByQueue
		isBackfill    bool
		partEnds      []int
		total         string
	}{
		"a backfill ends among unusable values": {
			cusByQueue{"m": {30, nan, nan, nan, 30, 0}, "b": {1, 1, 1, 1, 1, 0}},
			cusByQueue{"m": {30, 30}, "b": {1, 1}}, true, []int{2}, "155.00",
		},
		"a backfill renames another queue, and is cut in an outage": {
			cusByQueue{"a": {20, 19, no, no, no, 20, 0}, "x": {1, 1, no, no, no, 1, 0}},
			cusByQueue{"a": {20, 19, no, no, no, 20, 0}, "m": {1, 1, no, no, no, 1, 0}}, true, []int{3, 20}, "125.00",
		},
		"both names have only unusable values": {
			cusByQueue{"x": {10, 10, nan, nan, nan, 10, 0}}, cusByQueue{"m": {10, 10, nan, nan, nan, 10, 0}},
			false, []int{20}, "60.00",
		},
		"the first answer began in an outage": {
			cusByQueue{"a": {no, no, no, no, no, 20, 0}}, cusByQueue{"a": {20, 2, no, no, no, 20, 0}},
			false, []int{20}, "102.00",
		},
		"a queue left where the first answer began": {
			cusByQueue{"b": {no, no, no, 1, 1, 0}}, cusByQueue{"a": {10, 10, 10}, "b": {1, 1, 1, 1, 1, 0}},
			false, []int{1, 20}, "35.00",
		},
		"a queue left in an outage before the first answer began": {
			cusByQueue{"b": {no, no, no, 1, 0}}, cusByQueue{"a": {10}, "b": {no, no, no, 1, 0}},
			false, []int{2, 20}, "31.00",
		},
		"a queue left a whole hold before the first answer began": {
			cusByQueue{"b": {no, no, no, no, no, 1, 0}}, cusByQueue{"a": {10}, "b": {no, no, no, no, no, 1, 0}},
			false, []int{20}, "11.00",
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := withMinutePrice(t, testenv.SQLite)
			source := askedSource{lookbackSeconds: 300}
			all := minutesAsked(0, 20)
			source.record(t, f, c.first, all, &ingest.CursorMove{From: civil.Never, To: all.To})
			if !c.isBackfill {
				moveCursorBack(t, f)
			}
			first := 0
			for _, end := range c.partEnds {
				part := minutesAsked(first, end)
				var move *ingest.CursorMove
				if !c.isBackfill {
					move = &ingest.CursorMove{From: part.From, To: part.To}
				}
				source.record(t, f, c.second, part, move)
				first = end
			}
			testenv.Equal(t, "the total", totalOf(f), c.total)
		})
	}
}

func TestAnotherSourcesEndDoesNotEndWhatIsAskedAgain(t *testing.T) {
	f := withMinutePrice(t, testenv.SQLite)
	use := cusByQueue{"m": {10, 10, notANumber, notANumber, 10, 0}, "b": {1, 1, 1, 1, 1, 0}}
	use.record(t, f, minutesAsked(0, 10), nil)
	second := ingest.Fetched{Source: liveSources[1], Kind: meter.Used, Span: minutesAsked(0, 10)}
	second.Answer = cusByQueue{"m": {10, 10}, "b": {1, 1, 1, 1, 1, 0}}.answer(second.Span)
	testenv.Must(ingest.Record(t.Context(), f.Ledger, second, liveSources))
	use.record(t, f, minutesAsked(0, 2), nil)
	testenv.Equal(t, "the total", totalOf(f), "55.00")
}

// withRandomGaps has queues that come and go, unusable values, and often an outage.
func withRandomGaps(random *rand.Rand, minuteCount int) cusByQueue {
	use := cusByQueue{}
	outageFrom := random.IntN(minuteCount)
	outageTo := outageFrom + random.IntN(7)
	for _, queue := range []string{"a", "b"} {
		isThere := true
		for minute := range minuteCount {
			if random.IntN(5) == 0 {
				isThere = !isThere
			}
			cu := catalog.CU(1 + random.IntN(9))
			switch {
			case !isThere || outageFrom <= minute && minute < outageTo:
				cu = noData
			case minute > 0 && random.IntN(6) == 0:
				cu = notANumber
			}
			use[queue] = append(use[queue], cu)
		}
	}
	return use
}

func TestTheSameAnswerAgainLeavesTheTotal(t *testing.T) {
	const minuteCount, endMinute = 16, 30
	sources := []askedSource{{}, {lookbackSeconds: 300}, {lookbackSeconds: 300, absentIsZero: true}}
	for seed := range 60 {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(20, uint64(seed)))
			source := sources[seed%len(sources)]
			use := withRandomGaps(random, minuteCount)
			early, all := minutesAsked(0, 1+random.IntN(minuteCount)), minutesAsked(0, endMinute)

			once := withMinutePrice(t, testenv.SQLite)
			source.record(t, once, use, all, &ingest.CursorMove{From: civil.Never, To: all.To})

			f := withMinutePrice(t, testenv.SQLite)
			source.record(t, f, use, early, &ingest.CursorMove{From: civil.Never, To: early.To})
			moveCursorBack(t, f)
			source.record(t, f, use, all, &ingest.CursorMove{From: all.From, To: all.To})
			testenv.Equal(t, fmt.Sprint("fetched again, past ", early, use), totalOf(f), totalOf(once))

			first := random.IntN(minuteCount)
			backfilled := minutesAsked(first, first+1+random.IntN(minuteCount))
			source.record(t, f, use, backfilled, nil)
			testenv.Equal(t, fmt.Sprint("backfilled in ", backfilled, use), totalOf(f), totalOf(once))
		})
	}
}

// underRandomNames gives each job's use to one of a few queues.
func underRandomNames(random *rand.Rand, jobs [][]catalog.CU) cusByQueue {
	use := cusByQueue{}
	for _, job := range jobs {
		queue := fmt.Sprint("q", random.IntN(4))
		if use[queue] == nil {
			use[queue] = make([]catalog.CU, len(job))
		}
		for minute, cu := range job {
			use[queue][minute] += cu
		}
	}
	return use
}

func TestAskingAgainUnderOtherNamesLeavesTheTotal(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, flavor testenv.Flavor) {
		const minuteCount = 16
		all := minutesAsked(0, minuteCount+1)
		random := rand.New(rand.NewPCG(20, uint64(len(flavor))))
		f := withMinutePrice(t, flavor)
		// The last minute is idle, so that nothing is held after it.
		jobs := make([][]catalog.CU, 3)
		var sum catalog.CU
		for i := range jobs {
			jobs[i] = make([]catalog.CU, minuteCount+1)
			for minute := range minuteCount {
				jobs[i][minute] = catalog.CU(1 + random.IntN(3))
				sum += jobs[i][minute]
			}
		}
		underRandomNames(random, jobs).record(t, f, all, &ingest.CursorMove{From: civil.Never, To: all.To})
		for round := range 100 {
			use := underRandomNames(random, jobs)
			lostFrom := random.IntN(minuteCount)
			for minute := lostFrom; minute < min(minuteCount, lostFrom+random.IntN(4)); minute++ {
				for _, cus := range use {
					cus[minute] = noData
				}
			}
			if isForBackdatedPool := random.IntN(4) == 0; isForBackdatedPool {
				moveCursorBack(t, f)
				use.record(t, f, all, &ingest.CursorMove{From: all.From, To: all.To})
			} else {
				first := random.IntN(minuteCount)
				use.record(t, f, minutesAsked(first, first+1+random.IntN(minuteCount-first)), nil)
			}
			if got, want := totalOf(f), fmt.Sprintf("%d.00", sum); got != want {
				t.Fatalf("round %d: got %s, want %s: %v", round, got, want, storedPoints(t, f, "one"))
			}
		}
		f.MustVerify()
	})
}
