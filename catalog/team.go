package catalog

import (
	"math/big"
	"net/mail"

	"poolmeter/catalog/civil"
	"poolmeter/internal/refusal"
)

// Team is an entry of the catalog's teams. Queues, fees and scans may also name teams that have none.
type Team struct {
	Name     Name
	Budget   *big.Rat // per month, before tax; nil without one
	Currency Currency // of the budget
	Email    string
}

func (t Team) name() Name { return t.Name }

// ParseEmail reads mail addresses with commas between them, or none. Errors read on from the quoted text.
func ParseEmail(text string) (string, error) {
	line, err := ParseLabel(text)
	if err != nil || line.Text == "" {
		return "", err
	}
	if _, err := mail.ParseAddressList(line.Text); err != nil {
		return "", refusal.Invalid.Errorf("is not a mail address such as bi@example.com, or several with commas between")
	}
	return line.Text, nil
}

// TeamsWithBudget returns those of the revision that counts at t, as it lists them.
func (h *History) TeamsWithBudget(t civil.Instant) []Team {
	revision := h.At(t)
	if revision == nil {
		return nil
	}
	var teams []Team
	for _, team := range revision.Catalog.Teams {
		if team.Budget != nil {
			teams = append(teams, team)
		}
	}
	return teams
}

// TeamEmail returns a team's addresses in the newest catalog, so that a mistyped one can be corrected. It may be empty.
func (h *History) TeamEmail(team Key) string {
	newest := h.At(civil.Never)
	if newest == nil {
		return ""
	}
	for _, listed := range newest.Catalog.Teams {
		if listed.Name.Key == team {
			return listed.Email
		}
	}
	return ""
}
