package daemon_test

import (
	"bytes"
	"context"
	"fmt"
	"strings"
	"testing"

	"poolmeter/catalog/civil"
	"poolmeter/catalog/yamlfile"
	"poolmeter/internal/daemon"
	"poolmeter/internal/fleet"
	"poolmeter/internal/ledger"
	"poolmeter/internal/ledger/billing"
	"poolmeter/internal/ledger/control"
	"poolmeter/internal/ledger/ingest"
	. "poolmeter/internal/ledger/ledgertest"
	"poolmeter/internal/ledger/revisions"
	"poolmeter/internal/ledger/upkeep"
	"poolmeter/internal/store"
	"poolmeter/internal/testenv"
	"poolmeter/meter"
)

// host is a machine with one daemon, whose clock can be wrong. The fixture has the true time.
type host struct {
	*Fixture
	t                 *testing.T
	settings          *daemon.Settings
	clockErrorSeconds int64
	jobs              *daemon.LeaderJobs
}

// newHost has a pool that is metered at all times from March on, by a source that does not tell the time.
func newHost(t *testing.T, flavor testenv.Flavor) *host {
	f := New(t, flavor, "2026-03-31T00:00:00Z")
	f.MustApply(flatFee, "2026-03-31T00:00:00Z")
	h := &host{Fixture: f, t: t, settings: closingAfter(72 * civil.Hour)}
	h.settings.Sources = []*meter.Source{source("main", func(_ context.Context, span civil.Span) (meter.Answer, error) {
		return steady("q", span), nil
	})}
	return h
}

func (h *host) clock() civil.Instant { return h.Now().Add(h.clockErrorSeconds) }

func (h *host) startDaemon() {
	ctx := h.t.Context()
	l := ledger.New(h.Store, h.clock).Steadied(func() int64 { return int64(h.Now()) })
	lease := testenv.Must(control.TakeLease(ctx, l, testenv.Must(control.CurrentLease(ctx, l)), "test"))
	h.jobs = testenv.Must(daemon.NewLeaderJobs(ctx, l, *lease, h.settings, noLog))
	h.runAfter(0)
}

func (h *host) runAfter(seconds int64) {
	h.Clock.Set(h.Now().Add(seconds))
	for _, job := range h.jobs.All {
		job.Run(h.t.Context(), h.t.Context())
	}
}

func (h *host) closedMonths() string {
	var months []civil.Month
	for _, summary := range testenv.Must(ledger.ReadStore(h.t.Context(), h.Ledger, (*store.Tx).InvoiceSummaries)) {
		months = append(months, summary.Month)
	}
	return fmt.Sprint(months)
}

func (h *host) messagesOf(kind fleet.ConditionKind) string { return messagesOf(h.t, h.Fixture, kind) }

func messagesOf(t *testing.T, f *Fixture, kind fleet.ConditionKind) string {
	var messages []string
	for _, condition := range statusOf(t, f).Conditions {
		if condition.Kind == kind {
			messages = append(messages, condition.Message)
		}
	}
	return strings.Join(messages, "\n")
}

func (h *host) futureFactHours() int {
	read := func(tx *store.Tx) ([]civil.Instant, error) { return tx.FactHours("q", civil.Since(h.Now()+civil.Hour)) }
	return len(testenv.Must(ledger.ReadStore(h.t.Context(), h.Ledger, read)))
}

func TestARunningDaemonIgnoresABriefJumpOfTheClock(t *testing.T) {
	h := newHost(t, testenv.SQLite)
	h.startDaemon()
	h.clockErrorSeconds = farAheadSeconds
	h.runAfter(10)
	testenv.Equal(t, "hours fetched of the future", h.futureFactHours(), 0)

	command := Open(t, h.Location, NewClock(h.clock()), store.Options{})
	testenv.Contains(t, fmt.Sprint(command.TryApply(flatFee, h.clock())), "the clock has just jumped")
	_, _, err := billing.Close(t.Context(), command.Ledger, billing.CloseRequest{Month: Month("2026-03"), Author: "test"})
	testenv.Contains(t, fmt.Sprint(err), "the clock has just jumped")
	testenv.Equal(t, "closed during the jump", h.closedMonths(), "[]")

	h.clockErrorSeconds = 0
	testenv.Contains(t, h.messagesOf("clock-jumped"), "jumped ahead by 36 days")
	h.runAfter(10)
	h.runAfter(4 * civil.Day)
	testenv.Equal(t, "conditions of the clock, days later", h.messagesOf("clock-jumped"), "")
	testenv.Equal(t, "closed when it is due", h.closedMonths(), "[2026-03]")
}

func TestADaemonThatStartsDuringAJumpLeavesNothingWrong(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, flavor testenv.Flavor) {
		h := newHost(t, flavor)
		h.clockErrorSeconds = 6 * civil.Day
		h.startDaemon()
		h.runAfter(civil.Hour)
		testenv.Equal(t, "closed during the jump", h.closedMonths(), "[]")
		testenv.Equal(t, "the future was fetched", h.futureFactHours() > 0, true)

		h.clockErrorSeconds = 0
		h.runAfter(civil.Minute)
		testenv.Equal(t, "hours left of the future", h.futureFactHours(), 0)
		testenv.Equal(t, "the cursor", statusOf(t, h.Fixture).Feeds[0].Cursor, h.Now()-civil.Minute)

		h.runAfter(4 * civil.Day)
		testenv.Equal(t, "closed when it is due", h.closedMonths(), "[2026-03]")
		testenv.Equal(t, "missing minutes", h.Show("2026-03")[0].Coverage[0].MissingMinutes, 0)
		h.MustVerify()
	})
}

func TestAClockThatIsAheadLosesNoBacklogOfASourceThatForgets(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, flavor testenv.Flavor) {
		h := newHost(t, flavor)
		isDown := false
		forgetful := source("main", func(_ context.Context, span civil.Span) (meter.Answer, error) {
			if isDown {
				return meter.Answer{}, errPlatformDown
			}
			return steady("q", span), nil
		})
		forgetful.KeepsSeconds = keeping(12 * civil.Hour)
		h.settings.Sources = []*meter.Source{forgetful}
		h.startDaemon()
		isDown = true
		h.runAfter(6 * civil.Hour)

		isDown = false
		h.clockErrorSeconds = farAheadSeconds
		h.startDaemon()
		h.clockErrorSeconds = 0
		h.runAfter(civil.Minute)
		h.runAfter(10 * civil.Hour)
		h.runAfter(10 * civil.Hour)
		testenv.Equal(t, "missing minutes", h.Show("2026-03")[0].Coverage[0].MissingMinutes, 0)
	})
}

func TestBackdatingDuringAJumpLeavesTheSourceFreeToCorrectLaterMinutes(t *testing.T) {
	h := newHost(t, testenv.SQLite)
	start := h.Now()
	h.clockErrorSeconds = 2 * civil.Day
	h.startDaemon()
	testenv.Check(t, h.Update(t.Context(), func(tx *ledger.Tx) error { return ingest.FetchAgainFrom(tx, start) }))
	h.clockErrorSeconds = 0
	h.runAfter(civil.Minute)
	testenv.Equal(t, "until when it only fills gaps", statusOf(t, h.Fixture).Feeds[0].RefetchUntil, start)
}

func TestADaemonThatWasOffForLongClosesAfterADay(t *testing.T) {
	h := newHost(t, testenv.SQLite)
	h.startDaemon()
	h.Clock.Set(At("2026-05-05T00:00:00Z"))
	h.startDaemon()
	testenv.Equal(t, "it catches up at once", statusOf(t, h.Fixture).Feeds[0].Cursor, h.Now()-civil.Minute)
	testenv.Contains(t, h.messagesOf("clock-jumped"), "35 days past the time that a daemon last saw")
	h.runAfter(23 * civil.Hour)
	testenv.Equal(t, "closed within a day", h.closedMonths(), "[]")

	h.startDaemon()
	h.runAfter(civil.Hour)
	testenv.Equal(t, "closed after a day, with a restart in it", h.closedMonths(), "[2026-03 2026-04]")
}

func TestAClockThatIsBehindDropsNoFacts(t *testing.T) {
	h := newHost(t, testenv.SQLite)
	h.startDaemon()
	h.runAfter(12 * civil.Hour)
	want := h.JSON("2026-03")
	h.clockErrorSeconds = -farAheadSeconds
	h.runAfter(0)
	testenv.Equal(t, "March", h.JSON("2026-03"), want)
	testenv.Equal(t, "the cursor", statusOf(t, h.Fixture).Feeds[0].Cursor, h.Now()-civil.Minute)
}

func TestARevisionFromAClockThatWasAheadUndoesNothing(t *testing.T) {
	h := newHost(t, testenv.SQLite)
	applyNow := func(f *Fixture, price string) {
		h.Clock.Set(h.Now() + civil.Minute)
		text := strings.Replace(flatFee, "price: 10", "price: "+price, 1)
		document := testenv.Must(yamlfile.Read("catalog.yaml", strings.NewReader(text)))
		testenv.Must(revisions.Apply(t.Context(), f.Ledger, revisions.ApplyRequest{Document: document, Author: "test"}))
	}
	later := h.Now() + farAheadSeconds
	applyNow(Open(t, h.Location, NewClock(later), store.Options{}), "9")
	testenv.Contains(t, h.messagesOf("clock-jumped"), "counts from "+later.String())
	applyNow(h.Fixture, "9")
	testenv.Equal(t, "conditions once it is applied again", h.messagesOf("clock-jumped"), "")

	applyNow(h.Fixture, "8")
	h.Clock.Set(At("2026-09-01T00:00:00Z"))
	for _, month := range []string{"2026-04", "2026-08"} {
		testenv.Equal(t, "16 CUs at the last price in "+month, h.Show(month)[0].Total, "128.00")
	}
}

func TestADaemonThatIsOffEveryDayStillCloses(t *testing.T) {
	for _, c := range []struct {
		runSeconds, lateDays int64
	}{
		{runSeconds: civil.Day - civil.Minute, lateDays: 0},
		{runSeconds: civil.Day - civil.Hour, lateDays: 0},
		{runSeconds: 8 * civil.Hour, lateDays: 4},
	} {
		h := newHost(t, testenv.SQLite)
		lastDay := At("2026-04-04T00:00:00Z").Add(c.lateDays * civil.Day)
		for day := h.Now(); day <= lastDay; day += civil.Day {
			h.Clock.Set(day)
			h.startDaemon()
			h.runAfter(c.runSeconds / 2)
			h.runAfter(c.runSeconds / 2)
		}
		testenv.Equal(t, fmt.Sprintf("closed, with %d seconds a day", c.runSeconds), h.closedMonths(), "[2026-03]")
	}
}

func TestAHeldMonthStaysListedAfterAWeekendOff(t *testing.T) {
	h := newHost(t, testenv.SQLite)
	h.MustApply(strings.Replace(flatFee, "metered: false", "metered: true", 1), "2026-03-31T00:00:00Z")
	h.settings.Sources = nil
	h.startDaemon()
	h.runAfter(5 * civil.Day)
	testenv.Contains(t, h.messagesOf("month-not-closed"), "its facts are in doubt")

	h.Clock.Set(h.Now() + 63*civil.Hour)
	h.startDaemon()
	testenv.Contains(t, h.messagesOf("month-not-closed"), "its facts are in doubt")
}

func TestAClockThatWasBelievedAndIsThenSetBackIsACondition(t *testing.T) {
	h := newHost(t, testenv.SQLite)
	h.clockErrorSeconds = 10 * civil.Day
	h.startDaemon()
	h.runAfter(civil.Day)
	h.clockErrorSeconds = 0
	h.startDaemon()
	testenv.Contains(t, h.messagesOf("clock-jumped"), "has already worked until 2026-04-11T00:00:00Z")

	var backup bytes.Buffer
	testenv.Must(upkeep.Backup(t.Context(), h.Ledger, &backup))
	h.Fixture = Open(t, testenv.NewDatabase(t, testenv.SQLite), h.Clock, store.Options{})
	testenv.Must(upkeep.Restore(t.Context(), h.Ledger, &backup))
	h.startDaemon()
	testenv.Equal(t, "conditions after the remedy", h.messagesOf("clock-jumped"), "")
	testenv.Equal(t, "the cursor", statusOf(t, h.Fixture).Feeds[0].Cursor, h.Now()-civil.Minute)
}

func TestAClockBeforeThePoolsBeginningFetchesNoEarlierUsage(t *testing.T) {
	h := newHost(t, testenv.SQLite)
	h.clockErrorSeconds = -30 * civil.Minute
	h.startDaemon()
	h.clockErrorSeconds = 0
	h.runAfter(10 * civil.Minute)
	h.clockErrorSeconds = -30 * civil.Minute
	h.runAfter(civil.Minute)
	h.clockErrorSeconds = 0
	h.runAfter(civil.Minute)
	firstHour := func(tx *store.Tx) (civil.Instant, error) { return tx.FirstFactHour("q") }
	first := testenv.Must(ledger.ReadStore(t.Context(), h.Ledger, firstHour))
	testenv.Equal(t, "the first hour with facts", first, At("2026-03-31T00:00:00Z"))
}
