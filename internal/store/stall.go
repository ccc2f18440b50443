package store

import (
	"context"
	"errors"
	"sync"
	"time"
)

var errStalled = errors.New("it takes no writes; another process may be holding it")

// stallCheckInterval is how often UnlessStalled looks.
const stallCheckInterval = 100 * time.Millisecond

// stallClock times how long the database has kept this process's writers waiting, to begin or to commit.
// Time in the queue behind each other does not count, since that queue moves.
type stallClock struct {
	mu      sync.Mutex
	waiting int // writers
	// since outlasts a writer that gives up, so that those behind it need not each wait as long again.
	since time.Time
}

// time runs a step of a writer whose turn it is.
func (c *stallClock) time(step func() error) error {
	c.mu.Lock()
	c.waiting++
	if c.since.IsZero() {
		c.since = time.Now()
	}
	c.mu.Unlock()

	err := step()

	c.mu.Lock()
	defer c.mu.Unlock()
	c.waiting--
	switch {
	case err != nil:
	case c.waiting > 0:
		c.since = time.Now()
	default:
		c.since = time.Time{}
	}
	return err
}

// stalledFor returns how long the present stall has lasted, or 0.
func (c *stallClock) stalledFor() time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.waiting == 0 {
		return 0
	}
	return time.Since(c.since)
}

// UnlessStalled runs work for someone who cannot wait long. It ends the work with a Failure once the database
// has let no write of this process through for as long as patience, counted from the work's start at the earliest.
func (s *Store) UnlessStalled(ctx context.Context, patience time.Duration, work func(context.Context) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go func() {
		next := time.NewTimer(patience)
		defer next.Stop()
		for {
			select {
			case <-ctx.Done():
				return
			case <-next.C:
			}
			if s.stall.stalledFor() >= patience {
				cancel(errStalled)
			}
			next.Reset(stallCheckInterval)
		}
	}()
	err := work(ctx)
	if err != nil && errors.Is(context.Cause(ctx), errStalled) {
		return failed("waiting to write", errStalled)
	}
	return err
}

// CheckWritable fails if the database is read-only, or stalls for as long as patience. It changes nothing.
func (s *Store) CheckWritable(ctx context.Context, patience time.Duration) error {
	if s.writersAtWork.Load() > 0 && s.stall.stalledFor() == 0 {
		return nil // This process is writing, and might only wait for itself.
	}
	limited, cancel := context.WithTimeout(ctx, patience+patience/2)
	defer cancel()
	err := s.UnlessStalled(limited, patience, func(ctx context.Context) error {
		return s.WritePart(ctx, func(tx *Tx) error {
			_, err := tx.count("WriteNothing")
			return err
		})
	})
	queuedBehindOwnWrites := limited.Err() != nil && ctx.Err() == nil && !errors.Is(err, errStalled)
	if queuedBehindOwnWrites {
		return nil
	}
	return err
}
