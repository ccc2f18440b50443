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
	result, err := costs.Run(costSource(tx, reader), fleet.UsersQuery(month))
	if err != nil {
		return nil, err
	}
	return fleet.DearestUsers(result), nil
}
