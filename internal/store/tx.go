package store

import (
	"database/sql/driver"
	"fmt"
	"strings"
	"unicode/utf8"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/meter"
)

// Tx is one transaction. It lives only as long as the function that it is passed to.
type Tx struct {
	conn    connection
	mode    txMode
	dialect dialect
	queries map[string]string
	fault   func() error
	// timed runs a step that can wait for other writers.
	timed func(step func() error) error

	// locked is in order.
	locked  []Subject
	changed map[Subject]civil.Span
	// newStale and runningChanges go to rows that many pools share, and so are written as the transaction ends.
	newStale       StaleTimes
	runningChanges []runningChange
	// draft takes the writes of a transaction on a snapshot.
	draft *Draft
	// trial is nil outside a dry run.
	trial *trial

	// longSteps is read when it is first needed.
	longSteps map[catalog.Key]meter.LongSteps
	// jobBounds is too.
	jobBounds map[catalog.Key]civil.Span
	// staged is too, and has each pool's in order.
	staged    map[stagedKey][]StagedRange
	readAhead *loadedRows
	// writtenFacts spans, for each pool, the hours for which what was read ahead is out of date.
	writtenFacts map[catalog.Key]civil.Span
	// minutesRoom serves one row of minutes after the other.
	minutesRoom []catalog.MilliCU

	recent *recentFacts
	// toKeep joins the recent facts after the commit.
	toKeep map[Subject]map[catalog.Key]keptRows
	// versions tell which recent facts are good. They are read when they are first needed after a lock.
	versions Versions
}

func (t *Tx) injectFault() error {
	if t.fault == nil {
		return nil
	}
	return failed("injected fault", t.fault())
}

// finishWrites makes those that were put off until the commit.
func (t *Tx) finishWrites() error {
	if t.mode == reading {
		return nil
	}
	if err := t.storeStale(); err != nil {
		return err
	}
	if err := t.storeRunningHours(); err != nil {
		return err
	}
	return t.raiseVersions()
}

// orNull is a time that is stored as NULL if it is civil.Never.
type orNull civil.Instant

// plainArguments reduces them to what the backends know: nil, civil.Instant, slices, and database/sql's own types.
func plainArguments(args []any) []any {
	for i, arg := range args {
		switch arg := arg.(type) {
		case orNull:
			args[i] = civil.Instant(arg)
			if civil.Instant(arg) == civil.Never {
				args[i] = nil
			}
		case string:
			// File names and servers' messages can hold any bytes, but PostgreSQL takes only text.
			if !utf8.ValidString(arg) || strings.Contains(arg, "\x00") {
				args[i] = strings.ReplaceAll(strings.ToValidUTF8(arg, "\ufffd"), "\x00", "\ufffd")
			}
		case catalog.Key:
			args[i] = string(arg)
		case nil, civil.Instant, int64, int32, int16, bool, []byte, []int64, []string, []catalog.Key:
		default:
			if converted, err := driver.DefaultParameterConverter.ConvertValue(arg); err == nil {
				args[i] = converted
			}
		}
	}
	return args
}

func (t *Tx) exec(name string, args ...any) error {
	if t.draft != nil {
		return t.draft.add(name, plainArguments(args))
	}
	if err := t.injectFault(); err != nil {
		return err
	}
	return failed(name, t.conn.exec(statement{name, t.queries[name]}, plainArguments(args)))
}

// count runs a statement, and returns how many rows it changed.
func (t *Tx) count(name string, args ...any) (int64, error) {
	if t.draft != nil {
		return 0, ErrNeedsLock
	}
	if err := t.injectFault(); err != nil {
		return 0, err
	}
	changed, err := t.conn.count(statement{name, t.queries[name]}, plainArguments(args))
	return changed, failed(name, err)
}

// scanner reads the current row into its arguments.
type scanner func(dest ...any) error

// each runs a statement, and hands over each row. No other statement may run meanwhile.
func (t *Tx) each(name string, row func(scan scanner) error, args ...any) error {
	return failed(name, t.conn.query(statement{name, t.queries[name]}, plainArguments(args), row))
}

// rowReader fills a value from the current row.
type rowReader[T any] = func(scan scanner, into *T) error

// query runs a statement, and reads each row with read.
func query[T any](t *Tx, name string, read rowReader[T], args ...any) (results []T, err error) {
	err = t.each(name, func(scan scanner) error {
		var result T
		err := read(scan, &result)
		results = append(results, result)
		return err
	}, args...)
	if err != nil {
		return nil, err
	}
	return results, nil
}

// first is query for a statement that returns at most one row.
func first[T any](t *Tx, name string, read rowReader[T], args ...any) (result T, found bool, err error) {
	results, err := query(t, name, read, args...)
	if len(results) == 0 {
		return result, false, err
	}
	return results[0], true, nil
}

// value is first for a single column.
func value[T any](t *Tx, name string, args ...any) (result T, found bool, err error) {
	return first(t, name, func(scan scanner, into *T) error { return scan(into) }, args...)
}

// instantColumn reads NULL as civil.Never.
type instantColumn civil.Instant

func (c *instantColumn) Scan(source any) error {
	switch source := source.(type) {
	case nil:
		*c = instantColumn(civil.Never)
	case int64:
		*c = instantColumn(source)
	case interface{ Unix() int64 }:
		*c = instantColumn(source.Unix())
	default:
		return fmt.Errorf("a time is stored as %T", source)
	}
	return nil
}
