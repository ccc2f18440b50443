package ratecache

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"poolmeter/internal/ledger"
)

// raterCount lets one rater work out hours while the database stores another's. More would lengthen the queue
// in which other writers wait on SQLite.
const raterCount = 2

// RateSideBySide is Rate for a command whose user is waiting. It uses more than one core.
func RateSideBySide(ctx context.Context, l *ledger.Ledger, wanted Wanted) error {
	var shares [raterCount]Wanted
	for i, pool := range slices.Sorted(maps.Keys(wanted)) {
		if i < raterCount {
			shares[i] = Wanted{}
		}
		shares[i%raterCount][pool] = wanted[pool]
	}
	var failures [raterCount]error
	var raters sync.WaitGroup
	for i, share := range shares {
		raters.Go(func() { failures[i] = Rate(ctx, l, share) })
	}
	raters.Wait()
	return errors.Join(failures[:]...)
}
