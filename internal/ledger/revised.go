package ledger

import (
	"reflect"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
)

// markRevised marks stale whatever the next history rates differently.
func (s *session) markRevised(after *catalog.History) error {
	if err := s.tx.ReportNames(after); err != nil {
		return err
	}
	gainedLife := civil.Never
	for _, was := range s.history.Pools() {
		if from := catalog.FirstDifference(was, after.Pool(was.Name.Key)); from != civil.Never {
			if err := s.disturbPool(was, sinceRunBefore(from)); err != nil {
				return err
			}
		}
		if after.Pool(was.Name.Key) == nil {
			if err := s.tx.DeleteTallies(was.Name.Key, civil.Always); err != nil {
				return err
			}
		}
	}
	for _, pool := range after.Pools() {
		was := s.history.Pool(pool.Name.Key)
		from := catalog.FirstDifference(was, pool)
		if from == civil.Never {
			continue
		}
		if err := s.markStale(pool, sinceRunBefore(from)); err != nil {
			return err
		}
		var lived civil.Set
		if was != nil {
			lived = was.Life
		}
		if gained := pool.Life.Intersect(lived.Gaps(civil.Until(s.now))); len(gained) > 0 {
			gainedLife = min(gainedLife, gained[0].From)
		}
	}
	if gainedLife == civil.Never {
		return nil
	}
	// Sources dropped the series of a pool that the catalog did not have then.
	return s.tx.RewindFeeds(replayFrom(gainedLife, s.now))
}

// sinceRunBefore is the time that a change at t can reach: it can alter the run, the hour and the day that it falls in.
func sinceRunBefore(t civil.Instant) civil.Span {
	return civil.Since(max(civil.Dawn, t-2*civil.Day))
}

// markRepriced marks the closed months whose scans a revision at t gives another price.
func (s *session) markRepriced(after *catalog.History, t civil.Instant) error {
	span := civil.Since(t)
	if next := after.After(t); next != nil {
		span.To = next.At
	}
	for _, key := range after.Accounts() {
		if !reflect.DeepEqual(s.history.ScanPrice(key, t), after.ScanPrice(key, t)) {
			if err := s.disturb(key, span); err != nil {
				return err
			}
		}
	}
	return nil
}
