package billing

import (
	"context"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/access"
	"poolmeter/internal/ledger"
	"poolmeter/internal/ledger/ratecache"
	"poolmeter/internal/refusal"
	"poolmeter/rating/statement"
)

// StatementQuery asks for a team's month.
type StatementQuery struct {
	Team  string
	Month civil.Month
}

// Statement returns what a team bears of a month's invoices: closed ones as they were frozen, and drafts as they are.
// A caller limited to teams gets only their statements, and one limited to accounts only their part.
func Statement(ctx context.Context, l *ledger.Ledger, q StatementQuery) (*statement.Statement, error) {
	return ledger.Read(ctx, l, func(tx *ledger.Tx) (*statement.Statement, error) { return readStatement(tx, q) })
}

func readStatement(tx *ledger.Tx, q StatementQuery) (*statement.Statement, error) {
	team, err := ParseTeam(q.Team)
	if err != nil {
		return nil, err
	}
	if tx.Scope.ByTeam() && !tx.Scope.SeesTeam(team.Key) {
		return nil, noSuchTeam(team, q, nil)
	}
	reader := ratecache.NewReader(tx)
	current, err := invoicesFor(tx, reader, q.Month)
	if err != nil {
		return nil, err
	}
	previous, err := invoicesFor(tx, reader, q.Month-1)
	if err != nil {
		return nil, err
	}
	known := knownTeams(tx.History, tx.Scope, current, previous)
	at := slices.IndexFunc(known, func(name catalog.Name) bool { return name.Key == team.Key })
	if at < 0 {
		return nil, noSuchTeam(team, q, known)
	}

	s := statement.New(tx.History, known[at], current)
	s.AddPrevious(previous)
	s.Partial = tx.Scope.ByAccount()
	if !s.Partial {
		s.AddBudget(tx.History, tx.Now)
	}
	return s, s.AddUsers(costSource(tx, reader))
}

// ParseTeam reads the name of a team that can have a statement.
func ParseTeam(text string) (catalog.Name, error) {
	team := catalog.NameOf(text)
	if team.Key == "" {
		return team, refusal.Invalid.Errorf("a statement needs the name of a team")
	}
	if team.IsChargebackRow() {
		return team, refusal.Invalid.Errorf("%s is a row of the chargeback, not a team", team.Text)
	}
	return team, nil
}

// invoicesFor returns a month's invoices in the caller's accounts. A team has its part in any account.
func invoicesFor(tx *ledger.Tx, reader *ratecache.Reader, month civil.Month) (statement.Invoices, error) {
	invoices := statement.Invoices{Month: month}
	for _, key := range tx.History.Accounts() {
		if tx.Scope.ByAccount() && !tx.History.ShowsAccount(key) {
			continue
		}
		account, err := openAccount(tx, reader, key)
		if err != nil {
			return invoices, err
		}
		inv, err := account.invoice(InvoiceQuery{Month: month})
		if err != nil {
			return invoices, err
		}
		invoices.All = append(invoices.All, inv)
	}
	return invoices, nil
}

// knownTeams returns the teams that a reader may learn of, with the catalog's spelling first.
func knownTeams(history *catalog.History, scope access.Scope, months ...statement.Invoices) []catalog.Name {
	var teams []catalog.Name
	if !scope.ByAccount() {
		teams = history.Teams()
	}
	for _, invoices := range months {
		for _, inv := range invoices.All {
			for _, charge := range inv.Teams {
				teams = append(teams, charge.Team)
			}
		}
	}
	return slices.DeleteFunc(append(teams, scope.Teams...), func(team catalog.Name) bool {
		return team.Key == "" || team.IsChargebackRow() || scope.ByTeam() && !scope.SeesTeam(team.Key)
	})
}

func noSuchTeam(team catalog.Name, q StatementQuery, known []catalog.Name) error {
	choices := make([]string, len(known))
	for i, name := range known {
		choices[i] = name.Text
	}
	slices.Sort(choices)
	return refusal.NotFound.Errorf("there is no statement of team %s for %s%s",
		catalog.Quote(team.Text), q.Month, catalog.Hint(team.Text, slices.Compact(choices)))
}
