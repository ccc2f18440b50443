package yamlfile

import (
	"errors"
	"slices"

	"go.yaml.in/yaml/v3"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
)

var (
	parseDiscountPercent = decimalUpTo(100)
	parseWeight          = decimalUpTo(catalog.MaxWeight)
	parseMonths          = wholeNumber(1, catalog.MaxPackageMonths)
	parseSplit           = oneOf(catalog.SplitByCost, catalog.SplitEvenly)
)

func decodeTiers(m *mapping) []catalog.Tier {
	return list(m, "tiers", "tier", catalog.MaxListItems, func(item *mapping) catalog.Tier {
		return catalog.Tier{
			Above: required(item, "above_cu_hours", catalog.ParseCUHours),
			Price: required(item, "price", catalog.ParsePrice),
		}
	})
}

func decodePackage(m *mapping) catalog.Package {
	bought := catalog.Package{
		Name:    required(m, "name", catalog.ParseName),
		CUHours: required(m, "cu_hours", catalog.ParseCUHours),
		Price:   required(m, "price", catalog.ParsePrice),
		From:    required(m, "from", parseDate),
		Months:  required(m, "months", parseMonths),
		Pools:   scalars(m, "pools", catalog.ParseName),
	}
	if bought.CUHours == 0 {
		err := errors.New("must be above zero")
		m.rejectFor(catalog.BadValue{Cause: err}, "cu_hours", "cu_hours %v", err)
	}
	if m.value("pools") != nil && len(bought.Pools) == 0 {
		m.reject("pools", "pools is empty: leave it out for all of the account's pools")
	}
	return bought
}

func decodeFee(m *mapping) catalog.Fee {
	fee := catalog.Fee{
		Name:   required(m, "name", catalog.ParseName),
		Amount: required(m, "amount", catalog.ParsePrice),
		From:   required(m, "from", parseDate),
		Until:  optional(m, "until", parseDate, civil.NoEnd),
	}
	if split := m.value("split"); split != nil && split.Kind == yaml.MappingNode {
		fee.Split = catalog.SplitByWeights
		fee.Weights = section(m, "split", decodeWeights, nil)
		if len(fee.Weights) < len(split.Content)/2 {
			m.place.MarkUnreadable("split")
		}
	} else {
		fee.Split = optional(m, "split", parseSplit, catalog.SplitByCost)
	}
	return fee
}

// decodeWeights reads a mapping whose keys are teams. It leaves out the entries that it reports.
func decodeWeights(m *mapping) []catalog.TeamWeight {
	var weights []catalog.TeamWeight
	for _, e := range m.entries[:min(len(m.entries), catalog.MaxListItems)] {
		key := e.key.Value
		if slices.Contains(m.known, key) {
			continue // A repeated key is reported as in any mapping.
		}
		weight := required(m, key, parseWeight)
		team, err := parseScalar(e.key, catalog.ParseTeam)
		switch {
		case err != nil:
			m.reject(key, "the team %v", err)
		case team.Key == "":
			m.reject(key, "a team needs a name")
		case slices.ContainsFunc(weights, func(w catalog.TeamWeight) bool { return w.Team.Key == team.Key }):
			m.reject(key, "team %s is there twice; letter case does not count", catalog.Quote(key))
		case m.place.Readable(key):
			weights = append(weights, catalog.TeamWeight{Team: team, Weight: weight})
		}
	}
	if len(m.entries) > catalog.MaxListItems {
		m.place.Report("", "it has %d teams, over the limit of %d", len(m.entries), catalog.MaxListItems)
		m.entries = nil
	}
	slices.SortFunc(weights, func(a, b catalog.TeamWeight) int { return a.Team.Compare(b.Team) })
	return weights
}
