package billing

import (
	"context"
	"fmt"
	"slices"

	"poolmeter/catalog/civil"
	"poolmeter/internal/fleet/notice"
	"poolmeter/internal/ledger"
	"poolmeter/internal/ledger/outbox"
	"poolmeter/internal/ledger/ratecache"
	"poolmeter/internal/refusal"
	"poolmeter/internal/store"
	"poolmeter/rating/statement"
)

// PostFinalStatements puts the awaited statements that have become final in the outbox. Closing only notes that they
// are awaited, since finding out takes the drafts of all other accounts, and none of those may hold up a close.
func PostFinalStatements(ctx context.Context, l *ledger.Ledger) error {
	final, err := ledger.Read(ctx, l, finalStatements)
	if err != nil || len(final) == 0 {
		return err
	}
	return l.Update(ctx, func(tx *ledger.Tx) error {
		for _, s := range final {
			if err := outbox.AddStatement(tx, s); err != nil {
				return err
			}
		}
		return nil
	})
}

// finalStatements passes over a month with damaged data, which has a condition of its own.
func finalStatements(tx *ledger.Tx) ([]*statement.Statement, error) {
	awaited, err := tx.Store.AwaitedStatements()
	if err != nil {
		return nil, err
	}
	teamsByMonth := map[civil.Month][]notice.TeamMonth{}
	var months []civil.Month
	for _, one := range awaited {
		teamsByMonth[one.Month] = append(teamsByMonth[one.Month], one)
		months = append(months, one.Month)
	}
	reader := ratecache.NewReader(tx)
	var final []*statement.Statement
	for _, month := range slices.Compact(months) {
		invoices, err := invoicesFor(tx, reader, month)
		if store.IsDamage(err) {
			continue
		}
		if err != nil {
			return nil, err
		}
		for _, one := range teamsByMonth[month] {
			s := statement.New(tx.History, one.Team, invoices)
			if s.Final {
				final = append(final, s)
			}
		}
	}
	return final, nil
}

// StatementMessage returns the message that carries a notice's statement.
func StatementMessage(ctx context.Context, l *ledger.Ledger, n notice.Notice) (notice.Message, error) {
	return ledger.Read(ctx, l, func(tx *ledger.Tx) (notice.Message, error) {
		message, err := outbox.Addressed(tx, n)
		if err != nil {
			return message, err
		}
		message.ReplacesEarlier, err = tx.Store.WasStatementMailed(n.Statement)
		if err != nil {
			return message, err
		}
		message.Statement, err = readStatement(tx, StatementQuery{Team: n.Statement.Team.Text, Month: n.Statement.Month})
		if err == nil {
			err = checkFinal(message.Statement)
		}
		if err != nil && !ledger.Unavailable(err) && ctx.Err() == nil {
			return message, fmt.Errorf("%w: %w", notice.ErrRejected, err)
		}
		return message, err
	})
}

func checkFinal(s *statement.Statement) error {
	if s.Final {
		return nil
	}
	return refusal.Invalid.Errorf("the statement is a draft until the team's accounts have closed %s", s.Month)
}

// SendStatement has a final statement mailed now, also if it is held or was mailed before. It returns the number of
// notices.
func SendStatement(ctx context.Context, l *ledger.Ledger, of notice.TeamMonth) (int64, error) {
	s, err := Statement(ctx, l, StatementQuery{Team: of.Team.Text, Month: of.Month})
	if err != nil {
		return 0, err
	}
	if err := checkFinal(s); err != nil {
		return 0, err
	}
	return outbox.SendStatement(ctx, l, notice.TeamMonth{Team: s.Team, Month: s.Month})
}
