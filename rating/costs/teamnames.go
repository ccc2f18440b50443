package costs

import (
	"maps"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/refusal"
)

// checkTeams refuses a filter on a team that does not exist, which would else look like one that cost nothing.
// It comes after the gathering, since only a team that no row had needs the slow search through the facts.
func (g *gatherer) checkTeams() error {
	for _, filter := range g.query.Where {
		if filter.Dimension != Team || filter.isLimit {
			continue
		}
		for _, value := range filter.values {
			if err := g.checkTeam(value.name); err != nil {
				return err
			}
		}
	}
	return nil
}

func (g *gatherer) checkTeam(team catalog.Name) error {
	isWanted := func(known catalog.Name) bool { return known.Key == team.Key }
	if team.Key == "" || team.IsChargebackRow() || g.teamsWithRows[team.Key] {
		return nil
	}
	if !g.query.limited && slices.ContainsFunc(g.History.Teams(), isWanted) {
		return nil
	}
	visible, err := g.visibleTeams()
	if err != nil || slices.ContainsFunc(visible, isWanted) {
		return err
	}
	var choices []string
	for _, name := range visible {
		if name.Key != "" {
			choices = append(choices, name.Text)
		}
	}
	hint := catalog.Hint(team.Text, choices)
	if g.query.limited {
		return refusal.NotFound.Errorf("there is no team %s among those that you may see%s", catalog.Quote(team.Text), hint)
	}
	return refusal.NotFound.Errorf("there is no team %s%s", catalog.Quote(team.Text), hint)
}

// visibleTeams returns those whose names the caller may learn. Some come more than once.
func (g *gatherer) visibleTeams() ([]catalog.Name, error) {
	limits := Query{Where: slices.DeleteFunc(slices.Clone(g.query.Where), func(f Filter) bool { return !f.isLimit })}
	var teams []catalog.Name
	for _, limit := range limits.Where {
		if limit.Dimension == Team {
			for _, value := range limit.values {
				teams = append(teams, value.name)
			}
			return teams, nil
		}
	}
	if !g.query.limited {
		teams = g.History.Teams()
	}
	for _, key := range g.History.Accounts() {
		if !limits.allows(Account, g.History.Account(key, g.Now).Name) {
			continue
		}
		recorded, err := g.RecordedTeams(key)
		if err != nil {
			return nil, err
		}
		teams = slices.Concat(teams, teamsInCatalog(g.History, key), recorded)
	}
	return teams, nil
}

// teamsInCatalog returns those that an account's queues and fees have named.
func teamsInCatalog(history *catalog.History, account catalog.Key) []catalog.Name {
	teams := map[catalog.Name]bool{}
	for _, pool := range history.PoolsOf(account) {
		for _, phase := range pool.Phases {
			if phase.Pool.Account != account {
				continue
			}
			for i := range phase.Pool.Queues {
				teams[phase.Pool.Queues[i].Team] = true
			}
		}
	}
	for _, fee := range history.Account(account, civil.Never).Fees {
		for _, weight := range fee.Weights {
			teams[weight.Team] = true
		}
	}
	return slices.SortedFunc(maps.Keys(teams), catalog.Name.Compare)
}
