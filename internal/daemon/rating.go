package daemon

import (
	"context"
	"errors"

	"poolmeter/internal/ledger/control"
	"poolmeter/internal/ledger/ingest"
	"poolmeter/internal/ledger/ratecache"
)

// ratingJob keeps the stored ratings up to date, and packs the facts of finished hours.
func (j *LeaderJobs) ratingJob() Job { return Job{Name: "rating", WaitsForFacts: true, Run: j.rate} }

// rate loses nothing if it is cut short, so all its work ends with the time slice.
func (j *LeaderJobs) rate(ctx, timeSlice context.Context) {
	ratingErr := ratecache.RateLive(timeSlice, j.ledger, &j.checkpoints)
	if timeSlice.Err() != nil {
		return
	}
	noteErr := j.notePass(ctx, ratingErr)
	logFailure(ctx, j.log, "rating", errors.Join(ratingErr, noteErr))

	packingErr := ingest.PackFinishedHours(timeSlice, j.ledger)
	logFailure(timeSlice, j.log, "packing", packingErr)
}

func (j *LeaderJobs) notePass(ctx context.Context, ratingErr error) error {
	if ratingErr != nil {
		return control.NoteFailedPass(ctx, j.ledger, ratingErr)
	}
	return control.NotePass(ctx, j.ledger)
}
