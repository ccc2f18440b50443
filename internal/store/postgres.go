package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"
)

// The advisory locks. applicationID keeps them apart from other programs'.
const (
	writeLock     = applicationID<<32 + 1
	migrationLock = applicationID<<32 + 2
	// firstSubjectLock is followed by one for each other Subject.
	firstSubjectLock = applicationID<<32 + 1000
)

type postgresBackend struct {
	store    *Store
	pool     *pgxpool.Pool
	migrator *goose.Provider
	migrated atomic.Bool
}

func openPostgres(ctx context.Context, location string, options Options) (*Store, error) {
	config, err := pgxpool.ParseConfig(location)
	if err != nil || strings.Contains(config.ConnConfig.Database+config.ConnConfig.Host, "@") {
		// The parser's message can quote a part of the password.
		return nil, errors.New("the URL, or a file that it names, cannot be read; " +
			"write it like postgres://user@host/name, with any special character percent-encoded")
	}
	if !strings.Contains(location, "pool_max_conns") {
		config.MaxConns = 10
	}
	config.ConnConfig.ConnectTimeout = cmp.Or(config.ConnConfig.ConnectTimeout, 5*time.Second)
	config.ConnConfig.RuntimeParams["application_name"] = cmp.Or(options.Client, "poolmeter")
	pool, err := pgxpool.NewWithConfig(context.WithoutCancel(ctx), config)
	if err != nil {
		return nil, err
	}
	locker, err := lock.NewPostgresSessionLocker(lock.WithLockID(migrationLock), lock.WithLockTimeout(1, 600))
	if err != nil {
		return nil, err
	}
	s, migrator, err := newStore(postgresDialect, openForMigrations(config.ConnConfig), options,
		goose.WithSessionLocker(locker), resolveOnPostgres(), numberImportsOnPostgres())
	if err != nil {
		return nil, err
	}
	backend := &postgresBackend{store: s, pool: pool, migrator: migrator}
	s.backend = backend
	if err := backend.migrate(ctx); err != nil && (!options.Patient || !unreachable(err)) {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// openForMigrations has connections of its own, which end after each use, since goose needs a setting for the session.
func openForMigrations(config *pgx.ConnConfig) *sql.DB {
	db := stdlib.OpenDB(*config, stdlib.OptionAfterConnect(func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, `SET search_path = poolmeter`)
		return err
	}))
	db.SetMaxIdleConns(0)
	return db
}

// unreachable reports whether a server is down or starting, as opposed to refusing us.
func unreachable(err error) bool {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		const operatorIntervention, outOfResources = "57", "53"
		return strings.HasPrefix(refusal.Code, operatorIntervention) || strings.HasPrefix(refusal.Code, outOfResources)
	}
	_, ok := errors.AsType[*pgconn.ConnectError](err)
	return ok
}

func (b *postgresBackend) migrate(ctx context.Context) error {
	err := b.pool.AcquireFunc(ctx, func(conn *pgxpool.Conn) error {
		return checkPooler(ctx, conn.Conn().PgConn(), &conn.Conn().Config().Config)
	})
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.Code == "3D000" {
		return fmt.Errorf("%s; make it with createdb, and poolmeter adds its tables", refusal.Message)
	}
	if err != nil {
		return err
	}
	var exists bool
	var version int64
	err = b.pool.QueryRow(ctx, `SELECT to_regclass('poolmeter.revisions') IS NOT NULL`).Scan(&exists)
	switch {
	case err != nil:
	case exists:
		err = b.pool.QueryRow(ctx, `SELECT max(version_id) FROM poolmeter.goose_db_version`).Scan(&version)
	case b.store.options.Create && b.hasOthersViews(ctx):
		err = errors.New("it has a schema named report already, which poolmeter needs; use a database of its own")
	case b.store.options.Create:
		// The lock, because even IF NOT EXISTS fails in a race.
		const create = `SELECT pg_advisory_xact_lock(%d); CREATE SCHEMA IF NOT EXISTS poolmeter`
		_, err = b.pool.Exec(ctx, fmt.Sprintf(create, writeLock))
	default:
		err = ErrNoDatabase
	}
	if err = cmp.Or(err, b.store.checkVersion(version)); err != nil {
		return err
	}
	if version < b.store.version {
		if err := b.store.migrate(ctx, b.migrator); err != nil {
			return err
		}
	}
	b.migrated.Store(true)
	return nil
}

func (b *postgresBackend) hasOthersViews(ctx context.Context) (taken bool) {
	// After an error the migration will fail too, and say why.
	const onlyReport = `SELECT to_regnamespace('report') IS NOT NULL AND to_regnamespace('poolmeter') IS NULL`
	_ = b.pool.QueryRow(ctx, onlyReport).Scan(&taken)
	return taken
}

func (b *postgresBackend) close() error {
	err := b.migrator.Close()
	b.pool.Close()
	return err
}

// settings follow each beginning. They end with the transaction, so no pooler can pass them on to another client.
const settings = `;
	SET LOCAL search_path = poolmeter;
	SET LOCAL jit = off;
	-- Every query has its index, and is planned for its very times and pools, however small its table once was.
	SET LOCAL enable_seqscan = off;
	SET LOCAL plan_cache_mode = force_custom_plan;
	-- An acknowledged write must be durable, whatever the server's default.
	SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'`

// A writer sees all that the one before it committed, because each of its statements takes a new snapshot
// after the lock.
// The timeout frees the lock from a process that was paused with it.
var beginnings = map[txMode]string{
	reading: `BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY`,
	leasing: `BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = '5s'`,
	writing: fmt.Sprintf(beginWriting+`SELECT pg_advisory_xact_lock(%d)`, writeLock),
	// Shared locks never wait for each other.
	writingPart: fmt.Sprintf(beginWriting+`SELECT pg_advisory_xact_lock_shared(%d)`, writeLock),
}

const beginWriting = `BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = '60s';`

func (b *postgresBackend) begin(ctx context.Context, mode txMode) (connection, error) {
	if !b.migrated.Load() {
		if err := b.migrate(ctx); err != nil {
			return nil, err
		}
	}
	if busy := b.store.options.Busy; busy != nil && (mode == writing || mode == writingPart) {
		defer time.AfterFunc(2*time.Second, busy).Stop()
	}
	tx, err := b.pool.BeginTx(ctx, pgx.TxOptions{BeginQuery: beginnings[mode] + settings})
	return &postgresTx{ctx: ctx, tx: tx, queries: b.store.queries}, err
}
