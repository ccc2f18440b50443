package daemon_test

import (
	"context"
	"math/rand/v2"
	"slices"

	"poolmeter/internal/daemon"
	"poolmeter/internal/ledger/control"
	"poolmeter/internal/testenv"
)

// pauses is where a job hands back control: it sends a channel that resumes it when closed, or nil at its end.
type pauses chan chan struct{}

type pausesKey struct{}

// pauseBeforeTransaction does nothing outside interleave.
func pauseBeforeTransaction(ctx context.Context) {
	if paused, ok := ctx.Value(pausesKey{}).(pauses); ok {
		resume := make(chan struct{})
		paused <- resume
		<-resume
	}
}

// interleave runs jobs side by side. Only one moves at a time, and before each transaction the seed picks which.
// between is called at each of those points.
func (s *simulation) interleave(jobs []daemon.Job, random *rand.Rand, between func()) {
	paused := make(pauses)
	ctx := context.WithValue(s.t.Context(), pausesKey{}, paused)
	var waiting []chan struct{}
	for _, job := range jobs {
		start := make(chan struct{})
		waiting = append(waiting, start)
		go func() {
			defer func() { paused <- nil }()
			<-start
			job.Run(ctx, ctx)
		}()
	}
	for len(waiting) > 0 {
		between()
		next := random.IntN(len(waiting))
		close(waiting[next])
		waiting = slices.Delete(waiting, next, next+1)
		if resume := <-paused; resume != nil {
			waiting = append(waiting, resume)
		}
	}
	s.published = append(s.published, s.outbox.takePublished()...)
}

// runAsLeader now and then takes the lease away in the middle of the jobs. From then on they must store nothing.
func (s *simulation) runAsLeader(jobs []daemon.Job, random *rand.Rand) {
	stateWhenDeposed := ""
	s.interleave(jobs, random, func() {
		if stateWhenDeposed != "" || !oneIn(200, random) {
			return
		}
		testenv.Must(control.TakeLease(s.t.Context(), s.observer.Ledger, s.currentLease(), "usurper"))
		s.crashes++ // Like a crash, it can come between sending a message and noting that.
		stateWhenDeposed = s.storedState()
	})
	if stateWhenDeposed != "" {
		testenv.Equal(s.t, "the ledger after the rest of a deposed leader's work", s.storedState(), stateWhenDeposed)
	}
}
