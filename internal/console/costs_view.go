package console

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/refusal"
	"poolmeter/meter"
	"poolmeter/rating/costs"
)

// costsView is all that the Costs page shows, and so all that its address holds.
type costsView struct {
	Range costs.Range
	By    costs.Dimension
	// Then divides each value of By further. It may be empty.
	Then costs.Dimension
	// Where has conditions like team=bi, in the order in which they were added.
	Where []string
	// Against is a month, noComparison, or empty for the period before.
	Against  string
	ByChange bool
}

const noComparison = "none"

// askedCostsView reads the parameters of the API, and those of the page's forms.
func (v *visit) askedCostsView(today civil.Date) (costsView, error) {
	view := costsView{
		Where:    slices.Clone(v.query["where"]),
		Against:  v.query.Get("against"),
		ByChange: v.query.Get("sort") == "change",
	}
	if dimension := v.query.Get("filter"); dimension != "" {
		condition := filterFromForm(dimension, v.query.Get("value"))
		if !slices.Contains(view.Where, condition) {
			view.Where = append(view.Where, condition)
		}
	}
	by := cmp.Or(v.query.Get("by"), string(costs.Team))
	if key := strings.TrimSpace(v.query.Get("label")); key != "" {
		by = meter.LabelPrefix + key
	}
	dimensions, err := costs.ParseDimensions(by)
	if err != nil {
		return costsView{}, err
	}
	if len(dimensions) == 0 || len(dimensions) > 2 {
		return costsView{}, failf(http.StatusBadRequest, "this page groups by one dimension or by two, such as team,month")
	}
	view.By = dimensions[0]
	if len(dimensions) == 2 {
		view.Then = dimensions[1]
	}
	view.Range, err = v.askedRange(today)
	return view, err
}

// filterFromForm takes a label's value as KEY=VALUE.
func filterFromForm(dimension, value string) string {
	if dimension == "label" {
		return meter.LabelPrefix + strings.TrimSpace(value)
	}
	return strings.ToLower(dimension) + "=" + strings.TrimSpace(value)
}

// askedRange also takes the last day as "through", which is how people fill in a form.
func (v *visit) askedRange(today civil.Date) (costs.Range, error) {
	request := costs.Request{Month: v.query.Get("month"), From: v.query.Get("from"), To: v.query.Get("to")}
	query, err := request.Query(today)
	if err != nil {
		return costs.Range{}, err
	}
	dates := query.Range
	if dates.To == civil.NoEnd {
		dates.To = max(dates.From, today) + 1
	}
	for _, parameter := range []string{"from", "to"} {
		if _, err := v.date(parameter, today); err != nil {
			return costs.Range{}, err // It is too far off to draw.
		}
	}
	last, err := v.date("through", dates.To-1)
	if err != nil {
		return costs.Range{}, err
	}
	if last < dates.From {
		return costs.Range{}, failf(http.StatusBadRequest, "the last day, %s, is before the first, %s", last, dates.From)
	}
	return costs.Range{From: dates.From, To: last + 1}, nil
}

func (c costsView) query() (costs.Query, error) {
	where, err := costs.ParseFilters(c.Where...)
	return costs.Query{Range: c.Range, By: c.dimensions(), Where: where}, err
}

func (c costsView) dimensions() []costs.Dimension {
	if c.Then == "" {
		return []costs.Dimension{c.By}
	}
	return []costs.Dimension{c.By, c.Then}
}

func (c costsView) joinDimensions(separator string) string {
	if c.Then == "" {
		return string(c.By)
	}
	return string(c.By) + separator + string(c.Then)
}

// Grouping names the dimensions, like "team and month".
func (c costsView) Grouping() string { return c.joinDimensions(" and ") }

// before returns the range to compare with, or nil.
func (c costsView) before() (*costs.Range, error) {
	switch c.Against {
	case noComparison:
		return nil, nil
	case "":
		return new(c.Range.Before()), nil
	}
	month, err := civil.ParseMonth(c.Against)
	if err != nil {
		return nil, refusal.Invalid.Errorf("against: %w", err)
	}
	return new(costs.MonthRange(month)), nil
}

func (c costsView) address() address {
	query := url.Values{"by": {c.joinDimensions(",")}, "where": c.Where}
	if isOneMonth(c.Range) {
		query.Set("month", c.Range.From.Month().String())
	} else {
		query.Set("from", c.Range.From.String())
		query.Set("to", c.Range.To.String())
	}
	if c.Against != "" {
		query.Set("against", c.Against)
	}
	if c.ByChange {
		query.Set("sort", "change")
	}
	return address{Path: "/costs", Query: query}
}

// Link leads to the view, with pairs of parameters changed.
func (c costsView) Link(pairs ...string) string { return c.address().With(pairs...) }

// DownloadLink leads to its table as CSV.
func (c costsView) DownloadLink() string {
	return address{Path: "/costs/download", Query: c.address().Query}.With()
}

// Kept returns the parameters that a form carries along, which are all but its own.
func (c costsView) Kept(own ...string) url.Values {
	query := c.address().Query
	for _, key := range own {
		query.Del(key)
	}
	return query
}

// LastDay is that of the range.
func (c costsView) LastDay() civil.Date { return c.Range.To - 1 }

// LabelKey is empty unless the view groups by a label.
func (c costsView) LabelKey() string {
	if key, isLabel := strings.CutPrefix(string(c.By), meter.LabelPrefix); isLabel {
		return key
	}
	return ""
}

func (c costsView) over(dates costs.Range) costsView {
	c.Range = dates
	if c.Against != noComparison {
		c.Against = ""
	}
	return c
}

func (c costsView) groupedBy(dimension costs.Dimension) costsView {
	c.By = dimension
	c.Then = ""
	return c
}

// finerDimension says what to group by once a dimension is fixed. A label leads to jobs, and a job nowhere.
var finerDimension = map[costs.Dimension]costs.Dimension{
	costs.Account: costs.Pool, costs.Pool: costs.Queue, costs.Kind: costs.Pool,
	costs.Team: costs.Queue, costs.Queue: costs.User, costs.User: costs.Job,
	costs.Month: costs.Day, costs.Day: costs.Hour, costs.Hour: costs.Queue,
}

// groupingBelow returns what to group by within one value of a dimension.
func groupingBelow(dimension costs.Dimension, value string) costs.Dimension {
	name := catalog.NameOf(value)
	switch {
	case dimension == costs.Job:
		return costs.Day
	case dimension == costs.Queue && (name.Key == catalog.Idle.Key || name.Key == catalog.Unmetered.Key):
		return costs.Day // No user is behind these.
	case dimension == costs.Team && name.IsChargebackRow():
		return costs.Pool
	}
	return cmp.Or(finerDimension[dimension], costs.Job)
}

// drillLink leads into the row with a value for each dimension. It is empty for the cost that has no day.
func (c costsView) drillLink(values ...string) string {
	within := c
	for i, dimension := range c.dimensions() {
		if values[i] == "" && dimension.IsTime() {
			return ""
		}
		within = within.narrowedTo(dimension, values[i])
	}
	return within.Link()
}

// narrowedTo returns the view a level down, within one value of a dimension.
func (c costsView) narrowedTo(by costs.Dimension, value string) costsView {
	within := c.groupedBy(groupingBelow(by, value))
	if month, err := civil.ParseMonth(value); err == nil && by == costs.Month {
		whole := costs.MonthRange(month)
		return within.over(costs.Range{From: max(whole.From, c.Range.From), To: min(whole.To, c.Range.To)})
	}
	if day, err := civil.ParseDate(value, civil.UnknownOrder); err == nil && by == costs.Day {
		return within.over(costs.Range{From: day, To: day + 1})
	}
	// Conditions on one dimension are alternatives, so the new one takes their place.
	within.Where = slices.DeleteFunc(slices.Clone(c.Where), func(condition string) bool {
		dimension, _ := splitCondition(condition)
		return strings.EqualFold(string(dimension), string(by))
	})
	within.Where = append(within.Where, string(by)+"="+value)
	return within
}

func splitCondition(condition string) (costs.Dimension, string) {
	name, value, _ := strings.Cut(condition, "=")
	dimension, err := costs.ParseDimension(name)
	if err != nil {
		return costs.Dimension(name), value // The page says what is wrong, and must still offer to remove it.
	}
	return dimension, strings.TrimSpace(value)
}

// crumb is a filter, with links back to its level and to the view without it.
type crumb struct{ Dimension, Value, Meaning, Link, RemoveLink string }

// Crumbs lists the filters.
func (c costsView) Crumbs() []crumb {
	crumbs := make([]crumb, len(c.Where))
	for i, condition := range c.Where {
		dimension, value := splitCondition(condition)
		upTo := c.groupedBy(groupingBelow(dimension, value))
		upTo.Where = c.Where[:i+1]
		without := c
		without.Where = slices.Concat(c.Where[:i], c.Where[i+1:])
		crumbs[i] = crumb{
			Dimension:  capital(string(dimension)),
			Value:      valueLabel(dimension, value),
			Meaning:    meaningOf(dimension, value),
			Link:       upTo.Link(),
			RemoveLink: without.Link(),
		}
	}
	return crumbs
}

// TopLink leads to the view without any filter.
func (c costsView) TopLink() string {
	c.Where = nil
	return c.groupedBy(costs.Team).Link()
}

// viewChoice is one of some links that change a view.
type viewChoice struct {
	Label, Link string
	IsCurrent   bool
}

var offeredDimensions = []costs.Dimension{
	costs.Team, costs.Queue, costs.User, costs.Job, costs.Pool, costs.Account, costs.Kind,
	costs.Month, costs.Day, costs.Hour,
}

// Groupings lists the dimensions other than labels.
func (c costsView) Groupings() []viewChoice {
	choices := make([]viewChoice, len(offeredDimensions))
	for i, dimension := range offeredDimensions {
		choices[i] = viewChoice{
			Label: capital(string(dimension)), Link: c.groupedBy(dimension).Link(), IsCurrent: dimension == c.By,
		}
	}
	return choices
}

// SecondGroupings lists what can divide the rows further.
func (c costsView) SecondGroupings() []viewChoice {
	choices := []viewChoice{{Label: "Nothing", Link: c.groupedBy(c.By).Link(), IsCurrent: c.Then == ""}}
	for _, dimension := range offeredDimensions {
		if dimension == c.By {
			continue
		}
		divided := c
		divided.Then = dimension
		choices = append(choices, viewChoice{
			Label: capital(string(dimension)), Link: divided.Link(), IsCurrent: dimension == c.Then,
		})
	}
	return choices
}

func (c costsView) quickRanges(today civil.Date) []viewChoice {
	month := today.Month()
	choice := func(label string, from, to civil.Date) viewChoice {
		dates := costs.Range{From: from, To: to}
		return viewChoice{Label: label, Link: c.over(dates).Link(), IsCurrent: dates == c.Range}
	}
	return []viewChoice{
		choice("This month", month.First(), (month + 1).First()),
		choice("Last month", (month - 1).First(), month.First()),
		choice("7 days", today-6, today+1),
		choice("30 days", today-29, today+1),
		choice("3 months", (month - 2).First(), (month + 1).First()),
		choice("12 months", (month - 11).First(), (month + 1).First()),
	}
}
