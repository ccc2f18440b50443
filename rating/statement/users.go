package statement

import (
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
	for _, row := range result.Dearest(maxUsers) {
		s.Users = append(s.Users, User{Name: row.Values[0], Amount: row.Amount})
	}
	return nil
}
