package daemon_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/daemon"
	"poolmeter/internal/ledger"
	"poolmeter/internal/ledger/control"
	. "poolmeter/internal/ledger/ledgertest"
	"poolmeter/internal/store"
	"poolmeter/internal/testenv"
	"poolmeter/meter"
	"poolmeter/scheduler"
)

// The simulation runs the real elector, all jobs, the ledger and its database over the end of a month, one transaction
// at a time, so that a seed replays. SEEDS sets the number of histories on SQLite, and POSTGRES_SEEDS on PostgreSQL.
// FIRST_SEED=17 SEEDS=1 replays one.

// platformCount is how many different platforms the histories share, as each needs an undisturbed run.
const platformCount = 8

var (
	simulationStart = At("2026-10-31T23:00:00Z")
	simulationEnd   = At("2026-11-01T00:50:00Z")

	// A history draws the length of each step, and the errors of the nodes' clocks, from these.
	stepSeconds       = []int64{0, 1, 59, 60, 61, 300, 900}
	clockErrorSeconds = []int64{0, 0, -1, 1, -45, 45, -1800, 1800, -30 * civil.Hour, 30 * civil.Hour}

	closedAt = regexp.MustCompile(`"closed_at": .*`)
)

type simulation struct {
	t            *testing.T
	flavor       testenv.Flavor
	observer     *Fixture // on the true clock
	platform     *platform
	outbox       *testOutbox
	settings     *daemon.Settings
	published    []string
	inboxes      []*inbox
	nodesStarted int
	crashes      int
}

// outcome is what no disturbance may change.
type outcome struct {
	Invoices, Drift  string
	Published        []string
	Notified         []string
	Doubts           []string
	PlatformSettings scheduler.Settings
}

// node is one daemon's process.
type node struct {
	ledger  *ledger.Ledger
	store   *store.Store
	elector daemon.Elector
	jobs    *daemon.LeaderJobs // nil unless it believes that it leads
	lease   control.Lease

	clockErrorSeconds    int64
	statementsUntilCrash int // 0 or less for never
	crashed              bool
}

// beforeStatement fails every database statement from the crash on.
func (n *node) beforeStatement() error {
	n.statementsUntilCrash--
	if n.statementsUntilCrash == 0 {
		n.crashed = true
	}
	if n.crashed {
		return errCrashed
	}
	return nil
}

func newSimulation(t *testing.T, flavor testenv.Flavor, platformSeed uint64, isDown func() bool) *simulation {
	f := New(t, flavor, simulationStart.String())
	drivenCatalog := strings.Replace(simulatedCatalog, "name: p,", "name: p, driver: main,", 1)
	f.MustApply(drivenCatalog, simulationStart.String())
	s := &simulation{
		t:        t,
		flavor:   flavor,
		observer: f,
		platform: &platform{seed: platformSeed, clock: f.Clock, isDown: isDown, settings: scheduler.Settings{}},
		outbox:   newOutbox(t),
	}
	name := catalog.NameOf("main")
	s.settings = &daemon.Settings{
		Sources: []*meter.Source{{Name: name, Poller: s.platform, DelaySeconds: int64(platformSeed%2) * 120}},
		Drivers: []*daemon.Driver{{Name: name, Driver: s.platform}},
		MonthEnd: daemon.MonthEnd{
			CloseAfterSeconds: new(int64(44 * civil.Minute)),
			// The platform's series have gaps, and its usage takes no notice of its readings.
			TolerancePercent: new(95 * catalog.DecimalOne),
			Outbox:           s.outbox,
		},
	}
	s.addChannels(isDown)
	return s
}

func (s *simulation) startNode() *node { return s.startNodeWithClockError(0) }

func (s *simulation) startNodeWithClockError(seconds int64) *node {
	n := &node{clockErrorSeconds: seconds}
	options := store.Options{Fault: n.beforeStatement, BeforeTransaction: pauseBeforeTransaction}
	n.store = testenv.Must(store.Open(s.t.Context(), s.observer.Location, options))
	s.t.Cleanup(func() { testenv.Check(s.t, n.store.Close()) })
	hostClock := func() civil.Instant { return s.observer.Now().Add(n.clockErrorSeconds) }
	uptime := func() int64 { return int64(s.observer.Now()) }
	n.ledger = ledger.New(n.store, hostClock).Steadied(uptime)
	s.nodesStarted++
	n.elector = daemon.Elector{Ledger: n.ledger, Name: fmt.Sprint("node ", s.nodesStarted)}
	return n
}

// elect gives a node jobs if it wins the lease, and takes them away if it finds the lease lost.
func (s *simulation) elect(n *node) {
	lease, err := n.elector.Step(s.t.Context(), s.observer.Now().Time())
	if lease == nil {
		n.jobs = nil
		return
	}
	alreadyLeads := n.jobs != nil && n.lease == *lease
	if err != nil || alreadyLeads {
		return
	}
	n.lease = *lease
	n.jobs, err = daemon.NewLeaderJobs(s.t.Context(), n.ledger, *lease, s.settings, noLog)
	if !n.crashed {
		testenv.Check(s.t, err)
	}
}

func (s *simulation) run(jobs ...daemon.Job) {
	for _, job := range jobs {
		job.Run(s.t.Context(), s.t.Context())
	}
	s.published = append(s.published, s.outbox.takePublished()...)
}

// runSomeJobs runs some or all of a node's jobs side by side, whether or not it still holds the lease.
func (s *simulation) runSomeJobs(n *node, random *rand.Rand) {
	if n.jobs == nil {
		return
	}
	order := random.Perm(len(n.jobs.All))
	count := min(len(order), random.IntN(len(order)*3/2))
	var jobs []daemon.Job
	for _, i := range order[:count] {
		jobs = append(jobs, n.jobs.All[i])
	}
	if s.currentLease().Term == n.lease.Term {
		s.runAsLeader(jobs, random)
		return
	}
	before := s.leadersState()
	s.interleave(jobs, random, func() {})
	testenv.Equal(s.t, "the state after a former leader's work", s.leadersState(), before)
}

func (s *simulation) currentLease() control.Lease {
	return testenv.Must(control.CurrentLease(s.t.Context(), s.observer.Ledger))
}

// leadersState describes what only the lease's holder may change.
func (s *simulation) leadersState() string {
	return fmt.Sprint(s.storedState(), s.platform.settings, s.sendAttempts())
}

// storedState is the part of that which is in the ledger.
func (s *simulation) storedState() string {
	current := statusOf(s.t, s.observer)
	closed := testenv.Must(ledger.ReadStore(s.t.Context(), s.observer.Ledger, (*store.Tx).InvoiceSummaries))
	stale := testenv.Must(ledger.Read(s.t.Context(), s.observer.Ledger, (*ledger.Tx).AllStale))
	return fmt.Sprint(s.currentLease(), current.Feeds, current.Drift, len(closed), stale)
}

// finish lets a healthy node take over and do all that is left.
func (s *simulation) finish(n *node) outcome {
	for _, now := range []civil.Instant{simulationEnd, simulationEnd + 40} {
		s.observer.Clock.Set(now)
		s.elect(n)
	}
	s.run(n.jobs.All...)

	// A new leader must run for a while before it believes the clock. After a failed write, a driver waits up to an hour.
	for range 3 {
		s.observer.Clock.Set(s.observer.Now() + 2*civil.Hour)
		s.run(n.jobs.All...)
	}
	november := s.observer.JSON("2026-11")
	s.outlastLeap(n)
	s.observer.MustVerify()
	invoices := s.observer.JSON("2026-10") + november
	return outcome{
		Invoices:         closedAt.ReplaceAllString(invoices, ""),
		Drift:            fmt.Sprint(statusOf(s.t, s.observer).Drift),
		Published:        s.published,
		Notified:         s.checkInboxes(),
		Doubts:           conditionsAbout("2026-10", statusOf(s.t, s.observer)),
		PlatformSettings: s.platform.settings,
	}
}

// outlastLeap runs on for a day if the first leader's clock was far behind. The true time is then a leap.
func (s *simulation) outlastLeap(n *node) {
	record := testenv.Must(ledger.ReadStore(s.t.Context(), s.observer.Ledger, (*store.Tx).Clock))
	if record.Undoubted >= simulationStart {
		return
	}
	for _, seconds := range []int64{civil.Day, civil.Hour} {
		s.observer.Clock.Set(s.observer.Now().Add(seconds))
		s.run(n.jobs.All...)
	}
}

// undisturbed runs one healthy node every minute.
func undisturbed(t *testing.T, platformSeed uint64) outcome {
	s := newSimulation(t, testenv.SQLite, platformSeed, func() bool { return false })
	n := s.startNode()
	s.elect(n)
	for now := simulationStart; now < simulationEnd; now += civil.Minute {
		s.observer.Clock.Set(now)
		s.run(n.jobs.All...)
	}
	result := s.finish(n)
	if platformSeed == emptyPlatformSeed {
		testenv.Equal(t, "exported invoices", len(result.Published), 0)
		testenv.Equal(t, "doubts", result.Doubts, []string{"usage-missing p 2026-10", "usage-missing q 2026-10"})
	} else {
		testenv.Equal(t, "exported invoices", len(result.Published), 1)
		testenv.Equal(t, "notices of it, one for each channel", len(result.Notified), 2)
	}
	testenv.Equal(t, "the drift is found", strings.Contains(result.Drift, "80 CUs at the vendor"), true)
	testenv.Equal(t, "the driver's last write", result.PlatformSettings, scheduler.Settings{"cu": "10"})
	return result
}

// disturbed runs two nodes through crashes, pauses, wrong clocks and outages of the platform.
func disturbed(t *testing.T, flavor testenv.Flavor, seed uint64) outcome {
	random := rand.New(rand.NewPCG(seed, 1))
	outage := false
	s := newSimulation(t, flavor, seed%platformCount, func() bool { return outage && !oneIn(4, random) })
	nodes := []*node{s.startNode(), s.startNode()}
	// Once in some histories the clock is far ahead, and in others a backup is taken that is later restored.
	eventAt := simulationStart.Add(random.Int64N(90 * civil.Minute))
	var backup []byte
	for now := simulationStart; now < simulationEnd; now = now.Add(pick(stepSeconds, random)) {
		s.observer.Clock.Set(now)
		if now >= eventAt {
			eventAt = civil.Never
			switch seed % 4 {
			case 1:
				s.jumpAheadWhileRunning(nodes[0])
			case 2:
				nodes = append(nodes, s.startDuringJump())
			case 3:
				backup = s.backUp()
			}
		}
		if oneIn(6, random) {
			outage = !outage
		}
		for i, n := range nodes {
			s.stepDisturbed(n, random)
			if n.crashed {
				s.crashes++
				testenv.Check(t, n.store.Close())
				nodes[i] = s.startNode()
			}
		}
	}
	outage = false
	result := s.finish(s.startNode())
	if backup != nil && len(result.Published) > 0 {
		s.checkRestore(backup)
	}
	return result
}

func (s *simulation) stepDisturbed(n *node, random *rand.Rand) {
	switch {
	case oneIn(6, random):
		n.statementsUntilCrash = 1 + random.IntN(30)
	case oneIn(10, random):
		n.clockErrorSeconds = pick(clockErrorSeconds, random)
	}
	// A paused node skips the election. It may lose the lease, and work on without knowing.
	paused := oneIn(3, random)
	if !paused {
		s.elect(n)
	}
	s.runSomeJobs(n, random)
}

func oneIn(n int, random *rand.Rand) bool { return random.IntN(n) == 0 }

func pick(values []int64, random *rand.Rand) int64 { return values[random.IntN(len(values))] }

// undisturbedRuns has each platform's outcome, which is the same on every database.
var undisturbedRuns [platformCount]struct {
	once    sync.Once
	outcome outcome
}

func simulate(t *testing.T, flavor testenv.Flavor, seeds int) {
	first, _ := strconv.ParseUint(os.Getenv("FIRST_SEED"), 10, 64)
	for seed := first; seed < first+uint64(seeds); seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			want := &undisturbedRuns[seed%platformCount]
			want.once.Do(func() { want.outcome = undisturbed(t, seed%platformCount) })
			testenv.Equal(t, "the outcome", disturbed(t, flavor, seed), want.outcome)
		})
	}
}

func TestSimulationEndsAsIfUndisturbed(t *testing.T) {
	simulate(t, testenv.SQLite, testenv.SeedCount("SEEDS", 2*platformCount))
}

func TestSimulationOnPostgreSQL(t *testing.T) {
	const oneForEachRareEvent = 4
	simulate(t, testenv.PostgreSQL, testenv.SeedCount("POSTGRES_SEEDS", oneForEachRareEvent))
}
