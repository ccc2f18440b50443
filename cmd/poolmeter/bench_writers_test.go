package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger"
	"poolmeter/internal/ledger/auth"
	"poolmeter/internal/ledger/control"
	. "poolmeter/internal/ledger/ledgertest"
	"poolmeter/internal/store"
	"poolmeter/internal/testenv"
	"poolmeter/meter"
	"poolmeter/scheduler"
)

// laterInApril is when March can be closed.
const laterInApril = "2026-04-05T00:00:00Z"

// BenchmarkWaitsDuringLongWork runs long commands in processes of their own. Meanwhile it keeps making a push to one of
// their pools, a sign-in and the write of a scaling action. Each figure is the longest that one of those took, in
// milliseconds and over what is allowed: a twentieth of the command's time, or a quarter of a second.
func BenchmarkWaitsDuringLongWork(b *testing.B) {
	base := newBaseline(b)
	small, large := fleet{20, 10}, fleet{2000, 2}
	path := small.file(b, march)
	correctedPath := withThirdDecimal(b, path)
	jobsPath, _ := writeJobLog(b, 500_000)
	scansPath := writeScans(b, 500_000)
	lastDays := civil.Span{From: march.To - 2*civil.Day, To: march.To}
	base.eachLedger(func(b *testing.B, location string) {
		small.apply(b, location, laterInApril, march.From)
		waits := newWaitMeter(b, location)
		waits.during("dry-run", "import", "--dry-run", path)
		waits.during("import", "import", path)
		waits.during("import-again", "import", path)
		waits.during("repair", "verify", "--repair")
		waits.during("correction", "import", correctedPath)
		waits.during("retraction", "retract", "--import", waits.importOf(correctedPath))

		withCluster := small.catalog(57) + "- {name: hpc, sizing: usage, on_demand_price: 0.04}"
		waits.ledger.MustApply(withCluster, march.From.String())
		waits.during("jobs", "import", jobsPath)
		waits.during("jobs-again", "import", jobsPath)

		waits.ledger.MustApply(withCluster+"\naccounts: [{name: default, scan_price: 5}]", march.From.String())
		waits.during("scans", "import", scansPath)
		waits.during("scans-again", "import", scansPath)

		location = base.another(b, location)
		large.apply(b, location, laterInApril, lastDays.From)
		waits = newWaitMeter(b, location)
		waits.ledger.MustRate()
		waits.during("close", "invoice", "close", "--month", "2026-03")
	})
}

// withThirdDecimal returns a copy of a fleet's file in which every value differs.
func withThirdDecimal(b *testing.B, path string) string {
	header, rows, _ := strings.Cut(string(testenv.Must(os.ReadFile(path))), "\n")
	return testenv.WriteFile(b, "corrected.csv", header+"\n"+strings.ReplaceAll(rows, "\n", "5\n"))
}

// writeScans spreads them over March. Their jobs' IDs are in no order, as real ones are.
func writeScans(b *testing.B, count int64) string {
	var text strings.Builder
	text.WriteString("time,job_id,bytes,status,team\n")
	random := rand.New(rand.NewPCG(1, 1))
	for i := range count {
		at := march.From.Add(i * march.Seconds() / count)
		fmt.Fprintf(&text, "%s,%016x,%d,succeeded,team-%d\n", at, random.Uint64(), random.Int64N(1<<34), i%20)
	}
	return testenv.WriteFile(b, "scans.csv", text.String())
}

type waitMeter struct {
	b      *testing.B
	ledger *Fixture
	token  string
	pushes int
}

func newWaitMeter(b *testing.B, location string) *waitMeter {
	l := Open(b, location, NewClock(At(laterInApril)), store.Options{})
	token := testenv.Must(auth.CreateToken(b.Context(), l.Ledger, catalog.NameOf("bench"), auth.Admin, "test"))
	return &waitMeter{b: b, ledger: l, token: token}
}

func (m *waitMeter) push() {
	m.pushes++
	m.ledger.MustImport(fmt.Sprintf("2026-04-04T23:%02d:00Z,pool-00000,queue-00,%d,", m.pushes%60, m.pushes%31))
}

func (m *waitMeter) signIn() { testenv.Must(auth.SignIn(m.b.Context(), m.ledger.Ledger, m.token)) }

func (m *waitMeter) recordSize() {
	pool := &control.DrivenPool{Desired: &scheduler.Desired{Pool: catalog.NameOf("pool-00001")}}
	pool.State.Driver = "bench"
	testenv.Check(m.b, control.RecordSize(m.b.Context(), m.ledger.Ledger, pool, scheduler.Size{CU: 64_000}, nil))
}

// importOf returns the number of a file's import, which lies among those of the pushes.
func (m *waitMeter) importOf(path string) string {
	all := func(tx *store.Tx) ([]meter.Import, error) { return tx.ImportsUpTo(math.MaxInt32, math.MaxInt32) }
	imports := testenv.Must(ledger.ReadStore(m.b.Context(), m.ledger.Ledger, all))
	isOfFile := func(im meter.Import) bool { return filepath.Base(im.File) == filepath.Base(path) }
	return fmt.Sprint(imports[slices.IndexFunc(imports, isOfFile)].Number)
}

func (m *waitMeter) during(name string, args ...string) {
	var longest time.Duration
	cmd := command(laterInApril, append(args, "--db", m.ledger.Location)...)
	took := timed(func() {
		process := testenv.Start(m.b, cmd)
		for ; !process.Ended(); time.Sleep(20 * time.Millisecond) {
			longest = max(longest, timed(m.push), timed(m.signIn), timed(m.recordSize))
		}
		testenv.Equal(m.b, "the exit code of "+strings.Join(args, " "), process.ProcessState.ExitCode(), 0)
	})
	m.b.ReportMetric(took.Seconds(), name+"-s")
	m.b.ReportMetric(float64(longest.Milliseconds()), name+"-wait-ms")
	m.b.ReportMetric(ratio(longest, max(took/20, 250*time.Millisecond)), name+"-x-allowed")
}

// BenchmarkEightClientsPushing compares the pushes a second of 8 clients, each to a pool of its own, with those of one.
func BenchmarkEightClientsPushing(b *testing.B) {
	const clients, rounds, roundTime = 8, 3, 2 * time.Second
	location := newBaseline(b).server.NewDatabase(b)
	f := fleet{clients, 10}
	f.apply(b, location, laterInApril, march.From)
	l := Open(b, location, NewClock(At(laterInApril)), store.Options{})
	var minutesSent [clients]int64
	pushesPerSecond := func(clientCount int) float64 {
		var pushes atomic.Int64
		var running sync.WaitGroup
		began := time.Now()
		for client := range clientCount {
			running.Go(func() {
				for time.Since(began) < roundTime {
					l.MustImport(f.minuteOfPool(client, march.From.Add(minutesSent[client]*civil.Minute))...)
					minutesSent[client]++
					pushes.Add(1)
				}
			})
		}
		running.Wait()
		return float64(pushes.Load()) / time.Since(began).Seconds()
	}
	var one, all float64
	for range rounds {
		one = max(one, pushesPerSecond(1))
		all = max(all, pushesPerSecond(clients))
	}
	stopLooking := lookForLockWaits(b, location)
	pushesPerSecond(clients)
	b.ReportMetric(stopLooking(), "lock-wait-percent")
	b.ReportMetric(one, "one-client-pushes/s")
	b.ReportMetric(all/one, "x-one-client")
}

// lookForLockWaits samples the server's open transactions. stop returns the share of them that waited for another's.
func lookForLockWaits(b *testing.B, location string) (stop func() (percent float64)) {
	conn := testenv.Must(pgx.Connect(b.Context(), location))
	var stopped atomic.Bool
	var looking sync.WaitGroup
	var allWaiting, allOpen int64
	looking.Go(func() {
		for ; !stopped.Load(); time.Sleep(2 * time.Millisecond) {
			var waiting, open int64
			testenv.Check(b, conn.QueryRow(b.Context(), `SELECT count(*) FILTER (WHERE wait_event_type = 'Lock'), count(*)
				FROM pg_stat_activity WHERE xact_start IS NOT NULL AND pid <> pg_backend_pid()`).Scan(&waiting, &open))
			allWaiting += waiting
			allOpen += open
		}
	})
	return func() float64 {
		stopped.Store(true)
		looking.Wait()
		testenv.Check(b, conn.Close(b.Context()))
		return 100 * float64(allWaiting) / float64(allOpen)
	}
}

// minuteOfPool has a row for each of a pool's queues.
func (f fleet) minuteOfPool(pool int, at civil.Instant) []string {
	rows := make([]string, f.queuesPerPool)
	for i := range rows {
		poolName, queueName := f.names(pool*f.queuesPerPool + i)
		rows[i] = fmt.Sprintf("%s,%s,%s,%d,", at, poolName, queueName, i)
	}
	return rows
}
