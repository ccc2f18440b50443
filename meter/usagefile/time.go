package usagefile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/refusal"
	"poolmeter/meter"
)

const maxListedZones = 8

// timeReader reads the times of one file. Rows mostly repeat the time of the row before, so it keeps the last one.
type timeReader struct {
	column     column
	table      *table
	file       *file
	now        civil.Instant
	headerZone string

	written writtenTime
	stamp   civil.Stamp
	// at is the last time's instant, unless it needs the zone that the catalog gives to the row's pool or account.
	at           civil.Instant
	needsCatalog bool
	// placedFor is the pool on whose clock at was last worked out.
	placedFor *poolState
	// placedIn is the last zone that a time without an offset was read in.
	placedIn *civil.Zone

	lastZoneName string
	lastZone     *civil.Zone
	lastZoneErr  error
}

// writtenTime is the cells that give a row's time.
type writtenTime struct{ time, date, zone string }

func newTimeReader(im *Import, f *file, t *table) *timeReader {
	return newTimeReaderFor(timeColumn, im, f, t)
}

func newTimeReaderFor(c column, im *Import, f *file, t *table) *timeReader {
	_, headerZone := cutZone(t.header.cells[t.positions[c]])
	return &timeReader{column: c, table: t, file: f, now: im.now, headerZone: headerZone}
}

func (r *timeReader) read(cells []string) error {
	t := r.table
	clock, date, zone := t.cell(cells, r.column), t.cell(cells, dateColumn), t.cell(cells, zoneColumn)
	if clock != "" && clock == r.written.time && date == r.written.date && zone == r.written.zone {
		return nil
	}
	r.written = writtenTime{time: clock, date: date, zone: zone}
	r.needsCatalog = false
	r.placedFor = nil
	if err := r.parse(); err != nil {
		r.written = writtenTime{}
		return err
	}
	return nil
}

// text joins the date and the time of day, where they are in two columns.
func (w writtenTime) text() string {
	if w.date == "" {
		return w.time
	}
	// A workbook has a time of day as a fraction of the day.
	fraction, err := strconv.ParseFloat(strings.Replace(w.time, ",", ".", 1), 64)
	if err == nil && civil.IsSerial(w.date) && fraction < 1 {
		return w.date + strings.TrimPrefix(strconv.FormatFloat(fraction, 'f', -1, 64), "0")
	}
	return w.date + " " + w.time
}

func (r *timeReader) parse() error {
	text := r.written.text()
	err := r.parseStamp(text)
	if errors.Is(err, civil.ErrAmbiguousZone) {
		withoutName, abbreviation := civil.CutZoneName(text)
		if err := r.parseStamp(withoutName); err != nil {
			return err
		}
		return r.placeByAbbreviation(abbreviation)
	}
	if err != nil {
		return err
	}
	_, hasOffset := r.stamp.Absolute()
	switch {
	case hasOffset || r.stamp.Zone != nil:
		return r.place(r.stamp.Zone)
	case r.written.zone != "" && !isNull(r.written.zone):
		return r.placeByColumn()
	case r.headerZone != "":
		return r.placeByHeader()
	case r.table.zone != nil:
		return r.placeIn(r.table.zone, meter.ZoneFromOption)
	}
	r.needsCatalog = true
	return nil
}

func (r *timeReader) parseStamp(text string) (err error) {
	if civil.IsSerial(text) {
		r.stamp, err = civil.ParseSerial(text, cmp.Or(r.table.serialEpoch, civil.SerialEpoch))
	} else {
		r.stamp, err = civil.ParseStamp(text, r.table.DateOrder)
	}
	switch {
	case err == nil:
		return nil
	case text == "":
		return errors.New("it has no time")
	case withExponent.MatchString(text):
		return r.refuse("%w", errRounded)
	case errors.Is(err, civil.ErrAmbiguousDate):
		return r.refuse("%w", err).With(giveDateOrder)
	}
	return r.refuse("%w", err)
}

// placeByColumn lets no option stand in for a name that cannot be read, since each row may have another.
func (r *timeReader) placeByColumn() error {
	name := r.written.zone
	zone, err := r.parseZone(name)
	if errors.Is(err, civil.ErrAmbiguousZone) {
		return r.placeByAbbreviation(name)
	}
	if err != nil {
		header := r.table.headerAt(r.table.positions[zoneColumn])
		return r.refuse("has no offset, and its zone %s %w", catalog.Quote(name), err).With(ignore(header), giveTimezone)
	}
	return r.placeIn(zone, meter.ZoneFromColumn)
}

func (r *timeReader) placeByHeader() error {
	zone, err := r.parseZone(r.headerZone)
	switch {
	case err == nil:
		return r.placeIn(zone, meter.ZoneFromHeader)
	case r.table.zone != nil:
		return r.placeIn(r.table.zone, meter.ZoneFromOption)
	}
	return r.refuse("has no offset, and the header's zone %s %w", catalog.Quote(r.headerZone), err).With(giveTimezone)
}

// placeByAbbreviation reads a time such as "2026-10-25 02:30 CET" in the zone that was given, which must use that name.
func (r *timeReader) placeByAbbreviation(name string) error {
	zone := r.table.zone
	if zone == nil {
		return r.refuse("is in %s, which %w", name, civil.ErrAmbiguousZone).With(giveTimezone)
	}
	wall, _ := r.stamp.Absolute()
	first, _ := r.stamp.In(zone)
	// In an hour that repeats, the name tells the second time from the first.
	for _, near := range []civil.Instant{first, first + 2*civil.Hour} {
		nameNear, offset := zone.Time(near).Zone()
		at := wall.Add(-int64(offset))
		nameAt, _ := zone.Time(at).Zone()
		if nameNear == name && nameAt == name {
			r.noteZone(zone, meter.ZoneFromOption)
			r.placedIn = zone
			return r.accept(at)
		}
	}
	return r.refuse("is in %s, but the time in %s is not called that then", name, zone).With(giveTimezone)
}

// parseZone keeps its last answer, since most rows have the same zone.
func (r *timeReader) parseZone(name string) (*civil.Zone, error) {
	if name != r.lastZoneName {
		r.lastZoneName = name
		r.lastZone, r.lastZoneErr = civil.ParseZone(name)
	}
	return r.lastZone, r.lastZoneErr
}

// readForPool is read and then forPool.
func (r *timeReader) readForPool(cells []string, pool *poolState) (civil.Instant, error) {
	if err := r.read(cells); err != nil {
		return 0, err
	}
	return r.forPool(pool)
}

// forPool returns the last time read, on a pool's clock unless the file names another.
func (r *timeReader) forPool(pool *poolState) (civil.Instant, error) {
	if !r.needsCatalog || r.placedFor == pool {
		return r.at, nil
	}
	// The zone can change with the catalog, so look it up twice: roughly, then at the instant found.
	roughly, _ := r.stamp.Absolute()
	roughly, _ = r.stamp.In(pool.timeline.Near(roughly).Zone)
	r.placedFor = nil
	at, err := r.forZone(pool.timeline.Near(roughly).Zone)
	if err == nil {
		r.placedFor = pool
	}
	return at, err
}

// forZone returns the last time read, in a zone of the catalog unless the file names another.
func (r *timeReader) forZone(zone *civil.Zone) (civil.Instant, error) {
	if !r.needsCatalog {
		return r.at, nil
	}
	err := r.placeIn(zone, meter.ZoneFromCatalog)
	return r.at, err
}

func (r *timeReader) placeIn(zone *civil.Zone, origin meter.ZoneOrigin) error {
	r.noteZone(zone, origin)
	return r.place(zone)
}

// place sets at. The zone may be nil for a stamp with an offset.
func (r *timeReader) place(zone *civil.Zone) error {
	r.placedIn = zone
	at, repeated := r.stamp.In(zone)
	if repeated {
		return r.refuse("is ambiguous: the clock in %s reads it twice that day; add its offset, like %s",
			zone, zone.Time(at).Format(time.RFC3339))
	}
	return r.accept(at)
}

func (r *timeReader) accept(at civil.Instant) error {
	if at > r.now {
		return r.refuse("is in the future; it is now %s", r.now)
	}
	r.at = at
	return nil
}

func (r *timeReader) noteZone(zone *civil.Zone, origin meter.ZoneOrigin) {
	source := meter.ZoneSource{Zone: zone.String(), From: origin}
	if len(r.file.Zones) < maxListedZones && !slices.Contains(r.file.Zones, source) {
		r.file.Zones = append(r.file.Zones, source)
	}
}

// refuse takes words that follow the quoted time.
func (r *timeReader) refuse(format string, args ...any) *refusal.Error {
	return refusal.Invalid.Errorf("%s %s %w", r.column, catalog.Quote(r.written.text()), fmt.Errorf(format, args...))
}
