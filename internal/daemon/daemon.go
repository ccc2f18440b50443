// Package daemon does poolmeter's scheduled work. Cron only wakes it: every job asks what is due, and catches up.
package daemon

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/robfig/cron/v3"

	"poolmeter/internal/ledger"
	"poolmeter/meter"
	"poolmeter/scheduler"
)

// shutdownGrace is how long the work in hand may take once the daemon is told to stop.
const shutdownGrace = 20 * time.Second

// Daemon samples the sources, follows the pools' plans, and rates what arrived.
type Daemon struct {
	Ledger  *ledger.Ledger
	Sources []*meter.Source // in order of precedence
	Log     *slog.Logger

	last *scheduler.Overview // of the previous pass
}

// Run works until ctx ends, and then finishes the work in hand.
func (d *Daemon) Run(ctx context.Context) error {
	if err := d.Ledger.SetSources(context.WithoutCancel(ctx), d.Sources); err != nil {
		return err
	}
	work, abandon := context.WithCancel(context.WithoutCancel(ctx))
	defer abandon()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(shutdownGrace, abandon) })()

	// Each feed has a worker of its own, so that a slow one holds up nothing else.
	pass := newWorker()
	workers := []worker{pass}
	var running sync.WaitGroup
	for _, collector := range Collectors(d.Ledger, d.Sources) {
		feed := newWorker()
		workers = append(workers, feed)
		running.Go(func() {
			feed.run(ctx, func() {
				d.Collect(work, collector, ctx.Done())
				pass.wake()
			})
		})
	}
	running.Go(func() { pass.run(ctx, func() { d.Pass(work, ctx) }) })

	wakeAll := func() {
		for _, w := range workers {
			w.wake()
		}
	}
	// Policies change on the hour and runs on 10-minute marks, in every zone a full minute of UTC.
	clock := cron.New(cron.WithLocation(time.UTC))
	if _, err := clock.AddFunc("* * * * *", wakeAll); err != nil {
		return err
	}
	clock.Start()
	wakeAll()
	<-ctx.Done()
	clock.Stop()
	running.Wait()
	return nil
}

// worker runs a job once for any number of wake-ups that came while it was busy.
type worker chan struct{}

func newWorker() worker { return make(worker, 1) }

func (w worker) wake() {
	select {
	case w <- struct{}{}:
	default:
	}
}

func (w worker) run(ctx context.Context, job func()) {
	for ctx.Err() == nil {
		select {
		case <-w:
			job()
		case <-ctx.Done():
		}
	}
}

// Collect brings one feed up to date, or as far as it gets before stop is closed.
func (d *Daemon) Collect(ctx context.Context, c *Collector, stop <-chan struct{}) {
	log := d.Log.With("source", c.Source.Name.Text, "kind", c.Kind.String())
	total, err := c.CatchUp(ctx, stop)
	if total.New+total.Corrected > 0 {
		log.Info("sampled", "new", total.New, "corrected", total.Corrected)
	}
	if total.Warning != "" {
		log.Warn("series dropped or doubled", "dropped", total.Dropped, "doubled", total.Doubled, "example", total.Warning)
	}
	if err != nil {
		log.Error("fetch failed; it will be tried again", "err", err)
	}
}

// Pass moves the pools on to now, and rates what is stale. Rating can take long and loses nothing
// if it is cut short, so it has a context of its own.
func (d *Daemon) Pass(ctx, rating context.Context) {
	if status, err := d.Ledger.Status(ctx); err != nil {
		d.Log.Error("cannot read the pools", "err", err)
	} else {
		logTransitions(d.Log, d.last, status)
		d.last = status
	}
	if err := d.Ledger.RateAll(rating); err != nil && rating.Err() == nil {
		d.Log.Error("rating failed; it will be tried again", "err", err)
	}
}
