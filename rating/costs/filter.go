package costs

import (
	"fmt"
	"slices"
	"strings"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/refusal"
	"poolmeter/meter"
	"poolmeter/rating"
)

// Filter keeps the rows that have any of some values in one dimension.
type Filter struct {
	Dimension Dimension
	values    []filterValue
	// isLimit is true if the filter is not the caller's own, but limits what the caller sees.
	isLimit bool
}

// filterValue has the one field that fits the filter's dimension, or none to match the rows that lack it.
type filterValue struct {
	name  catalog.Name
	month civil.Month
	day   civil.Date
	hour  *civil.Stamp
	// onlyInPool, if set, limits a queue's name to the pool in which that queue took the place of the one asked for.
	onlyInPool catalog.Key
}

// ParseFilters reads conditions such as "team=bi". Those for the same dimension are alternatives.
// An empty value matches the rows that lack the dimension.
func ParseFilters(conditions ...string) ([]Filter, error) {
	var filters []Filter
	for _, condition := range conditions {
		name, text, found := strings.Cut(condition, "=")
		if !found {
			return nil, refusal.Invalid.Errorf("%s is not a filter: write it like team=bi", catalog.Quote(condition))
		}
		dimension, err := ParseDimension(name)
		if err != nil {
			return nil, err
		}
		if dimension.isLabel() {
			dimension = Dimension(meter.LabelPrefix + dimension.labelKey())
		}
		value, err := parseValue(dimension, strings.TrimSpace(text))
		if err != nil {
			return nil, refusal.Invalid.Wrap(err)
		}
		at := slices.IndexFunc(filters, func(f Filter) bool { return f.Dimension == dimension })
		if at < 0 {
			at = len(filters)
			filters = append(filters, Filter{Dimension: dimension})
		}
		filters[at].values = append(filters[at].values, value)
	}
	return filters, nil
}

func parseValue(dimension Dimension, text string) (filterValue, error) {
	if text == "" {
		return filterValue{}, nil
	}
	if dimension == Job || dimension.isLabel() {
		return filterValue{name: exactName(text)}, nil
	}
	switch dimension {
	case Month:
		month, err := civil.ParseMonth(text)
		return filterValue{month: month}, err
	case Day:
		day, err := civil.ParseDate(text, civil.UnknownOrder)
		if err != nil {
			return filterValue{}, fmt.Errorf("the day %s %w", catalog.Quote(text), err)
		}
		return filterValue{day: day}, nil
	case Hour:
		stamp, err := civil.ParseStamp(text, civil.UnknownOrder)
		if err != nil {
			return filterValue{}, fmt.Errorf("the hour %s %w", catalog.Quote(text), err)
		}
		return filterValue{hour: &stamp}, nil
	case Kind:
		return filterValue{name: catalog.NameOf(text)}, checkKind(catalog.NameOf(text))
	default:
		return filterValue{name: catalog.NameOf(text)}, nil
	}
}

func checkKind(name catalog.Name) error {
	var kinds []string
	for _, kind := range rating.Kinds() {
		if kind != rating.Adjustment {
			kinds = append(kinds, kind.String())
		}
	}
	if !slices.Contains(kinds, string(name.Key)) {
		return fmt.Errorf("%s is not a kind of cost; they are %s", catalog.Quote(name.Text), strings.Join(kinds, ", "))
	}
	return nil
}

// check refuses an account or a pool that the catalog never had. Queues and teams need not be listed there.
func (f Filter) check(history *catalog.History) error {
	for _, value := range f.values {
		var err error
		switch {
		case value.name.Key == "":
		case f.Dimension == Account:
			_, err = history.FindAccount(value.name.Text)
		case f.Dimension == Pool:
			_, err = history.FindPool(value.name.Text)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// withCurrentNames returns a filter in which a former name also finds the account, pool or queue that had it.
func (f Filter) withCurrentNames(history *catalog.History) Filter {
	values := slices.Clone(f.values)
	for i, value := range f.values {
		if f.Dimension == Account {
			values[i].name.Key = history.AccountKey(value.name.Key)
		}
		if f.Dimension == Pool {
			values[i].name = history.CurrentPoolName(value.name)
		}
		if f.Dimension != Queue {
			continue
		}
		for _, pool := range history.Pools() {
			if current := pool.QueueAliases.Current(value.name); current != value.name {
				values = append(values, filterValue{name: current, onlyInPool: pool.Name.Key})
			}
		}
	}
	f.values = values
	return f
}

// allows reports whether a value passes the query's filters on a dimension that is not a time.
func (q Query) allows(dimension Dimension, name catalog.Name) bool {
	return q.allowsInPool(dimension, name, "")
}

func (q Query) allowsInPool(dimension Dimension, name catalog.Name, pool catalog.Key) bool {
	matches := func(value filterValue) bool {
		return value.name.Key == name.Key && (value.onlyInPool == "" || value.onlyInPool == pool)
	}
	for _, filter := range q.Where {
		if filter.Dimension == dimension && !slices.ContainsFunc(filter.values, matches) {
			return false
		}
	}
	return true
}

func (q Query) allowsNames(all names) bool {
	for i, dimension := range nameDimensions {
		if !q.allowsInPool(dimension, all[i], all.of(Pool).Key) {
			return false
		}
	}
	return true
}

// allowsTime reports whether a time on an account's clock passes the query's filters.
func (q Query) allowsTime(at when, zone *civil.Zone) bool {
	for _, filter := range q.Where {
		matches := func(value filterValue) bool { return value.matchesTime(filter.Dimension, at, zone) }
		if filter.Dimension.IsTime() && !slices.ContainsFunc(filter.values, matches) {
			return false
		}
	}
	return true
}

func (v filterValue) matchesTime(dimension Dimension, at when, zone *civil.Zone) bool {
	switch {
	case dimension == Month:
		return v.month == at.month
	case dimension == Day:
		return v.day == at.day
	case v.hour == nil:
		return at.hour == 0
	}
	instant, _ := v.hour.In(zone)
	return whenOf(instant, zone).hour == at.hour
}
