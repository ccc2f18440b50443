package billing

import (
	"context"
	"slices"

	"poolmeter/catalog"
	"poolmeter/internal/access"
	"poolmeter/internal/ledger"
	"poolmeter/internal/ledger/ratecache"
	"poolmeter/internal/refusal"
	"poolmeter/rating/costs"
)

// CheckScope refuses a scope with a name that the ledger does not know, since that is most likely a typo.
func CheckScope(ctx context.Context, l *ledger.Ledger, scope access.Scope) error {
	if scope.IsAll() {
		return nil
	}
	return l.View(ctx, func(tx *ledger.Tx) error {
		for _, account := range scope.Accounts {
			if _, err := tx.History.FindAccount(account.Text); err != nil {
				return err
			}
		}
		for _, pool := range scope.Pools {
			if _, err := tx.History.FindPool(pool.Text); err != nil {
				return err
			}
		}
		for _, team := range scope.Teams {
			if err := checkTeamIsKnown(tx, team); err != nil {
				return err
			}
		}
		return nil
	})
}

// checkTeamIsKnown also looks in the costs, since a job or a scan may name a team that the catalog lacks.
func checkTeamIsKnown(tx *ledger.Tx, team catalog.Name) error {
	isWanted := func(known string) bool { return catalog.NameOf(known).Key == team.Key }
	var known []string
	for _, listed := range tx.History.Teams() {
		known = append(known, listed.Text)
	}
	if slices.ContainsFunc(known, isWanted) {
		return nil
	}
	today := tx.History.Zone().Date(tx.Now)
	lastYear := costs.Range{From: (today.Month() - 12).First(), To: today + 2}
	query := costs.Query{Range: lastYear, By: []costs.Dimension{costs.Team}}
	charged, err := costs.Run(costSource(tx, ratecache.NewReader(tx)), query)
	if err != nil {
		return err
	}
	for _, row := range charged.Rows {
		known = append(known, row.Values[0])
	}
	if slices.ContainsFunc(known, isWanted) {
		return nil
	}
	return refusal.NotFound.Errorf("team %s is neither in the catalog nor in the last 12 months' costs%s",
		catalog.Quote(team.Text), catalog.Hint(team.Text, known))
}
