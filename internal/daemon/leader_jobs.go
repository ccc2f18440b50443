package daemon

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"poolmeter/internal/ledger"
	"poolmeter/internal/ledger/billing"
	"poolmeter/internal/ledger/control"
	"poolmeter/internal/ledger/ingest"
	"poolmeter/internal/ledger/ratecache"
	"poolmeter/meter"
)

// Job does what is due. It can run at any time and any number of times, though not twice at once.
type Job struct {
	Name string
	// BringsFacts makes the end of a run wake all the jobs that bring none.
	BringsFacts bool
	// WaitsForFacts makes a run wait a little for the jobs that bring facts.
	WaitsForFacts bool
	// Run stops at its next break once timeSlice ends, and at once when ctx does.
	Run func(ctx, timeSlice context.Context)
}

// LeaderJobs is the scheduled work under one lease and one set of settings.
type LeaderJobs struct {
	All []Job

	ledger   *ledger.Ledger // refuses writes once the lease is lost
	lease    control.Lease
	settings *Settings
	log      *slog.Logger

	checkpoints ratecache.Checkpoints
}

// NewLeaderJobs records the sources, tolerance and channels that the lease's holder runs with, and returns its jobs.
func NewLeaderJobs(
	ctx context.Context, l *ledger.Ledger, lease control.Lease, settings *Settings, log *slog.Logger,
) (*LeaderJobs, error) {
	jobs := &LeaderJobs{ledger: l.Under(lease), lease: lease, settings: settings, log: log}
	if err := ingest.SetSources(ctx, jobs.ledger, settings.Sources); err != nil {
		return nil, err
	}
	if err := billing.SetTolerancePercent(ctx, jobs.ledger, settings.tolerancePercent()); err != nil {
		return nil, err
	}
	if err := recordChannels(ctx, jobs.ledger, settings.Channels); err != nil {
		return nil, err
	}
	if err := jobs.addClockJob(ctx); err != nil {
		return nil, err
	}
	for _, collector := range Collectors(jobs.ledger, settings.Sources) {
		jobs.All = append(jobs.All, jobs.collectJob(collector))
	}
	for _, source := range settings.Sources {
		if vendor, ok := source.Poller.(meter.Discoverer); ok {
			jobs.All = append(jobs.All, jobs.driftJob(source, vendor))
		}
	}
	for _, driver := range settings.Drivers {
		jobs.All = append(jobs.All, jobs.driverJob(driver))
	}
	jobs.All = append(jobs.All, jobs.scheduleJob(), jobs.ratingJob(), jobs.monthEndJob(), jobs.scrubJob())
	for _, channel := range settings.Channels {
		jobs.All = append(jobs.All, jobs.notifyJob(channel))
	}
	return jobs, nil
}

// collectJob fetches one kind of fact from one source.
func (j *LeaderJobs) collectJob(collector *Collector) Job {
	log := j.log.With("source", collector.Source.Name.Text, "kind", collector.Kind.String())
	return Job{
		Name:        fmt.Sprintf("source %s, %s", collector.Source.Name, collector.Kind),
		BringsFacts: true,
		Run: func(ctx, timeSlice context.Context) {
			recorded, err := collector.CatchUp(ctx, timeSlice.Done())
			logRecorded(log, recorded)
			logFailure(ctx, log, "fetching", err)
		},
	}
}

func logRecorded(log *slog.Logger, recorded ingest.Recorded) {
	if recorded.New+recorded.Corrected > 0 {
		log.Info("sampled", "new", recorded.New, "corrected", recorded.Corrected)
	}
	if recorded.Warning != "" {
		log.Warn("series dropped or doubled",
			"dropped", recorded.Dropped, "doubled", recorded.Doubled, "example", recorded.Warning)
	}
}

// logFailure logs a job's error, if there is one. It leaves out those that only say that the job was stopped.
func logFailure(ctx context.Context, log *slog.Logger, step string, err error) {
	stopped := errors.Is(ctx.Err(), context.Canceled) || errors.Is(err, ledger.ErrFenced)
	if err != nil && !stopped {
		log.Error(step+" failed; it will be tried again", "err", err)
	}
}
