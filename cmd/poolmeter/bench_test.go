package main

import (
	"compress/gzip"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"poolmeter/catalog/civil"
	. "poolmeter/internal/ledger/ledgertest"
	"poolmeter/internal/ledger/ratecache"
	"poolmeter/internal/store"
	"poolmeter/internal/testenv"
)

// inProcess runs a command without the cost of starting one.
func inProcess(b *testing.B, now string, args ...string) string {
	collectWithin(commandBudget)
	var out strings.Builder
	a := &app{stdout: &out, stderr: io.Discard, clock: NewClock(At(now)).Now}
	root := a.root()
	root.SetArgs(args)
	testenv.Check(b, errors.Join(root.ExecuteContext(b.Context()), a.close()))
	return out.String()
}

func BenchmarkBillAgainstReadingTheFile(b *testing.B) {
	const catalogFile = "../../../shared/cases/core/real-helios/2-catalog.yaml"
	if _, err := os.Stat(heliosTrace); err != nil {
		b.Skip("the Helios trace is not beside the checkout")
	}
	bill := func() {
		out := inProcess(b, "2026-01-01T00:00:00Z", "bill", "-f", catalogFile, "--month", "2020-05", heliosTrace)
		if !strings.Contains(out, "19,695.55") {
			b.Fatal(out)
		}
	}
	read := func() {
		file := testenv.Must(os.Open(heliosTrace))
		defer file.Close()
		rows := csv.NewReader(testenv.Must(gzip.NewReader(file)))
		for {
			if _, err := rows.Read(); err != nil {
				return
			}
		}
	}
	for b.Loop() {
		best := testenv.Fastest(9, bill, read)
		b.ReportMetric(float64(best[0].Milliseconds()), "bill-ms")
		b.ReportMetric(float64(best[0])/float64(best[1]), "x-reading")
	}
}

const april = "2026-04-01T00:00:00Z"

func showMarch(b *testing.B, now, location string) string {
	return inProcess(b, now, "invoice", "show", "--month", "2026-03", "-o", "json", "--db", location)
}

func (f fleet) apply(b *testing.B, location, now string, at civil.Instant) {
	applyCatalog(b, location, now, at, f.catalog(57))
}

func (f fleet) file(b *testing.B, span civil.Span) string { return usageFile(b, f, span) }

// BenchmarkCostsOfAYear asks for a year of 1,000 queues by team and day. The query reads a sum for each pool and day,
// however many samples lie behind it, so a sample an hour is enough.
func BenchmarkCostsOfAYear(b *testing.B) {
	f := fleet{100, 10}
	year := civil.Span{From: At("2025-04-01T00:00:00Z"), To: march.To}
	newBaseline(b).eachLedger(func(b *testing.B, location string) {
		f.apply(b, location, year.From.String(), year.From)
		load := command(april, "import", "--db", location, "-")
		load.Stdin = f.piped(year, civil.Hour, false)
		testenv.Check(b, load.Run())
		Open(b, location, NewClock(At(april)), store.Options{}).MustRate()

		question := []string{
			"cost", "--from", "2025-04-01", "--to", "2026-04-01", "--by", "team,day", "-o", "json", "--db", location,
		}
		var answer string
		best := testenv.Fastest(7,
			func() { answer = inProcess(b, april, question...) },
			func() { showMarch(b, april, location) })
		const teamsAndIdle = 8
		testenv.Equal(b, "rows", strings.Count(answer, `"amount"`), 365*teamsAndIdle)
		b.ReportMetric(float64(best[0].Milliseconds()), "cost-ms")
		b.ReportMetric(ratio(best[0], best[1]), "x-one-invoice")
		b.ReportMetric(peakMiB(b, command(april, question...)), "MiB")
	})
}

// command returns a run of the program in a process of its own, at a time.
func command(now string, args ...string) *exec.Cmd {
	cmd := exec.Command("poolmeter", args...)
	cmd.Env = append(os.Environ(), "NOW="+now)
	return cmd
}

// peakMiB runs a program, and returns the most memory that it held.
func peakMiB(b *testing.B, cmd *exec.Cmd) (peak float64) {
	p := testenv.Start(b, cmd)
	for ; !p.Ended(); time.Sleep(20 * time.Millisecond) {
		peak = max(peak, residentPeakMiB(p))
	}
	testenv.Equal(b, "exit code", p.ProcessState.ExitCode(), 0)
	return peak
}

// residentPeakMiB asks Linux. The figure that wait returns would include the parent's memory at the fork.
func residentPeakMiB(p *testenv.Process) float64 {
	var kiB float64
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.Process.Pid))
	_, after, _ := strings.Cut(string(status), "VmHWM:")
	_, _ = fmt.Sscan(after, &kiB) // A process that has just ended has none.
	return kiB / 1024
}

// ledgerSize is what BenchmarkTenTimesAsMuch varies.
type ledgerSize struct {
	fleet
	months, revisions int
}

// loadedLedger is a ledger of some size, with how long its usage took to import.
type loadedLedger struct {
	*Fixture
	importTime time.Duration
}

// load builds a ledger on the same kind of database as a location.
func (s ledgerSize) load(b *testing.B, base baseline, like string) loadedLedger {
	span := civil.Span{From: march.To.Add(-int64(s.months) * march.Seconds()), To: march.To}
	path := s.file(b, span)
	var l loadedLedger
	l.importTime = fastestOf(func() time.Duration {
		l.Fixture = Open(b, base.another(b, like), NewClock(march.To), store.Options{})
		for i := range s.revisions {
			at := span.From.Add(span.Seconds() * int64(i) / int64(s.revisions))
			testenv.Check(b, l.TryApply(s.catalog(50+i%7)+fmt.Sprint("# ", i), at))
		}
		base.settle()
		return timed(func() { inProcess(b, april, "import", "--db", l.Location, path) })
	})
	return l
}

func (l loadedLedger) listing(b *testing.B) func() {
	return func() { inProcess(b, april, "invoice", "list", "--db", l.Location) }
}

// correcting returns a job that gives one sample another value each time, and rates it.
func (l loadedLedger) correcting(b *testing.B) func() {
	value := 0
	return func() {
		value++
		imported := l.MustImport(fmt.Sprintf("2026-03-20T10:00:00Z,pool-00000,queue-00,%d,", value))
		testenv.Check(b, ratecache.Rate(b.Context(), l.Ledger, imported.Pools))
	}
}

// BenchmarkTenTimesAsMuch grows one thing at a time. Each figure is the larger ledger's time over the smaller one's.
func BenchmarkTenTimesAsMuch(b *testing.B) {
	base := newBaseline(b)
	base.eachLedger(func(b *testing.B, location string) {
		small := ledgerSize{fleet: fleet{2, 10}, months: 1, revisions: 10}.load(b, base, location)
		for name, size := range map[string]ledgerSize{
			"queues":    {fleet: fleet{20, 10}, months: 1, revisions: 10},
			"months":    {fleet: fleet{2, 10}, months: 10, revisions: 10},
			"revisions": {fleet: fleet{2, 10}, months: 1, revisions: 100},
		} {
			large := size.load(b, base, location)
			best := testenv.Fastest(15, small.listing(b), large.listing(b), small.correcting(b), large.correcting(b))
			b.ReportMetric(ratio(large.importTime, small.importTime), name+"-import-x")
			b.ReportMetric(ratio(best[1], best[0]), name+"-list-x")
			b.ReportMetric(ratio(best[3], best[2]), name+"-correct-x")
		}
	})
}
