package store

import (
	"context"
	"database/sql"
)

// sqliteTx is a transaction on a borrowed connection.
type sqliteTx struct {
	runner sqlRunner
	pool   *sqlitePool
	// conn is nil once the transaction has ended.
	conn *sqliteConnection
}

func beginOnSQLite(ctx context.Context, pool *sqlitePool, beginning string) (*sqliteTx, error) {
	conn, err := pool.take(ctx)
	if err != nil {
		return nil, err
	}
	t := &sqliteTx{runner: sqlRunner{ctx: ctx, statements: &conn.statements}, pool: pool, conn: conn}
	if err := t.exec(statement{text: beginning}, nil); err != nil {
		return nil, err
	}
	return t, nil
}

func (t *sqliteTx) exec(s statement, args []any) error {
	_, err := t.count(s, args)
	return err
}

// count ends the transaction if it fails. SQLite may have done that already, as on a full disk, and would then store
// each further statement by itself.
func (t *sqliteTx) count(s statement, args []any) (int64, error) {
	if t.conn == nil {
		return 0, sql.ErrTxDone
	}
	changed, err := t.runner.count(s, args)
	if err != nil {
		t.rollback()
	}
	return changed, err
}

func (t *sqliteTx) query(s statement, args []any, row func(scanner) error) error {
	if t.conn == nil {
		return sql.ErrTxDone
	}
	return t.runner.query(s, args, row)
}

func (t *sqliteTx) commit() error {
	if err := t.exec(statement{text: "COMMIT"}, nil); err != nil {
		return err
	}
	t.release()
	return nil
}

// rollback does nothing after a commit.
func (t *sqliteTx) rollback() {
	if t.conn == nil {
		return
	}
	t.runner.ctx = context.Background()
	_ = t.runner.exec(statement{text: "ROLLBACK"}, nil) // It fails where there is nothing left to roll back.
	t.release()
}

func (t *sqliteTx) release() {
	t.pool.giveBack(t.conn)
	t.conn = nil
}
