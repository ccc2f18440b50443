package store

import (
	"context"

	"github.com/jackc/pgx/v5"

	"poolmeter/catalog/civil"
)

// maxPendingStatements bounds the memory of writes that wait to be sent.
const maxPendingStatements = 256

// postgresTx sends writes together with the next statement that has a result, which saves most round trips.
type postgresTx struct {
	ctx     context.Context
	tx      pgx.Tx
	pending pgx.Batch
}

func (t *postgresTx) queue(statement string, args []any) *pgx.QueuedQuery {
	for i, arg := range args {
		// To pgx a nil slice is NULL.
		switch arg := arg.(type) {
		case civil.Instant:
			args[i] = arg.Time()
		case []int64:
			args[i] = notNil(arg)
		case []int32:
			args[i] = notNil(arg)
		case []string:
			args[i] = notNil(arg)
		}
	}
	return t.pending.Queue(statement, args...)
}

func notNil[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

func (t *postgresTx) send() error {
	batch := t.pending
	if t.pending = (pgx.Batch{}); batch.Len() == 0 {
		return nil
	}
	return t.tx.SendBatch(t.ctx, &batch).Close()
}

func (t *postgresTx) exec(statement string, args []any) error {
	if t.queue(statement, args); t.pending.Len() >= maxPendingStatements {
		return t.send()
	}
	return nil
}

func (t *postgresTx) count(statement string, args []any) (changed int64, err error) {
	t.queue(statement, args).Fn = func(results pgx.BatchResults) error {
		tag, err := results.Exec()
		changed = tag.RowsAffected()
		return err
	}
	err = t.send()
	return changed, err
}

func (t *postgresTx) query(statement string, args []any, row func(scanner) error) error {
	t.queue(statement, args).Query(func(rows pgx.Rows) error {
		scan := func(dest ...any) error {
			for i, into := range dest {
				if instant, ok := into.(*civil.Instant); ok {
					dest[i] = (*instantColumn)(instant)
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
	})
	return t.send()
}

func (t *postgresTx) commit() error {
	if err := t.send(); err != nil {
		return err
	}
	return t.tx.Commit(t.ctx)
}

// rollback does nothing after a commit. Where it fails, pgx drops the connection, which rolls back too.
func (t *postgresTx) rollback() { _ = t.tx.Rollback(t.ctx) }
