package fleet_test

import (
	"fmt"
	"math/big"
	"testing"

	"poolmeter/catalog"
	"poolmeter/internal/fleet"
	"poolmeter/internal/testenv"
	"poolmeter/rating/costs"
	"poolmeter/rating/money"
)

func TestOnlyATeamsDearestUsersAreNamed(t *testing.T) {
	row := func(user string, cost int64) costs.Row {
		amount := money.Round(big.NewRat(cost, 1), catalog.Currency{Code: "USD", Digits: 2})
		return costs.Row{Values: []string{"data", "bi", user}, Amount: amount}
	}
	result := &costs.Result{Rows: []costs.Row{row("", 5000)}}
	for cost := range int64(1000) {
		result.Rows = append(result.Rows, row(fmt.Sprint("u", cost), cost))
	}
	users := fleet.DearestUsers(result)
	testenv.Equal(t, "series", len(users), fleet.NamedUsersPerTeam+1)
	testenv.Equal(t, "the dearest", users[0].User, "u999")
	rest := users[fleet.NamedUsersPerTeam]
	testenv.Equal(t, "the rest", rest.User+" "+rest.Cost, "(other) 479710.00")
}
