package usagefile

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/meter"
)

// maxScans bounds one import, since its scans are held in memory.
const maxScans = 500_000

// scanReader reads a file of jobs on the default queue.
type scanReader struct {
	im      *Import
	table   *table
	file    meter.ScanFile
	earlier int // scans in the files before
	rows    map[job]scanRow
}

type job struct {
	account catalog.Key
	id      string
}

type scanRow struct{ index, line int }

func newScanReader(im *Import, name string, t *table) (*scanReader, error) {
	for _, column := range []string{"time", "job_id", "bytes", "status"} {
		if t.column(column) < 0 {
			return nil, t.lacks(column)
		}
	}
	r := &scanReader{im: im, table: t, file: meter.ScanFile{From: name}, rows: map[job]scanRow{}}
	for _, file := range im.scans {
		r.earlier += len(file.Scans)
	}
	return r, t.refuseNearly("account", "team")
}

func (r *scanReader) read(cells []string, line int) error {
	scan, err := r.parse(cells)
	if err != nil {
		return err
	}
	first, seen := r.rows[job{scan.Account, scan.JobID}]
	switch {
	case !seen && r.earlier+len(r.rows) >= maxScans:
		return fmt.Errorf("it is over the limit of %d scans in one import", maxScans)
	case !seen:
		r.rows[job{scan.Account, scan.JobID}], r.file.Scans = scanRow{len(r.file.Scans), line}, append(r.file.Scans, scan)
	case r.file.Scans[first.index].Same(scan):
		r.file.Repeated++
		r.file.Scans[first.index].Team = r.file.Scans[first.index].Team.Respell(scan.Team)
	default:
		return fmt.Errorf("job %s has other values in row %d", catalog.Quote(scan.JobID), first.line)
	}
	return nil
}

func (r *scanReader) finish(string) error {
	r.im.scans = append(r.im.scans, r.file)
	return nil
}

func (r *scanReader) parse(cells []string) (scan meter.Scan, err error) {
	if width := len(r.table.header); len(cells) > width && strings.Join(cells[width:], "") != "" {
		return scan, fmt.Errorf("it has %d cells, but the header has %d; put a number with commas in quotes", len(cells), width)
	}
	text := func(column string) string { return strings.Clone(cell(cells, r.table.column(column))) }
	bad := func(column string, err error) (meter.Scan, error) {
		return scan, fmt.Errorf("%s %s %w", column, catalog.Quote(text(column)), err)
	}
	if scan.Account = catalog.DefaultAccount.Key; text("account") != "" {
		if scan.Account, err = r.im.history.FindAccount(text("account")); err != nil {
			return scan, err
		}
	} else if _, err := r.im.history.FindAccount(catalog.DefaultAccount.Text); err != nil {
		return scan, err
	}
	id, err := catalog.ParseName(text("job_id"))
	if err == nil && rounded.MatchString(id.Text) {
		err = errRounded
	}
	if scan.JobID = id.Text; err != nil {
		return bad("job_id", err)
	}
	if scan.Status, err = meter.ParseJobStatus(text("status")); err != nil {
		return bad("status", err)
	}
	if text("bytes") != "" || scan.Status.Pays() {
		if scan.Bytes, err = parseBytes(text("bytes")); err != nil {
			return bad("bytes", err)
		}
	}
	if scan.Team, err = catalog.ParseTeam(text("team")); err != nil {
		return bad("team", err)
	}
	stamp, err := r.im.stamp(text("time"))
	if err != nil {
		return scan, err
	}
	if scan.At, err = r.im.instant(text("time"), stamp, r.im.history.Account(scan.Account, civil.Never).Zone); err != nil {
		return scan, err
	}
	return scan, scan.Priced(r.im.history)
}

var (
	rounded    = regexp.MustCompile(`^\d(?:[.,](\d+))?[eE]\+0?(\d+)$`)
	errRounded = errors.New("looks rounded by a spreadsheet; format the column as text, or as a number with all its digits")

	// Bytes are whole, so a mark before three digits groups thousands, and any other may only come before zeros.
	wholeNumber = regexp.MustCompile(`^\+?(\d+|[1-9]\d{0,2}(?:(?:,\d\d)*[,. '’\x{a0}\x{202f}]\d{3})+)(?:[.,]0*)??$`)
	notDigit    = regexp.MustCompile(`\D`)
)

func parseBytes(text string) (int64, error) {
	// An exponent does no harm if every digit is there.
	if m := rounded.FindStringSubmatch(text); m != nil && m[2] == strconv.Itoa(len(m[1])) {
		text = text[:1] + m[1]
	}
	m := wholeNumber.FindStringSubmatch(text)
	switch {
	case rounded.MatchString(text):
		return 0, errRounded
	case m == nil:
		return 0, errors.New("is not a whole number of at least 0")
	}
	bytes, err := strconv.ParseInt(notDigit.ReplaceAllString(m[1], ""), 10, 64)
	if err != nil || bytes > meter.MaxScanBytes {
		return 0, errors.New("is above the limit of 1 PiB")
	}
	return bytes, nil
}
