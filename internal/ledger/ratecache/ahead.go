package ratecache

import (
	"context"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"

	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger"
)

const (
	// secondsPerGroup is about as much as one step rates of pools with ten queues.
	secondsPerGroup = 1600 * civil.Hour
	groupsAtOnce    = 3
)

// RateAhead is Rate for a command whose user is waiting. It rates the next pools while others are being stored.
// They are still stored in order, since an index that grows in the middle takes twice the room.
func RateAhead(ctx context.Context, l *ledger.Ledger, wanted Wanted) error {
	var running errgroup.Group
	running.SetLimit(groupsAtOnce)
	inTurn := l
	for _, group := range inGroups(wanted) {
		stored := make(chan struct{})
		own := inTurn
		running.Go(func() error {
			defer close(stored)
			return Rate(ctx, own, group)
		})
		inTurn = l.After(stored)
	}
	return running.Wait()
}

// inGroups cuts the pools, in their order, into groups that take about one step each.
func inGroups(wanted Wanted) []Wanted {
	var groups []Wanted
	var seconds int64
	for _, pool := range slices.Sorted(maps.Keys(wanted)) {
		own := wanted[pool].SecondsIn(civil.Always)
		if len(groups) == 0 || seconds+own > secondsPerGroup {
			groups = append(groups, Wanted{})
			seconds = 0
		}
		groups[len(groups)-1][pool] = wanted[pool]
		seconds += own
	}
	return groups
}
