package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
)

// sqliteTx stores times as Unix seconds, and lists of numbers as varints.
type sqliteTx struct {
	ctx      context.Context
	tx       *sql.Tx
	prepared map[string]*sql.Stmt
}

func newSQLTx(ctx context.Context, tx *sql.Tx) *sqliteTx {
	return &sqliteTx{ctx: ctx, tx: tx, prepared: map[string]*sql.Stmt{}}
}

func (t *sqliteTx) prepare(s statement, args []any) (prepared *sql.Stmt, err error) {
	for i, arg := range args {
		switch arg := arg.(type) {
		case []int64:
			args[i] = appendVarints(make([]byte, 0, 4*len(arg)), arg...)
		case []catalog.Key:
			list, err := json.Marshal(arg)
			if err != nil {
				return nil, err
			}
			args[i] = string(list)
		}
	}
	if t.prepared[s.text] == nil {
		t.prepared[s.text], err = t.tx.PrepareContext(t.ctx, s.text)
	}
	return t.prepared[s.text], err
}

func (t *sqliteTx) exec(s statement, args []any) error {
	_, err := t.count(s, args)
	return err
}

// statementContext is never cancelled. Statements are short, and watching one costs the driver a goroutine.
// database/sql still ends the transaction when its own context ends.
func (t *sqliteTx) statementContext() context.Context { return context.WithoutCancel(t.ctx) }

func (t *sqliteTx) count(s statement, args []any) (int64, error) {
	prepared, err := t.prepare(s, args)
	if err != nil {
		return 0, errors.Join(err, t.ctx.Err())
	}
	result, err := prepared.ExecContext(t.statementContext(), args...)
	if err != nil {
		return 0, errors.Join(err, t.ctx.Err())
	}
	return result.RowsAffected()
}

func (t *sqliteTx) query(s statement, args []any, row func(scanner) error) error {
	prepared, err := t.prepare(s, args)
	if err != nil {
		return errors.Join(err, t.ctx.Err())
	}
	rows, err := prepared.QueryContext(t.statementContext(), args...)
	if err != nil {
		return errors.Join(err, t.ctx.Err())
	}
	defer rows.Close()
	scan := func(dest ...any) error {
		for i, into := range dest {
			switch into := into.(type) {
			case *civil.Instant:
				dest[i] = (*instantColumn)(into)
			case *[]int64:
				dest[i] = (*varintsColumn)(into)
			}
		}
		return rows.Scan(dest...)
	}
	for rows.Next() {
		if err := row(scan); err != nil {
			return err
		}
	}
	return rows.Err()
}

func (t *sqliteTx) commit() error { return t.tx.Commit() }

func (t *sqliteTx) rollback() { _ = t.tx.Rollback() } // After a commit it does nothing.

type varintsColumn []int64

func (c *varintsColumn) Scan(source any) error {
	packed, _ := source.([]byte) // The driver returns an empty BLOB as nil.
	in := varintReader{rest: packed}
	*c = make([]int64, 0, len(packed)/2)
	for in.more() {
		*c = append(*c, in.next())
	}
	return in.finish()
}
