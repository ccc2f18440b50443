package daemon

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/robfig/cron/v3"
)

const (
	// A job stops at its next break after jobSlice, and is cut off at jobDeadline. Either way it goes on when next woken.
	jobSlice     = 3 * time.Minute
	jobDeadline  = 5 * time.Minute
	feedPatience = 10 * time.Second
	// stuckAfter is how long a worker, which is woken every minute, can at most take to come round.
	stuckAfter = jobDeadline + 2*time.Minute
)

// pulse is when a loop last came round.
type pulse struct{ last atomic.Pointer[time.Time] }

func (p *pulse) beat() { p.last.Store(new(time.Now())) }

func (p *pulse) silentFor(d time.Duration) bool { return time.Since(*p.last.Load()) > d }

// signal leaves one wake-up, however many come while the receiver is busy.
func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// crew runs a term's jobs, each with a worker of its own, so that a slow one holds up nothing else.
type crew struct {
	term    *Term
	workers []*worker
	clock   *cron.Cron
	woken   atomic.Int64 // the minute of the last wake-up

	finish, abandon context.CancelFunc
	done            sync.WaitGroup
}

type worker struct {
	Job
	wake chan struct{}
	busy atomic.Bool
	pulse
}

func startCrew(ctx context.Context, term *Term) *crew {
	c := &crew{term: term, clock: cron.New(cron.WithLocation(time.UTC))}
	work, abandon := context.WithCancel(ctx)
	finishing, finish := context.WithCancel(work)
	c.finish, c.abandon = finish, abandon
	for _, job := range term.Jobs {
		w := &worker{Job: job, wake: make(chan struct{}, 1)}
		w.beat()
		c.workers = append(c.workers, w)
	}
	for _, w := range c.workers {
		c.done.Go(func() { c.run(work, finishing, w) })
	}
	// Policies change on the hour and runs on 10-minute marks, in every zone a full minute of UTC.
	everyMinute, _ := cron.ParseStandard("* * * * *")
	c.clock.Schedule(everyMinute, cron.FuncJob(func() { c.wakeIfDue(false) }))
	c.clock.Start()
	c.wakeIfDue(true)
	return c
}

func (c *crew) run(work, finishing context.Context, w *worker) {
	for ; finishing.Err() == nil; w.beat() {
		select {
		case <-w.wake:
		case <-finishing.Done():
			return
		}
		if w.busy.Store(true); w.Follows {
			c.awaitFeeds(finishing, w)
		}
		deadline, cancel := context.WithTimeout(work, jobDeadline)
		slice, endSlice := context.WithTimeout(finishing, jobSlice)
		w.Run(deadline, slice)
		endSlice()
		cancel()
		for _, other := range c.workers {
			if w.Feeds && !other.Feeds {
				signal(other.wake)
			}
		}
		w.busy.Store(false)
	}
}

// awaitFeeds saves a worker from doing its work once before the minute's facts are in, and again after each feed.
func (c *crew) awaitFeeds(ctx context.Context, w *worker) {
	feeding := func(other *worker) bool { return other.Feeds && (other.busy.Load() || len(other.wake) > 0) }
	for deadline := time.Now().Add(feedPatience); slices.ContainsFunc(c.workers, feeding) && time.Now().Before(deadline) && ctx.Err() == nil; {
		time.Sleep(20 * time.Millisecond)
	}
	select {
	case <-w.wake:
	default:
	}
}

// wakeIfDue wakes the workers once a minute. The election loop calls it too, since cron sleeps through a clock that was set back.
func (c *crew) wakeIfDue(anyway bool) {
	if minute := time.Now().Unix() / 60; c.woken.Swap(minute) != minute || anyway {
		for _, w := range c.workers {
			signal(w.wake)
		}
	}
}

func (c *crew) stuck() string {
	for _, w := range c.workers {
		if w.silentFor(stuckAfter) {
			return w.Name
		}
	}
	return ""
}

// stop lets the work in hand go on for at most grace, and waits for its end.
func (c *crew) stop(grace time.Duration) {
	c.clock.Stop()
	c.finish()
	defer time.AfterFunc(grace, c.abandon).Stop()
	c.done.Wait()
	c.abandon()
}
