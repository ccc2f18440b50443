package statement

import (
	"cmp"
	"slices"

	"poolmeter/rating/costs"
	"poolmeter/rating/money"
)

// maxUsers is how many users a statement lists for each currency.
const maxUsers = 10

// User is what one user's jobs cost the team.
type User struct {
	Name   string
	Amount money.Amount
}

// AddUsers asks for the cost by user in the statement's accounts, and keeps the dearest.
func (s *Statement) AddUsers(source costs.Source) error {
	if len(s.Accounts) == 0 {
		return nil
	}
	conditions := []string{"team=" + s.Team.Text}
	for _, account := range s.Accounts {
		conditions = append(conditions, "account="+account.Name.Text)
	}
	where, err := costs.ParseFilters(conditions...)
	if err != nil {
		return err
	}
	query := costs.Query{Range: costs.MonthRange(s.Month), By: []costs.Dimension{costs.User}, Where: where}
	result, err := costs.Run(source, query)
	if err != nil {
		return err
	}
	slices.SortStableFunc(result.Rows, func(a, b costs.Row) int {
		return cmp.Or(cmp.Compare(a.Amount.Currency.Code, b.Amount.Currency.Code), b.Amount.Minor.Cmp(a.Amount.Minor))
	})
	listed := map[string]int{}
	for _, row := range result.Rows {
		name := row.Values[0]
		currency := row.Amount.Currency.Code
		if name != "" && !row.Amount.IsZero() && listed[currency] < maxUsers {
			s.Users = append(s.Users, User{Name: name, Amount: row.Amount})
			listed[currency]++
		}
	}
	return nil
}
