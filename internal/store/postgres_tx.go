package store

import (
	"context"

	"github.com/jackc/pgx/v5"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
)

// maxPendingStatements bounds the memory of writes that wait to be sent.
const maxPendingStatements = 256

// postgresTx puts writes off until a statement has a result, which saves most round trips.
type postgresTx struct {
	ctx     context.Context
	tx      pgx.Tx
	queries map[string]string
	// The pending statements run after the rows in bulk, and touch other tables or come later.
	bulk    bulk
	pending pgx.Batch
}

func (t *postgresTx) queue(s statement, args []any) *pgx.QueuedQuery {
	for i, arg := range args {
		// To pgx a nil slice is NULL.
		switch arg := arg.(type) {
		case civil.Instant:
			args[i] = arg.Time()
		case []catalog.Key:
			texts := make([]string, len(arg))
			for j, key := range arg {
				texts[j] = string(key)
			}
			args[i] = texts
		case []int64:
			args[i] = notNil(arg)
		case []string:
			args[i] = notNil(arg)
		}
	}
	return t.pending.Queue(s.text, args...)
}

func notNil[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

func (t *postgresTx) send() error {
	if err := t.bulk.send(t.ctx, t.tx, t.queries); err != nil {
		t.pending = pgx.Batch{}
		return err
	}
	return sendQueued(t.ctx, t.tx, &t.pending)
}

func (t *postgresTx) exec(s statement, args []any) error {
	position, inBulk := bulkPositions[s.name]
	if !inBulk {
		t.queue(s, args)
		if t.pending.Len() >= maxPendingStatements {
			return t.send()
		}
		return nil
	}
	if !t.bulk.takes(position, args) {
		if err := t.send(); err != nil {
			return err
		}
	}
	t.bulk.add(position, args)
	return nil
}

func (t *postgresTx) count(s statement, args []any) (changed int64, err error) {
	t.queue(s, args).Fn = func(results pgx.BatchResults) error {
		tag, err := results.Exec()
		changed = tag.RowsAffected()
		return err
	}
	err = t.send()
	return changed, err
}

func (t *postgresTx) query(s statement, args []any, row func(scanner) error) error {
	t.queue(s, args).Query(func(rows pgx.Rows) error {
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
