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
	times   *timeReader
	file    meter.ScanFile
	earlier int // scans in the files before
	rows    map[job]scanRow
}

type job struct {
	account catalog.Key
	id      string
}

type scanRow struct{ index, line int }

func newScanReader(im *Import, f *file, t *table) *scanReader {
	r := &scanReader{
		im:    im,
		table: t,
		times: newTimeReader(im, f, t),
		file:  meter.ScanFile{From: f.givenName},
		rows:  map[job]scanRow{},
	}
	for _, file := range im.scans {
		r.earlier += len(file.Scans)
	}
	return r
}

func (r *scanReader) preview([]row) {}

func (r *scanReader) read(next row) error {
	scan, err := r.parse(next.cells)
	if err != nil {
		return err
	}
	key := job{account: scan.Account, id: scan.JobID}
	first, seen := r.rows[key]
	if !seen {
		if r.earlier+len(r.rows) >= maxScans {
			return fmt.Errorf("it is over the limit of %d scans in one import", maxScans)
		}
		r.rows[key] = scanRow{index: len(r.file.Scans), line: next.line}
		r.file.Scans = append(r.file.Scans, scan)
		return nil
	}
	earlier := &r.file.Scans[first.index]
	if !earlier.Same(scan) {
		return fmt.Errorf("job %s has other values in row %d", catalog.Quote(scan.JobID), first.line)
	}
	earlier.Team = earlier.Team.Respell(scan.Team)
	r.file.Repeated++
	return nil
}

func (r *scanReader) finish() error {
	r.im.scans = append(r.im.scans, r.file)
	return nil
}

func (r *scanReader) parse(cells []string) (scan meter.Scan, err error) {
	if err := r.table.checkSurplus(cells, nil); err != nil {
		return scan, fmt.Errorf("%w; put a number with commas in quotes", err)
	}
	// A scan outlives its row, whose cells share one string.
	text := func(c column) string { return strings.Clone(r.table.cell(cells, c)) }
	about := func(c column, err error) error { return fmt.Errorf("%s %s %w", c, catalog.Quote(text(c)), err) }

	scan.Account, err = r.account(text(accountColumn))
	if err != nil {
		return scan, err
	}
	scan.JobID, err = parseJobID(text(jobColumn))
	if err != nil {
		return scan, about(jobColumn, err)
	}
	scan.Status, err = meter.ParseJobStatus(text(statusColumn))
	if err != nil {
		return scan, about(statusColumn, err)
	}
	bytes := text(bytesColumn)
	if scan.Status.Pays() || !isEmptyValue(bytes) {
		scan.Bytes, err = parseBytes(bytes)
		if err != nil {
			return scan, about(bytesColumn, err)
		}
	}
	scan.Team, err = r.im.names.team(text(teamColumn))
	if err != nil {
		return scan, about(teamColumn, err)
	}
	if err := r.times.read(cells); err != nil {
		return scan, err
	}
	scan.At, err = r.times.forZone(r.im.history.Account(scan.Account, civil.Never).Zone)
	if err != nil {
		return scan, err
	}
	return scan, scan.Priced(r.im.history)
}

func (r *scanReader) account(text string) (catalog.Key, error) {
	if text != "" {
		account, err := r.im.history.FindAccount(text)
		if err == nil || !isNull(text) {
			return account, err
		}
	}
	return r.im.history.FindAccount(catalog.DefaultAccount.Text)
}

var (
	// Its groups are the decimals and the exponent.
	withExponent = regexp.MustCompile(`^\d(?:[.,](\d+))?[eE]\+0?(\d+)$`)
	errRounded   = errors.New("looks rounded by a spreadsheet; " +
		"format the column as text, or as a number with all its digits")

	// Bytes are whole, so a mark before three digits groups thousands, and any other may only come before zeros.
	wholeNumber = regexp.MustCompile(`^\+?(\d+|[1-9]\d{0,2}(?:(?:,\d\d)*[,.` + groupMark + `]\d{3})+)(?:[.,]0*)??$`)
	notDigit    = regexp.MustCompile(`\D`)
)

func parseJobID(text string) (string, error) {
	if isNull(text) {
		text = ""
	}
	id, err := catalog.ParseName(text)
	if err == nil && withExponent.MatchString(id.Text) {
		return "", errRounded
	}
	return id.Text, err
}

func parseBytes(text string) (int64, error) {
	scientific := withExponent.FindStringSubmatch(text)
	if scientific != nil {
		decimals, exponent := scientific[1], scientific[2]
		// An exponent does no harm if every digit is there.
		if exponent != strconv.Itoa(len(decimals)) {
			return 0, errRounded
		}
		text = text[:1] + decimals
	}
	match := wholeNumber.FindStringSubmatch(text)
	if match == nil {
		return 0, errors.New("is not a whole number of at least 0")
	}
	bytes, err := strconv.ParseInt(notDigit.ReplaceAllString(match[1], ""), 10, 64)
	if err != nil || bytes > meter.MaxScanBytes {
		return 0, errors.New("is above the limit of 1 PiB")
	}
	return bytes, nil
}
