package costs

import (
	"slices"

	"poolmeter/catalog"
)

// LimitedTo returns the query for a caller who may see only the rows with one of some names in a dimension.
// Such a query tells nothing of other names: a filter on one gets the same answer whether it exists or not.
func (q Query) LimitedTo(dimension Dimension, names []catalog.Name) Query {
	limit := Filter{Dimension: dimension, isLimit: true}
	for _, name := range names {
		limit.values = append(limit.values, filterValue{name: name})
	}
	q.Where = append(slices.Clone(q.Where), limit)
	q.limited = true
	return q
}

// hides reports whether the caller may not see the rows with a name, whatever its own filters are.
func (q Query) hides(dimension Dimension, name catalog.Name) bool {
	hasName := func(value filterValue) bool { return value.name.Key == name.Key }
	return slices.ContainsFunc(q.Where, func(filter Filter) bool {
		return filter.isLimit && filter.Dimension == dimension && !slices.ContainsFunc(filter.values, hasName)
	})
}
