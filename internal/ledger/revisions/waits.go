package revisions

import (
	"context"

	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger"
)

// longestWaitSeconds allows for a clock change before the next full hour.
const longestWaitSeconds = 2 * civil.Hour

// Waits returns, by number, when the last change of each revision acts, if that is still to come.
func Waits(ctx context.Context, l *ledger.Ledger) (map[int64]civil.Instant, error) {
	log, err := Log(ctx, l)
	if err != nil {
		return nil, err
	}
	now := l.Now()
	replacedBy := log.Replacements()
	var recent []int64
	for _, entry := range log {
		if entry.At > now-longestWaitSeconds && replacedBy[entry.Number] == 0 {
			recent = append(recent, entry.Number)
		}
	}
	made, err := ChangesMade(ctx, l, recent...)
	waits := map[int64]civil.Instant{}
	for number, changes := range made {
		for _, change := range changes {
			if change.At > max(now, waits[number]) {
				waits[number] = change.At
			}
		}
	}
	return waits, err
}
