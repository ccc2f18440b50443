package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"poolmeter/catalog/civil"
	. "poolmeter/internal/ledger/ledgertest"
	"poolmeter/internal/testenv"
)

// anyFleet is a fleet or a heliosFleet.
type anyFleet interface {
	catalog(price int) string
	samples(span civil.Span) float64
	writeInOrder(w io.Writer, span civil.Span)
}

// eachFleet runs a benchmark on both kinds of fleet, with the same number of queues.
func eachFleet(b *testing.B, queues int, run func(b *testing.B, f anyFleet)) {
	b.Run("generated", func(b *testing.B) { run(b, fleet{pools: queues / 10, queuesPerPool: 10}) })
	b.Run("helios", func(b *testing.B) { run(b, newHeliosFleet(b, queues/heliosQueuesPerPool)) })
}

func usageFile(b *testing.B, f anyFleet, span civil.Span) string {
	file := testenv.Must(os.Create(filepath.Join(b.TempDir(), "usage.csv")))
	f.writeInOrder(file, span)
	testenv.Check(b, errors.Join(file.Sync(), file.Close()))
	return file.Name()
}

func applyCatalog(b *testing.B, location, now string, at civil.Instant, text string) {
	file := testenv.WriteFile(b, "catalog.yaml", text)
	inProcess(b, now, "apply", "--db", location, "--at", at.String(), "--allow-remove", "-f", file)
}

func (base baseline) copyFile(path string) {
	file := testenv.Must(os.Open(path))
	defer file.Close()
	base.copy(file)
}

// importAndInvoice returns the month's use, as its invoice has it.
func importAndInvoice(b *testing.B, location, path, month string) (milliCU int64) {
	inProcess(b, april, "import", "--db", location, path)
	return usedMilliCU(inProcess(b, april, "invoice", "show", "--month", month, "-o", "json", "--db", location))
}

func BenchmarkImportAMonthOfAHundredQueues(b *testing.B) {
	eachFleet(b, 100, func(b *testing.B, f anyFleet) {
		base := newBaseline(b)
		path := usageFile(b, f, march)
		var want int64
		theirs := fastestOf(func() time.Duration {
			base.discard()
			base.settle()
			return timed(func() {
				base.copyFile(path)
				want = base.aggregate(march)
			})
		})
		theirBytes := sizeBytes(b, base.conn.Config().ConnString())
		base.discard()
		base.eachLedger(func(b *testing.B, location string) {
			ours := fastestOf(func() time.Duration {
				location = base.another(b, location)
				applyCatalog(b, location, march.From.String(), march.From, f.catalog(57))
				base.settle()
				return timed(func() { testenv.Equal(b, "the total", importAndInvoice(b, location, path, "2026-03"), want) })
			})
			b.ReportMetric(ours.Seconds(), "s")
			b.ReportMetric(ratio(theirs, ours), "x-as-fast")
			b.ReportMetric(float64(sizeBytes(b, location))/f.samples(march), "B/sample")
			b.ReportMetric(float64(theirBytes)/f.samples(march), "baseline-B/sample")
		})
	})
}

// BenchmarkAMonthOfSixYearsAgo compares last month with the same one six years before, whose pools ended with it.
// Nothing has been rated since, so the import meets all the empty years.
func BenchmarkAMonthOfSixYearsAgo(b *testing.B) {
	longAgo := civil.Span{From: At("2020-03-01T00:00:00Z"), To: At("2020-04-01T00:00:00Z")}
	const withoutPools = "{currency: USD, timezone: UTC, pools: []}"
	eachFleet(b, 100, func(b *testing.B, f anyFleet) {
		base := newBaseline(b)
		recentFile := usageFile(b, f, march)
		recentRows := string(testenv.Must(os.ReadFile(recentFile)))
		oldFile := testenv.WriteFile(b, "old.csv", strings.ReplaceAll(recentRows, "2026-03-", "2020-03-"))
		base.eachLedger(func(b *testing.B, location string) {
			used := map[civil.Span]int64{}
			bill := func(span civil.Span, path string) time.Duration {
				location = base.another(b, location)
				applyCatalog(b, location, span.From.String(), span.From, f.catalog(57))
				applyCatalog(b, location, span.To.String(), span.To, withoutPools)
				base.settle()
				return timed(func() {
					used[span] = importAndInvoice(b, location, path, span.From.Time().Format("2006-01"))
				})
			}
			// They take turns, so that noise hits them alike.
			recent, old := bill(march, recentFile), bill(longAgo, oldFile)
			for range 6 {
				recent = min(recent, bill(march, recentFile))
				old = min(old, bill(longAgo, oldFile))
			}
			testenv.Equal(b, "the total", used[longAgo], used[march])
			b.ReportMetric(old.Seconds(), "s")
			b.ReportMetric(ratio(old, recent), "x-last-month")
		})
	})
}

// BenchmarkARowAWeekSince1990 compares that with as many rows an hour apart. Both lie before the pool's life.
func BenchmarkARowAWeekSince1990(b *testing.B) {
	const rowCount = 1880
	base := newBaseline(b)
	base.eachLedger(func(b *testing.B, location string) {
		measure := func(stepSeconds int64) (took time.Duration, bytes int64) {
			var text strings.Builder
			text.WriteString("time,pool,queue,used_cu\n")
			for i := range int64(rowCount) {
				fmt.Fprintf(&text, "%s,pool-00000,queue-00,1\n", civil.Earliest.Add(i*stepSeconds))
			}
			path := testenv.WriteFile(b, "usage.csv", text.String())
			took = fastestOf(func() time.Duration {
				location = base.another(b, location)
				applyCatalog(b, location, april, march.To, fleet{pools: 1, queuesPerPool: 1}.catalog(57))
				bytes = -sizeBytes(b, location)
				return timed(func() { inProcess(b, april, "import", "--db", location, path) })
			})
			return took, bytes + sizeBytes(b, location)
		}
		hourly, _ := measure(civil.Hour)
		daily, _ := measure(civil.Day)
		weekly, bytes := measure(7 * civil.Day)
		b.ReportMetric(weekly.Seconds(), "s")
		b.ReportMetric(ratio(weekly, daily), "x-daily")
		b.ReportMetric(ratio(weekly, hourly), "x-hourly")
		b.ReportMetric(float64(bytes)/1e6, "MB")
	})
}

func BenchmarkAMonthOfAThousandQueues(b *testing.B) {
	eachFleet(b, 1000, func(b *testing.B, f anyFleet) {
		base := newBaseline(b)
		path := usageFile(b, f, march)
		base.copyFile(path)
		base.settle()
		base.eachLedger(func(b *testing.B, location string) {
			applyCatalog(b, location, march.From.String(), march.From, f.catalog(57))
			load := command(april, "import", "--db", location, path)
			if generated, ok := f.(fleet); ok {
				load = command(april, "import", "--db", location, "-")
				load.Stdin = generated.piped(march, civil.Minute, true)
			}
			b.ReportMetric(peakMiB(b, load), "import-MiB")
			b.ReportMetric(float64(sizeBytes(b, location))/f.samples(march), "B/sample")
			base.settle()
			var got, want int64
			best := testenv.Fastest(7,
				func() { got = usedMilliCU(showMarch(b, april, location)) },
				func() { want = base.aggregate(march) })
			testenv.Equal(b, "the total", got, want)
			b.ReportMetric(float64(best[0].Milliseconds()), "show-ms")
			b.ReportMetric(ratio(best[1], best[0]), "x-as-fast")
		})
	})
}
