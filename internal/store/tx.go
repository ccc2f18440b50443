package store

import (
	"context"
	"database/sql"
	"fmt"

	"poolmeter/catalog/civil"
)

// Tx is one transaction. It lives only as long as the function that it is passed to, and so holds that call's context.
type Tx struct {
	ctx      context.Context
	tx       *sql.Tx
	queries  map[string]string
	prepared map[string]*sql.Stmt
}

func (t *Tx) statement(name string, args []any) (*sql.Stmt, error) {
	for i, arg := range args {
		args[i] = encodeArgument(arg)
	}
	if t.prepared[name] == nil {
		statement, err := t.tx.PrepareContext(t.ctx, t.queries[name])
		if err != nil {
			return nil, err
		}
		t.prepared[name] = statement
	}
	return t.prepared[name], nil
}

func failed(name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("database query %s: %w", name, err)
}

// count runs a statement, and returns how many rows it changed.
func (t *Tx) count(name string, args ...any) (int64, error) {
	statement, err := t.statement(name, args)
	if err != nil {
		return 0, failed(name, err)
	}
	result, err := statement.ExecContext(t.ctx, args...)
	if err != nil {
		return 0, failed(name, err)
	}
	changed, err := result.RowsAffected()
	return changed, failed(name, err)
}

func (t *Tx) exec(name string, args ...any) error {
	_, err := t.count(name, args...)
	return err
}

// scanner reads the current row into its arguments.
type scanner func(dest ...any) error

// query runs a statement, and reads each row with read.
func query[T any](t *Tx, name string, read func(scan scanner, into *T) error, args ...any) ([]T, error) {
	statement, err := t.statement(name, args)
	if err != nil {
		return nil, failed(name, err)
	}
	rows, err := statement.QueryContext(t.ctx, args...)
	if err != nil {
		return nil, failed(name, err)
	}
	defer rows.Close()
	scan := func(dest ...any) error {
		for i := range dest {
			dest[i] = decodeInto(dest[i])
		}
		return rows.Scan(dest...)
	}
	var results []T
	for rows.Next() {
		var result T
		if err := read(scan, &result); err != nil {
			return nil, failed(name, err)
		}
		results = append(results, result)
	}
	return results, failed(name, rows.Err())
}

// value runs a statement that returns one column of at most one row.
func value[T any](t *Tx, name string, args ...any) (result T, found bool, err error) {
	results, err := query(t, name, func(scan scanner, into *T) error { return scan(into) }, args...)
	if len(results) == 0 {
		return result, false, err
	}
	return results[0], true, nil
}

// orNull is a time that is stored as NULL if it is civil.Never.
type orNull civil.Instant
