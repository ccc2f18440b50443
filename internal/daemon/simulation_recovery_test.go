package daemon_test

import (
	"bytes"

	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger/billing"
	"poolmeter/internal/ledger/control"
	. "poolmeter/internal/ledger/ledgertest"
	"poolmeter/internal/ledger/upkeep"
	"poolmeter/internal/store"
	"poolmeter/internal/testenv"
	"poolmeter/meter"
)

// farAheadSeconds passes the end of the next month too.
const farAheadSeconds = 36 * civil.Day

// leadOnce makes a node the leader, and runs all its jobs unless it crashes.
func (s *simulation) leadOnce(n *node) {
	testenv.Must(control.TakeLease(s.t.Context(), s.observer.Ledger, s.currentLease(), n.elector.Name))
	s.elect(n)
	if n.jobs != nil {
		s.run(n.jobs.All...)
	}
}

func (s *simulation) jumpAheadWhileRunning(n *node) {
	n.clockErrorSeconds = farAheadSeconds
	s.leadOnce(n)
	n.clockErrorSeconds = 0
}

// startDuringJump lets a new node lead with a clock that is far ahead. The source does nothing to hold it back: it
// does not tell the time, and the cursor skips what it no longer keeps.
func (s *simulation) startDuringJump() *node {
	source := s.settings.Sources[0]
	source.KeepsSeconds = keeping(civil.Hour) // Fetching more of the future would only take longer.
	s.platform.hidesClock = true
	n := s.startNodeWithClockError(farAheadSeconds)
	s.leadOnce(n)

	n.clockErrorSeconds = 0
	s.platform.hidesClock = false
	source.KeepsSeconds = keeping(3 * civil.Day)
	return n
}

func keeping(seconds int64) map[meter.Kind]int64 {
	return map[meter.Kind]int64{meter.Used: seconds, meter.Actual: seconds}
}

func (s *simulation) backUp() []byte {
	var backup bytes.Buffer
	testenv.Must(upkeep.Backup(s.t.Context(), s.observer.Ledger, &backup))
	return backup.Bytes()
}

// checkRestore replaces the finished ledger by a backup from before October was closed as number 1.
// A daemon is serving the new database before that is restored.
func (s *simulation) checkRestore(backup []byte) {
	lost := s.observer.Show("2026-10")[0]
	s.observer = Open(s.t, testenv.NewDatabase(s.t, s.flavor), s.observer.Clock, store.Options{})
	s.published = nil
	n := s.startNode()
	letHoursPass := func() {
		for range 2 {
			s.observer.Clock.Set(s.observer.Now() + civil.Hour)
			s.elect(n)
			s.run(n.jobs.All...)
		}
	}
	letHoursPass()
	restored := testenv.Must(upkeep.Restore(s.t.Context(), s.observer.Ledger, bytes.NewReader(backup)))
	letHoursPass()
	if restored.Wait == nil {
		testenv.Equal(s.t, "October, closed before the backup", s.observer.Show("2026-10")[0].Number, 1)
		return
	}
	testenv.Equal(s.t, "October after the restore", s.observer.Show("2026-10")[0].Status, "draft")
	testenv.Contains(s.t, messagesOf(s.t, s.observer, "restore-waiting"), "from number 1 on")

	testenv.Check(s.t, billing.ResumeClosing(s.t.Context(), s.observer.Ledger, 2, "test"))
	letHoursPass()
	again := s.observer.Show("2026-10")[0]
	testenv.Equal(s.t, "October's new number", again.Number, 2)
	testenv.Equal(s.t, "its total", again.Total, lost.Total)
	testenv.Equal(s.t, "exports", len(s.published), 1)
	s.observer.MustVerify()
}
