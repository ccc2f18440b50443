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
	"strings"
	"time"

	"github.com/pressly/goose/v3"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	schema "poolmeter/sql"
)

// applicationID is set by the first migration.
const applicationID = 0x504D5452

// ErrNoDatabase is returned by Open for a database that has not been created.
var ErrNoDatabase = errors.New("there is no database")

// Open opens the database at a path, and brings its schema up to date. Only with create does it make a new one.
func Open(ctx context.Context, path string, create bool) (*Store, error) {
	if strings.Contains(path, "://") {
		return nil, errors.New("the database must be a file path: this version has no PostgreSQL back end")
	}
	info, err := os.Stat(path)
	isNew := errors.Is(err, fs.ErrNotExist) || err == nil && info.Size() == 0
	switch {
	case isNew && !create:
		return nil, fmt.Errorf("%w at %s", ErrNoDatabase, path)
	case isNew:
		// SQLite would let everyone read the file. Its journals take the mode that the file has.
		err = touchPrivate(path)
	case err == nil && info.IsDir():
		err = errors.New("it is a folder")
	}
	if err != nil {
		return nil, fmt.Errorf("opening the database %s: %w", path, err)
	}
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	s, err := openSQLite(ctx, url.URL{Scheme: "file", Path: filepath.ToSlash(absolute)}, 0)
	if err != nil {
		return nil, fmt.Errorf("opening the database %s: %w", path, err)
	}
	s.Created = isNew
	return s, nil
}

// OpenEmpty returns a database that lives in memory until it is closed.
func OpenEmpty(ctx context.Context) (*Store, error) {
	return openSQLite(ctx, url.URL{Scheme: "file", Opaque: ":memory:"}, 1)
}

func touchPrivate(path string) error {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(file.Chmod(0o600), file.Close())
}

func openSQLite(ctx context.Context, location url.URL, maxConnections int) (*Store, error) {
	location.RawQuery = url.Values{
		"_txlock": {"immediate"},
		"_pragma": {"busy_timeout(2000)", "synchronous(FULL)", "foreign_keys(ON)", "journal_size_limit(67108864)"},
	}.Encode()
	db, err := sql.Open("sqlite", location.String())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(maxConnections)
	// goose has no lock for SQLite. Of two processes that migrate at once one fails, and then finds the work done.
	for attempt := 1; ; attempt++ {
		err = migrateSQLite(ctx, db)
		if _, fromSQLite := errors.AsType[*sqlite.Error](err); !fromSQLite || attempt == 5 {
			break
		}
		time.Sleep(time.Duration(attempt) * 30 * time.Millisecond)
	}
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return newStore(db)
}

func migrateSQLite(ctx context.Context, db *sql.DB) error {
	var id, foreignTables, version int64
	err := db.QueryRowContext(ctx, `SELECT application_id,
		(SELECT count(*) FROM sqlite_schema WHERE tbl_name NOT IN ('goose_db_version', 'sqlite_sequence'))
		FROM pragma_application_id`).Scan(&id, &foreignTables)
	switch {
	case err != nil:
		return err
	case id == applicationID:
		if err := db.QueryRowContext(ctx, `SELECT max(version_id) FROM goose_db_version`).Scan(&version); err != nil {
			return err
		}
	case foreignTables > 0:
		return errors.New("it belongs to another program")
	}
	files, err := schema.Migrations("sqlite")
	if err != nil {
		return err
	}
	migrator, err := goose.NewProvider(goose.DialectSQLite3, db, files)
	if err != nil {
		return err
	}
	sources := migrator.ListSources()
	switch known := sources[len(sources)-1].Version; {
	case version == known:
		return nil
	case version > known:
		return fmt.Errorf("its schema is version %d, but this poolmeter knows only up to %d: upgrade poolmeter", version, known)
	}
	if _, err := db.ExecContext(ctx, `PRAGMA journal_mode = WAL`); err != nil {
		return err
	}
	_, err = migrator.Up(ctx)
	return err
}

func isBusy(err error) bool {
	failure, ok := errors.AsType[*sqlite.Error](err)
	return ok && failure.Code()&0xff == sqlite3.SQLITE_BUSY
}
