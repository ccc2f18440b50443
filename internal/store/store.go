// Package store is the database, and nothing else. The rules of what is written when are in package ledger.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"sync/atomic"

	"github.com/pressly/goose/v3"

	schema "poolmeter/sql"
)

// ErrNoDatabase is returned by Open for a database that has not been created.
var ErrNoDatabase = errors.New("there is no database")

var errDamaged = errors.New("the stored data is damaged")

// IsDamage reports whether an error is about a stored value that cannot be read.
func IsDamage(err error) bool { return errors.Is(err, errDamaged) }

// Failure is an error of the database, as opposed to a refusal of what was asked. The same call may succeed later.
type Failure struct{ error }

func (f Failure) Unwrap() error { return f.error }

func failed(doing string, err error) error {
	if _, wrapped := errors.AsType[Failure](err); err == nil || wrapped {
		return err
	}
	return Failure{fmt.Errorf("database, %s: %w", doing, err)}
}

// Options say how to open a database.
type Options struct {
	// Create makes the database if there is none, and Created is then called.
	Create  bool
	Created func()
	// Upgraded is called if this process migrated a database of an earlier version.
	Upgraded func()
	// Patient opens a server that cannot be reached yet. Calls fail until it can.
	Patient bool
	// Client names this process to the server. A daemon must use its name as a lease holder.
	Client string
	// Busy is called when a write has to wait for another process.
	Busy func()
	// Fault, for tests, is called before each statement of a write, and before and after its commit.
	// An error ends the write there.
	Fault func() error
	// BeforeTransaction, for tests, is called before each read and write begins. It may run others meanwhile.
	BeforeTransaction func(context.Context)
}

// backend is one kind of database.
type backend interface {
	begin(ctx context.Context, mode txMode) (connection, error)
	close() error
}

// txMode is what a transaction may do.
type txMode int

const (
	reading     txMode = iota
	writing            // as the only writer
	writingPart        // beside others, to what it locks
	leasing            // only to the lease, which must not wait for writers where the database allows
)

// runner runs statements.
type runner interface {
	// exec may put the statement off until the next call that has a result.
	exec(s statement, args []any) error
	count(s statement, args []any) (changed int64, err error)
	query(s statement, args []any, row func(scanner) error) error
}

// connection is one transaction of a backend.
type connection interface {
	runner
	commit() error
	rollback()
}

// statement is SQL, with its name if it is from the query files.
type statement struct{ name, text string }

// Store is an open database.
type Store struct {
	backend backend
	dialect dialect
	options Options
	queries map[string]string
	version int64 // of the newest migration
	// turn lets this process's writers queue up in order, instead of competing for the database's lock.
	turn chan struct{}
	// partTurns does so for those that can run side by side.
	partTurns chan struct{}
	stall     stallClock
	// writersAtWork counts those that have begun their transactions.
	writersAtWork atomic.Int64
	recent        recentFacts
}

// Open opens the embedded database at a path, or the one at a postgres:// URL, and brings its schema up to date.
func Open(ctx context.Context, location string, options Options) (s *Store, err error) {
	switch scheme, _, isURL := strings.Cut(location, "://"); {
	case !isURL && !mistypedURL.MatchString(location):
		s, err = openFile(ctx, location, options)
	case scheme == "postgres" || scheme == "postgresql":
		s, err = openPostgres(ctx, location, options)
	default:
		return nil, errors.New("the database must be a file path or a postgres:// URL")
	}
	if errors.Is(err, ErrNoDatabase) {
		return nil, fmt.Errorf("%w at %s", err, Redact(location))
	} else if err != nil {
		return nil, fmt.Errorf("opening the database %s: %w", Redact(location), err)
	}
	return s, nil
}

// mistypedURL finds what is meant for PostgreSQL, may hold a password, and must not become a file's name.
var mistypedURL = regexp.MustCompile(`^postgres(ql)?:|(^|\s)(host|password|dbname|user)\s*=`)

// Redact returns a location without its secrets, for messages.
func Redact(location string) string {
	if !strings.Contains(location, "://") {
		return location
	}
	u, err := url.Parse(location)
	// An unescaped character in a password can push its rest into any other part.
	if err != nil || strings.Contains(u.Path+u.RawQuery+u.Fragment, "@") {
		return "(URL not shown)"
	}
	return (&url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path}).String()
}

func newStore(
	kind dialect, db *sql.DB, options Options, more ...goose.ProviderOption,
) (*Store, *goose.Provider, error) {
	queries, err := schema.Queries(kind.folder)
	if err != nil {
		return nil, nil, err
	}
	files, err := schema.Migrations(kind.folder)
	if err != nil {
		return nil, nil, err
	}
	migrator, err := goose.NewProvider(kind.goose, db, files, more...)
	if err != nil {
		return nil, nil, err
	}
	sources := migrator.ListSources()
	newest := sources[len(sources)-1].Version
	s := &Store{
		dialect: kind, options: options, queries: queries, version: newest,
		turn: make(chan struct{}, 1), partTurns: make(chan struct{}, maxPartWriters),
	}
	return s, migrator, nil
}

func (s *Store) checkVersion(stored int64) error {
	if stored > s.version {
		return fmt.Errorf("its schema is version %d, but this poolmeter knows only up to %d: upgrade poolmeter",
			stored, s.version)
	}
	return nil
}

// migrate applies the migrations that are due, and tells the options' hooks.
func (s *Store) migrate(ctx context.Context, migrator *goose.Provider) error {
	applied, err := migrator.Up(ctx)
	switch {
	case err != nil || len(applied) == 0:
	case applied[0].Source.Version == 1:
		call(s.options.Created)
	default:
		call(s.options.Upgraded)
	}
	return err
}

func call(hook func()) {
	if hook != nil {
		hook()
	}
}

// Close closes the database.
func (s *Store) Close() error { return s.backend.close() }

// Read runs fn on a consistent snapshot. It never waits for a writer.
func (s *Store) Read(ctx context.Context, fn func(*Tx) error) error { return s.run(ctx, reading, fn) }

func (s *Store) beforeTransaction(ctx context.Context) {
	if s.options.BeforeTransaction != nil {
		s.options.BeforeTransaction(ctx)
	}
}

func (s *Store) run(ctx context.Context, mode txMode, fn func(*Tx) error) error {
	s.beforeTransaction(ctx)
	untimed := func(step func() error) error { return step() }
	return s.runTimed(ctx, mode, untimed, fn)
}

// runTimed begins, locks and commits through timed, since those are the steps that can wait for others.
func (s *Store) runTimed(ctx context.Context, mode txMode, timed func(func() error) error, fn func(*Tx) error) error {
	var conn connection
	err := timed(func() (err error) {
		conn, err = s.backend.begin(ctx, mode)
		return err
	})
	if err != nil {
		return failed("starting a transaction", err)
	}
	defer conn.rollback()
	tx := &Tx{conn: conn, mode: mode, timed: timed, dialect: s.dialect, queries: s.queries, recent: &s.recent}
	if mode != reading {
		tx.fault = s.options.Fault
	}
	// A newer binary may have migrated the database since this one opened it.
	stored, _, err := value[int64](tx, "SchemaVersion")
	if err != nil {
		return err
	}
	if err := s.checkVersion(stored); err != nil {
		return failed("checking", err)
	}
	if err := fn(tx); err != nil {
		return err
	}
	if err := tx.finishWrites(); err != nil {
		return err
	}
	if err := tx.injectFault(); err != nil {
		return err
	}
	if err := timed(conn.commit); err != nil {
		return failed("committing", errors.Join(err, ctx.Err()))
	}
	tx.keepCommitted()
	return tx.injectFault()
}
