package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/pressly/goose/v3"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// applicationID is set by the first migration.
const applicationID = 0x504D5452

func openFile(ctx context.Context, path string, options Options) (*Store, error) {
	info, err := os.Stat(path)
	isNew := errors.Is(err, fs.ErrNotExist) || err == nil && info.Size() == 0
	switch {
	case isNew && !options.Create:
		return nil, ErrNoDatabase
	case isNew:
		err = touchPrivate(path)
	case err == nil && info.IsDir():
		err = errors.New("it is a folder")
	}
	if err != nil {
		return nil, err
	}
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	return openSQLite(ctx, url.URL{Scheme: "file", Path: absolute}, 0, options)
}

// OpenEmpty returns a database that lives in memory until it is closed.
func OpenEmpty(ctx context.Context) (*Store, error) {
	return openSQLite(ctx, url.URL{Scheme: "file", Opaque: ":memory:"}, 1, Options{})
}

// touchPrivate makes the file before SQLite would let everyone read it. Its journals take its mode and its owner.
func touchPrivate(path string) error {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	// What root creates in the service's folder must stay the service's.
	if folder, failure := os.Stat(filepath.Dir(path)); failure == nil && os.Geteuid() == 0 {
		if owner, ok := folder.Sys().(*syscall.Stat_t); ok && owner.Uid != 0 {
			err = file.Chown(int(owner.Uid), int(owner.Gid))
		}
	}
	return errors.Join(err, file.Chmod(0o600), file.Close())
}

// SQLite waits for a lock by sleeping ever longer, and so would miss the gaps between another process's short writes.
// So writers have connections that give up at once, and try again every writeRetryInterval.
const (
	patientMillis      = 2000
	writeRetryInterval = 2 * time.Millisecond
)

// Each write empties the readers' caches. The writer's stays, and holds the pages that every live minute rewrites.
const (
	readerCacheKiB = 2 << 10
	writerCacheKiB = 8 << 10
)

func connectSQLite(location url.URL, busyTimeoutMillis, cacheKiB int) (*sql.DB, error) {
	busyTimeout := fmt.Sprintf("busy_timeout(%d)", busyTimeoutMillis)
	cacheSize := fmt.Sprintf("cache_size(-%d)", cacheKiB)
	location.RawQuery = url.Values{
		"_txlock": {"immediate"}, // For migrations.
		"_pragma": {busyTimeout, cacheSize, "synchronous(FULL)", "foreign_keys(ON)", "journal_size_limit(67108864)"},
	}.Encode()
	return sql.Open("sqlite", location.String())
}

func openSQLite(ctx context.Context, location url.URL, maxConnections int, options Options) (*Store, error) {
	db, err := connectSQLite(location, patientMillis, readerCacheKiB)
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(maxConnections)
	s, migrator, err := newStore(sqliteDialect, db, options, resolveOnSQLite(), numberImportsOnSQLite())
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	// goose has no lock for SQLite. Of two processes that migrate at once one fails, and then finds the work done.
	for attempt := 1; ; attempt++ {
		err = s.migrateSQLite(ctx, db, migrator)
		if _, fromSQLite := errors.AsType[*sqlite.Error](err); !fromSQLite || attempt == 8 {
			break
		}
		time.Sleep(time.Duration(attempt) * 20 * time.Millisecond)
	}
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	readers := &sqlitePool{db: db}
	backend := sqliteBackend{readers: readers, writers: readers, busy: options.Busy}
	// A database in memory lives in its one connection.
	if maxConnections != 1 {
		forWriters, err := connectSQLite(location, 0, writerCacheKiB)
		if err != nil {
			return nil, errors.Join(err, db.Close())
		}
		readers.maxIdle = maxIdleSQLiteConnections
		backend.writers = &sqlitePool{db: forWriters, maxIdle: maxIdleSQLiteConnections}
	}
	s.backend = backend
	return s, nil
}

func (s *Store) migrateSQLite(ctx context.Context, db *sql.DB, migrator *goose.Provider) error {
	var id, foreignTables, version int64
	err := db.QueryRowContext(ctx, `SELECT application_id,
		(SELECT count(*) FROM sqlite_schema WHERE tbl_name NOT IN ('goose_db_version', 'sqlite_sequence'))
		FROM pragma_application_id`).Scan(&id, &foreignTables)
	switch {
	case err != nil:
		return err
	case id == applicationID:
		if err := db.QueryRowContext(ctx, s.queries["SchemaVersion"]).Scan(&version); err != nil {
			return err
		}
	case foreignTables > 0:
		return errors.New("it belongs to another program")
	}
	if version >= s.version {
		return s.checkVersion(version)
	}
	if _, err := db.ExecContext(ctx, `PRAGMA journal_mode = WAL`); err != nil {
		return err
	}
	return s.migrate(ctx, migrator)
}

type sqliteBackend struct {
	readers, writers *sqlitePool
	busy             func()
}

func (b sqliteBackend) close() error { return errors.Join(b.writers.close(), b.readers.close()) }

func (b sqliteBackend) begin(ctx context.Context, mode txMode) (connection, error) {
	pool, beginning := b.writers, "BEGIN IMMEDIATE"
	if mode == reading {
		pool, beginning = b.readers, "BEGIN"
	}
	began := time.Now()
	for {
		tx, err := beginOnSQLite(ctx, pool, beginning)
		if failure, ok := errors.AsType[*sqlite.Error](err); !ok || failure.Code()&0xff != sqlite3.SQLITE_BUSY {
			return tx, err
		}
		if time.Since(began) > patientMillis*time.Millisecond {
			call(b.busy)
			began = time.Now()
		}
		time.Sleep(writeRetryInterval)
	}
}
