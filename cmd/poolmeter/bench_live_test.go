package main

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"poolmeter/catalog/civil"
	"poolmeter/internal/daemon"
	"poolmeter/internal/ledger/control"
	. "poolmeter/internal/ledger/ledgertest"
	"poolmeter/internal/store"
	"poolmeter/internal/testenv"
)

// fleetPrometheus answers for a fleet.
// It keeps the last answer, so that prepare can take its making out of a measurement.
func fleetPrometheus(b *testing.B, f fleet) (config string, prepare func(start, end civil.Instant) []byte) {
	var mu sync.Mutex
	var last civil.Span
	var text []byte
	prepare = func(start, end civil.Instant) []byte {
		mu.Lock()
		defer mu.Unlock()
		if asked := (civil.Span{From: start, To: end}); asked != last {
			last, text = asked, f.answer(start, end)
		}
		return text
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		start, err := strconv.ParseInt(r.FormValue("start"), 10, 64)
		if err != nil {
			http.NotFound(w, r)
			return
		}
		end := testenv.Must(strconv.ParseInt(r.FormValue("end"), 10, 64))
		_, _ = w.Write(prepare(civil.Instant(start), civil.Instant(end)))
	}))
	b.Cleanup(server.Close)
	const settings = "{sources: [{name: main, prometheus: {url: %q, used: cores}}], month_end: {formats: []}}"
	return testenv.WriteFile(b, "config.yaml", fmt.Sprintf(settings, server.URL)), prepare
}

var liveStart = march.From + 10*civil.Hour

func liveMinute(n int) civil.Instant { return liveStart.Add(int64(n) * civil.Minute) }

var (
	maxCUs         = regexp.MustCompile(`, max_cu: 32[^\n]*}`)
	sizingByQueues = "  sizing: queues\n  max_cu: 512\n"
)

// catalogSizedBy gives all pools one sizing. Those with plans are in a run from ten minutes after liveStart.
func (f fleet) catalogSizedBy(sizing string) string {
	text := f.catalog(57)
	settings := "  sizing: " + sizing + "\n"
	switch sizing {
	case "queues":
		return text
	case "plans":
		settings += "  plans: [{name: day, elastic_cu: 256}]\n"
		settings += "  schedules: [{name: daily, plan: day, from: 2026-03-01, period: '10:10-20:00'}]\n"
	}
	return strings.ReplaceAll(maxCUs.ReplaceAllString(text, "}"), sizingByQueues, settings)
}

// liveFleet is a ledger with a leader, whose passes are run by hand.
type liveFleet struct {
	leaderProcess
	prepare func(start, end civil.Instant) []byte
	// applyMiB is the peak of applying the catalog.
	applyMiB float64
}

func newLiveFleet(b *testing.B, f fleet, location, sizing string) liveFleet {
	config, prepare := fleetPrometheus(b, f)
	file := testenv.WriteFile(b, "catalog.yaml", f.catalogSizedBy(sizing))
	applyMiB := peakMiB(b, command(liveStart.String(), "apply", "--db", location, "--at", liveStart.String(), "-f", file))
	return liveFleet{leaderProcess: startLeader(b, location, config), prepare: prepare, applyMiB: applyMiB}
}

// measure times the pass of a minute that follows another.
func (l liveFleet) measure(n int) time.Duration {
	l.prepare(liveMinute(n-2)+7, liveMinute(n)-8) // The range that the pass will ask for.
	runtime.GC()
	return timed(func() { l.pass(liveMinute(n)) })
}

// catchUp ends with the pass of a minute.
func (l liveFleet) catchUp(n int) {
	l.pass(liveMinute(n - 1))
	l.pass(liveMinute(n))
}

// meansInTurns returns the mean times of two kinds of work, for the five minutes after one. They take turns, so that
// the machine's drift hits them alike.
func meansInTurns(after int, one, other func(minute int) time.Duration) (ofOne, ofOther time.Duration) {
	for n := after + 1; n <= after+5; n++ {
		ofOne += one(n) / 5
		ofOther += other(n) / 5
	}
	return ofOne, ofOther
}

// copyMinutes times a COPY of a fleet's minutes.
func (base baseline) copyMinutes(f fleet, from, to int) time.Duration {
	var csv bytes.Buffer
	f.writeCSV(&csv, civil.Span{From: liveMinute(from), To: liveMinute(to)}, false)
	runtime.GC()
	return timed(func() { base.copy(&csv) })
}

// BenchmarkLiveMinutesOfAHundredThousandQueues times the last five minutes of an hour, and the passes that end it.
func BenchmarkLiveMinutesOfAHundredThousandQueues(b *testing.B) {
	f := fleet{10_000, 10}
	base := newBaseline(b)
	// The rows have a server of their own, or each side would push the other's pages out of its buffers.
	rows := newBaseline(b)
	testenv.Must(rows.conn.Exec(b.Context(), "ALTER TABLE samples SET (autovacuum_enabled = false)"))
	for _, sizing := range []string{"queues", "plans", "usage"} {
		b.Run(sizing, func(b *testing.B) {
			base.b = b
			base.eachLedger(func(b *testing.B, location string) {
				rows.discard()
				rows.copyMinutes(f, 0, 55)
				rows.settle()
				base.settle()
				l := newLiveFleet(b, f, location, sizing)
				l.catchUp(54)
				late, copying := meansInTurns(54, l.measure, func(n int) time.Duration { return rows.copyMinutes(f, n, n+1) })
				ending := l.measure(60)
				total := usedMilliCU(showMarch(b, liveMinute(60).String(), location))
				// The hour's samples are packed a few minutes later. What those passes take beyond a plain one is added.
				for n := 61; n < 64; n++ {
					ending += max(0, l.measure(n)-late)
				}
				testenv.Equal(b, "the total", total, rows.aggregate(march))
				b.ReportMetric(copying.Seconds(), "copy-s")
				b.ReportMetric(ratio(late, copying), "minute-x-copy")
				b.ReportMetric(ratio(ending, copying), "hour-x-copy")
			})
		})
	}
}

// BenchmarkAMillionQueues times five of a ledger's first ten minutes, and the same for a tenth of it, which has
// a server of its own.
func BenchmarkAMillionQueues(b *testing.B) {
	base := newBaseline(b)
	base.eachLedger(func(b *testing.B, location string) {
		l := newLiveFleet(b, fleet{100_000, 10}, location, "queues")
		l.catchUp(4)
		small := newLiveFleet(b, fleet{10_000, 10}, newBaseline(b).another(b, location), "queues")
		small.catchUp(4)
		whole, tenth := meansInTurns(4, l.measure, small.measure)
		b.ReportMetric(tenth.Seconds(), "tenth-s")
		b.ReportMetric(whole.Seconds(), "minute-s")
		b.ReportMetric(ratio(whole, tenth), "minute-x-tenth")
		b.ReportMetric(l.measure(10).Seconds(), "review-s")
		b.ReportMetric(l.peakMiB(), "MiB")
		b.ReportMetric(timed(func() { l.do("scrape") }).Seconds(), "scrape-s")
		b.ReportMetric(l.peakMiB(), "scraped-MiB")
		b.ReportMetric(l.applyMiB, "apply-MiB")
	})
}

// BenchmarkMemoryOverHoursOfLiveMinutes runs every pass of 100,000 queues for over two hours, with some scrapes.
func BenchmarkMemoryOverHoursOfLiveMinutes(b *testing.B) {
	const minutes, minutesPerScrape = 125, 12
	newBaseline(b).eachLedger(func(b *testing.B, location string) {
		l := newLiveFleet(b, fleet{10_000, 10}, location, "queues")
		var total time.Duration
		for n := 1; n <= minutes; n++ {
			total += l.measure(n)
			if n%minutesPerScrape == 0 {
				l.do("scrape")
			}
			if n == minutes/2 {
				b.ReportMetric(l.peakMiB(), "halfway-MiB")
			}
		}
		b.ReportMetric(l.peakMiB(), "MiB")
		b.ReportMetric(total.Seconds()/minutes, "mean-minute-s")
	})
}

// BenchmarkTheDaemonsMemory has a real daemon catch up on an hour of 100,000 queues, rate it, and be scraped.
func BenchmarkTheDaemonsMemory(b *testing.B) {
	f := fleet{10_000, 10}
	config, _ := fleetPrometheus(b, f)
	newBaseline(b).eachLedger(func(b *testing.B, location string) {
		now := march.From + 65*civil.Minute + 45
		f.apply(b, location, march.From.String(), march.From)
		printed := inProcess(b, now.String(), "token", "create", "scraper", "--role", "read", "--db", location)
		token := strings.TrimSpace(printed)
		address := testenv.FreeAddress()
		cmd := command(now.String(), "serve", "--db", location, "--config", config, "--listen", address)
		d := server{testenv.Start(b, cmd), "http://" + address}
		d.Await(b, "msg=sampled")
		l := Open(b, location, NewClock(now), store.Options{})
		for last := civil.Never; last == civil.Never; time.Sleep(time.Second) {
			last = testenv.Must(control.CurrentLease(b.Context(), l.Ledger)).LastPass
		}
		time.Sleep(20 * time.Second) // for the pass that follows the samples
		b.ReportMetric(residentPeakMiB(d.Process), "MiB")
		var page reply
		b.ReportMetric(timed(func() { page = d.get("/metrics", token) }).Seconds(), "scrape-s")
		testenv.Equal(b, "queues in the scrape", strings.Count(page.body, "\npoolmeter_queue_used_cu{"), f.queues())
		b.ReportMetric(residentPeakMiB(d.Process), "scraped-MiB")
		d.End(syscall.SIGTERM)
	})
}

// BenchmarkMemoryOverThirtyDays runs the daemon's jobs every 10 minutes for 100 queues.
// It compares the live heap of day 30 with day 2's.
func BenchmarkMemoryOverThirtyDays(b *testing.B) {
	f := fleet{10, 10}
	config, _ := fleetPrometheus(b, f)
	l := New(b, testenv.SQLite, march.From.String())
	l.MustApply(f.catalog(57), march.From.String())
	jobs := leaderJobs(b.Context(), l.Ledger, config)
	// That job reads all of so small a ledger each time.
	withoutChecksums := slices.DeleteFunc(slices.Clone(jobs), func(job daemon.Job) bool { return job.Name == "checksums" })
	for now := march.From; now <= march.From+30*civil.Day; now += 10 * civil.Minute {
		l.Clock.Set(now)
		if now%civil.Day == 0 {
			runPass(b.Context(), jobs)
		} else {
			runPass(b.Context(), withoutChecksums)
		}
		if day := (now - march.From) / civil.Day; now%civil.Day == 0 && (day == 2 || day == 30) {
			var stats runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&stats)
			b.ReportMetric(float64(stats.HeapAlloc)/(1<<20), fmt.Sprintf("day-%d-MiB", day))
		}
	}
	b.ReportMetric(float64(sizeBytes(b, l.Location))/f.samples(civil.Span{To: 30 * civil.Day}), "B/sample")
}
