package billing

import (
	"poolmeter/catalog/civil"
	"poolmeter/internal/fleet"
	"poolmeter/internal/ledger"
	"poolmeter/internal/ledger/ratecache"
	"poolmeter/rating/costs"
)

// DearestUsers returns those of each team in a month, in all accounts.
func DearestUsers(tx *ledger.Tx, reader *ratecache.Reader, month civil.Month) ([]fleet.UserCost, error) {
	hasJobs, err := anyPoolHasJobs(tx, month)
	if !hasJobs || err != nil {
		return nil, err
	}
	result, err := costs.Run(costSource(tx, reader), fleet.UsersQuery(month))
	if err != nil {
		return nil, err
	}
	return fleet.DearestUsers(result), nil
}

// anyPoolHasJobs is false only if no user can bear anything in a month.
func anyPoolHasJobs(tx *ledger.Tx, month civil.Month) (bool, error) {
	utc := civil.UTC.Month(month)
	inAnyZone := civil.Span{From: utc.From - civil.Day, To: utc.To + civil.Day}
	for _, pool := range tx.History.Pools() {
		hasJobs, err := tx.HasJobs(pool, inAnyZone)
		if hasJobs || err != nil {
			return hasJobs, err
		}
	}
	return false, nil
}
