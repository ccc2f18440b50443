package store

import (
	"maps"
	"slices"
	"strings"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/meter"
	"poolmeter/rating"
	"poolmeter/rating/pricing"
)

// The leader rates each pool's running hour every minute. Rows for each pool would cost more than all the rest of
// that minute's writes. So the pools of one lock share a row of the table running_hours, which a write replaces as
// it ends. What is in such a row is in neither rated_hours nor minutes.

// runningEntry is a pool's part of a row. running_format.go makes its two records.
type runningEntry struct {
	span civil.Span
	hour string
	// minutes is empty on the embedded database, and at the start of a chunk.
	minutes string
	// lastChunk is where the minutes start. It is not stored.
	lastChunk civil.Instant
}

// runningChange is one of two things. With an entry, it replaces the pool's. Without one, it takes the pool's out if
// that overlaps deleted.
type runningChange struct {
	pool    catalog.Key
	entry   *runningEntry
	deleted civil.Span
}

// PutRunningHour replaces an hour that was rated from a checkpoint, and the report schema's minutes since that.
func (t *Tx) PutRunningHour(pool catalog.Key, rated *rating.RatedDay, hour pricing.Period) error {
	lastChunk := hour.RatedUntil.Floor(meter.ChunkSeconds)
	entry := &runningEntry{span: hour.Span, hour: hourRecord(pool, rated.Day, hour), lastChunk: lastChunk}
	t.runningChanges = append(t.runningChanges, runningChange{pool: pool, entry: entry})
	if !t.HasReports() {
		return nil
	}
	if lastChunk < hour.RatedUntil {
		row := t.newMinutesRow(rated, civil.Span{From: lastChunk, To: hour.RatedUntil})
		entry.minutes = minutesRecord(pool, row)
	}
	wholeChunks := civil.Span{From: rated.FirstMeasured(), To: lastChunk}
	if wholeChunks.Empty() {
		return nil
	}
	if err := t.exec("DeleteMinutes", pool, wholeChunks.From, wholeChunks.To); err != nil {
		return err
	}
	return t.addMinutes(pool, rated, cutInto(wholeChunks, meter.ChunkSeconds))
}

func (t *Tx) deleteRunningHour(pool catalog.Key, span civil.Span) {
	t.runningChanges = append(t.runningChanges, runningChange{pool: pool, deleted: span})
}

// storeRunningHours makes the changes that the write has gathered.
func (t *Tx) storeRunningHours() error {
	if len(t.runningChanges) == 0 {
		return nil
	}
	changesOf := map[Subject][]runningChange{}
	for _, change := range t.runningChanges {
		subject := NameSubject(change.pool)
		changesOf[subject] = append(changesOf[subject], change)
	}
	subjects := slices.Sorted(maps.Keys(changesOf))
	rows, err := t.runningRows(subjects[0], subjects[len(subjects)-1])
	if err != nil {
		return err
	}
	for _, subject := range subjects {
		if !t.hasLocked(subject) {
			return errNotLocked
		}
		if err := t.changeRunningRow(subject, rows[subject], changesOf[subject]); err != nil {
			return err
		}
	}
	return nil
}

// unreadablePool stands for those of a row whose list of pools is damaged. The row's next write leaves it out.
const unreadablePool catalog.Key = ""

// runningRow has a row's entries. Their records are read only if they are needed, and are empty until then.
type runningRow map[catalog.Key]runningEntry

func (t *Tx) changeRunningRow(subject Subject, stored runningRow, changes []runningChange) error {
	row := make(runningRow, len(stored))
	maps.Copy(row, stored)
	delete(row, unreadablePool)
	for _, change := range changes {
		old, hasOld := row[change.pool]
		if change.entry == nil {
			if hasOld && old.span.Overlaps(change.deleted) {
				delete(row, change.pool)
			}
			continue
		}
		if old.span != change.entry.span {
			if err := t.makeRoomFor(change, old.span); err != nil {
				return err
			}
		}
		row[change.pool] = *change.entry
	}
	if maps.Equal(row, stored) {
		return nil
	}
	if err := t.readMissingRecords(subject, row); err != nil {
		return err
	}
	// On PostgreSQL, copying the rows in anew takes less memory than updating them from arrays.
	if err := t.exec("DeleteRunningHours", int64(subject)); err != nil || len(row) == 0 {
		return err
	}
	pools, hours, minutes := row.columns()
	return t.exec("AddRunningHours", int64(subject), pools, hours, minutes)
}

// makeRoomFor deletes what a rating from the facts has stored of the time that a new entry has. The entry before it
// has an empty span, unless the clock was set back, and then its earlier minutes go with it.
func (t *Tx) makeRoomFor(change runningChange, before civil.Span) error {
	hour := change.entry.span
	for _, span := range []civil.Span{before, hour.Clip(civil.Since(change.entry.lastChunk))} {
		if !t.HasReports() || span.Empty() {
			continue
		}
		if err := t.exec("DeleteMinutes", change.pool, span.From, span.To); err != nil {
			return err
		}
	}
	return t.deleteRatedHours(change.pool, hour)
}

// readMissingRecords completes the entries that the write leaves as they were. A live minute leaves none.
func (t *Tx) readMissingRecords(subject Subject, row runningRow) error {
	isMissing := func(entry runningEntry) bool { return entry.hour == "" }
	if !slices.ContainsFunc(slices.Collect(maps.Values(row)), isMissing) {
		return nil
	}
	var hourColumn, minutesColumn string
	err := t.each("RunningRecords", func(scan scanner) error { return scan(&hourColumn, &minutesColumn) }, int64(subject))
	if err != nil {
		return err
	}
	hours, minutes := recordsByPool(hourColumn), recordsByPool(minutesColumn)
	for pool, entry := range row {
		if isMissing(entry) {
			row[pool] = runningEntry{span: entry.span, hour: hours[pool], minutes: minutes[pool]}
		}
	}
	return nil
}

// runningRows reads only which pools and hours the rows have.
func (t *Tx) runningRows(from, to Subject) (map[Subject]runningRow, error) {
	rows := map[Subject]runningRow{}
	err := t.each("RunningPools", func(scan scanner) error {
		var subject int64
		var pools string
		err := scan(&subject, &pools)
		rows[Subject(subject)] = parseRunningPools(pools)
		return err
	}, int64(from), int64(to))
	return rows, err
}

// RunningHours has the hours that PutRunningHour has stored. Tx.Periods leaves them out, since they are always stale.
type RunningHours struct{ records map[catalog.Key]string }

// RunningHours returns those of all pools.
func (t *Tx) RunningHours() (*RunningHours, error) {
	running := &RunningHours{records: map[catalog.Key]string{}}
	err := t.each("RunningHours", func(scan scanner) error {
		var hours string
		err := scan(&hours)
		maps.Copy(running.records, recordsByPool(hours))
		return err
	})
	return running, err
}

// Of returns a pool's running hour, if it has one that starts in span.
func (r *RunningHours) Of(pool catalog.Key, span civil.Span) ([]pricing.Period, error) {
	record, found := r.records[pool]
	if !found {
		return nil, nil
	}
	hour, err := parseHourRecord(record)
	if err != nil || !span.Contains(hour.From) {
		return nil, failed("reading a running hour", err)
	}
	return []pricing.Period{hour}, nil
}

func (row runningRow) columns() (pools, hours, minutes string) {
	lines := newLineWriter()
	hourRecords := make([]string, 0, len(row))
	minuteRecords := make([]string, 0, len(row))
	for pool, entry := range row {
		lines.text(string(pool))
		lines.numbers(int64(entry.span.From), int64(entry.span.To))
		lines.endLine()
		hourRecords = append(hourRecords, entry.hour)
		if entry.minutes != "" {
			minuteRecords = append(minuteRecords, entry.minutes)
		}
	}
	return lines.finish(), strings.Join(hourRecords, betweenRecords), strings.Join(minuteRecords, betweenRecords)
}
