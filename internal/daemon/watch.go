package daemon

import (
	"context"
	"time"

	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger/control"
	"poolmeter/internal/ledger/upkeep"
	"poolmeter/internal/ledger/uploads"
)

// addClockJob watches the clock, if the ledger can tell when that jumps.
// The first look comes before any other job, since the daemon may have started during a jump.
func (j *LeaderJobs) addClockJob(ctx context.Context) error {
	clock := j.ledger.SteadyClock()
	if clock == nil {
		return nil
	}
	watch := &control.ClockWatch{Ledger: j.ledger, Clock: clock, Sources: j.settings.Sources}
	if _, err := watch.Look(ctx); err != nil {
		return err
	}
	run := func(ctx, _ context.Context) {
		jumpSeconds, err := watch.Look(ctx)
		logFailure(ctx, j.log, "watching the clock", err)
		if jumpSeconds != 0 {
			j.log.Warn("the clock jumped", "by", time.Duration(jumpSeconds)*time.Second)
		}
	}
	j.All = append(j.All, Job{Name: "clock", Run: run})
	return nil
}

// scrubJob drops the uploads that have expired and looks for damaged rows, one turn a minute.
func (j *LeaderJobs) scrubJob() Job {
	scrubber := &upkeep.Scrubber{Ledger: j.ledger}
	var lastMinute civil.Instant
	run := func(_, timeSlice context.Context) {
		minute := j.ledger.Now().Floor(civil.Minute)
		if minute == lastMinute {
			return
		}
		lastMinute = minute
		logFailure(timeSlice, j.log, "dropping expired uploads", uploads.DropExpired(timeSlice, j.ledger))
		logFailure(timeSlice, j.log, "checking for damage", scrubber.Turn(timeSlice))
	}
	return Job{Name: "checksums", Run: run}
}
