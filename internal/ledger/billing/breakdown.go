package billing

import (
	"context"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger"
	"poolmeter/internal/ledger/ratecache"
	"poolmeter/rating/costs"
)

// BreakDownCosts answers a query with each row's days, and compares it with another range unless that is nil.
func BreakDownCosts(
	ctx context.Context, l *ledger.Ledger, query costs.Query, before *costs.Range,
) (*costs.Breakdown, error) {
	return ledger.Read(ctx, l, func(tx *ledger.Tx) (*costs.Breakdown, error) {
		return costs.BreakDown(costsAsOf(tx), tx.Now, query, before)
	})
}

func costsAsOf(tx *ledger.Tx) costs.SourceAsOf {
	return func(now civil.Instant) costs.Source {
		then := *tx
		then.Now = now
		return costSource(&then, ratecache.NewReader(&then))
	}
}

// recordedTeams returns the teams that an account's scans, manual lines and jobs name.
func recordedTeams(tx *ledger.Tx, account catalog.Key) ([]catalog.Name, error) {
	teams, err := tx.Store.TeamsOfScansAndManualLines(account)
	if err != nil {
		return nil, err
	}
	for _, pool := range tx.History.PoolsOf(account) {
		ofJobs, err := teamsOfJobs(tx, pool, account)
		if err != nil {
			return nil, err
		}
		teams = append(teams, ofJobs...)
	}
	return teams, nil
}

// teamsOfJobs looks only at the time in which the pool is the account's.
func teamsOfJobs(tx *ledger.Tx, pool *catalog.Timeline, account catalog.Key) ([]catalog.Name, error) {
	var teams []catalog.Name
	for _, tenure := range pool.Tenures {
		if tenure.Account != account {
			continue
		}
		for _, name := range pool.Names {
			more, err := tx.Store.TeamsOfJobs(name.Key, tenure.Span)
			if err != nil {
				return nil, err
			}
			teams = append(teams, more...)
		}
	}
	return teams, nil
}
