package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
)

// sqlRunner runs statements through database/sql. It stores times as Unix seconds, and lists of numbers as varints.
type sqlRunner struct {
	// Once ctx has ended, the next statement or row fails.
	ctx        context.Context
	statements *preparedStatements
}

// preparedStatements prepares each text once, on a connection or in a transaction.
type preparedStatements struct {
	prepare func(ctx context.Context, text string) (*sql.Stmt, error)
	byText  map[string]*sql.Stmt
}

func (p *preparedStatements) get(text string) (*sql.Stmt, error) {
	if prepared := p.byText[text]; prepared != nil {
		return prepared, nil
	}
	prepared, err := p.prepare(context.Background(), text)
	if err != nil {
		return nil, err
	}
	if p.byText == nil {
		p.byText = map[string]*sql.Stmt{}
	}
	p.byText[text] = prepared
	return prepared, nil
}

func runnerIn(ctx context.Context, tx *sql.Tx) sqlRunner {
	return sqlRunner{ctx: ctx, statements: &preparedStatements{prepare: tx.PrepareContext}}
}

func sqlArguments(args []any) error {
	for i, arg := range args {
		switch arg := arg.(type) {
		case civil.Instant:
			args[i] = int64(arg)
		case []int64:
			args[i] = appendVarints(make([]byte, 0, 4*len(arg)), arg...)
		case []catalog.Key, []string:
			list, err := json.Marshal(arg)
			if err != nil {
				return err
			}
			args[i] = string(list)
		}
	}
	return nil
}

func (r sqlRunner) prepare(s statement, args []any) (*sql.Stmt, error) {
	if err := errors.Join(r.ctx.Err(), sqlArguments(args)); err != nil {
		return nil, err
	}
	return r.statements.get(s.text)
}

func (r sqlRunner) exec(s statement, args []any) error {
	_, err := r.count(s, args)
	return err
}

// count and query cannot be cancelled as they run. Statements are short, and watching one costs a goroutine.
func (r sqlRunner) count(s statement, args []any) (int64, error) {
	prepared, err := r.prepare(s, args)
	if err != nil {
		return 0, err
	}
	result, err := prepared.ExecContext(context.Background(), args...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

func (r sqlRunner) query(s statement, args []any, row func(scanner) error) error {
	prepared, err := r.prepare(s, args)
	if err != nil {
		return err
	}
	rows, err := prepared.QueryContext(context.Background(), args...)
	if err != nil {
		return err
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
		if err := r.ctx.Err(); err != nil {
			return err
		}
		if err := row(scan); err != nil {
			return err
		}
	}
	return rows.Err()
}

type varintsColumn []int64

func (c *varintsColumn) Scan(source any) error {
	packed, _ := source.([]byte) // The driver returns an empty BLOB as nil.
	in := varintReader{packed: packed}
	*c = make([]int64, 0, len(packed)/2)
	for in.more() {
		*c = append(*c, in.next())
	}
	return in.finish()
}
