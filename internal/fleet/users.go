package fleet

import (
	"slices"

	"poolmeter/catalog/civil"
	"poolmeter/rating/costs"
)

// Users can be thousands, so the metrics name only a team's dearest in each account, and add up the rest.
const (
	NamedUsersPerTeam = 20
	OtherUsers        = "(other)"
)

// UserCost is what a user's jobs have cost a team in an account's month.
type UserCost struct {
	Account  string `json:"account"`
	Team     string `json:"team"`
	User     string `json:"user"`
	Month    string `json:"month"`
	Cost     string `json:"cost"`
	Currency string `json:"currency"`
}

// UsersQuery asks for what DearestUsers needs.
func UsersQuery(month civil.Month) costs.Query {
	return costs.Query{Range: costs.MonthRange(month), By: []costs.Dimension{costs.Account, costs.Team, costs.User}}
}

// DearestUsers cuts down the answer to a UsersQuery. It leaves out what no user bears.
func DearestUsers(result *costs.Result) []UserCost {
	type accountTeam struct{ account, team string }
	var teams []accountTeam
	rowsOf := map[accountTeam][]costs.Row{}
	for _, row := range result.Rows {
		if userOf(row) == "" {
			continue
		}
		team := accountTeam{account: row.Values[0], team: row.Values[1]}
		if rowsOf[team] == nil {
			teams = append(teams, team)
		}
		rowsOf[team] = append(rowsOf[team], row)
	}
	var users []UserCost
	for _, team := range teams {
		for _, row := range withRestAddedUp(rowsOf[team]) {
			users = append(users, UserCost{
				Account: team.account, Team: team.team, User: userOf(row),
				Month: result.Range.From.Month().String(), Cost: row.Amount.String(), Currency: row.Amount.Currency.Code,
			})
		}
	}
	return users
}

func userOf(row costs.Row) string { return row.Values[2] }

// withRestAddedUp takes the rows of one team in one account.
func withRestAddedUp(rows []costs.Row) []costs.Row {
	slices.SortStableFunc(rows, func(a, b costs.Row) int { return b.Amount.Minus(a.Amount).Minor.Sign() })
	var named, rest []costs.Row
	for _, row := range rows {
		if len(named) < NamedUsersPerTeam && userOf(row) != OtherUsers {
			named = append(named, row)
		} else {
			rest = append(rest, row)
		}
	}
	if len(rest) == 0 {
		return named
	}
	others := costs.Row{Values: []string{rest[0].Values[0], rest[0].Values[1], OtherUsers}, Amount: rest[0].Amount}
	for _, row := range rest[1:] {
		others.Amount = others.Amount.Plus(row.Amount)
	}
	return append(named, others)
}
