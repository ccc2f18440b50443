package costs

import (
	"cmp"
	"math/big"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/refusal"
	"poolmeter/rating"
	"poolmeter/rating/money"
)

// MaxRows is the most rows that a result may have.
const MaxRows = 1_000_000

// table adds up cost rows by the query's dimensions.
type table struct {
	query     Query
	groups    map[groupKey]*group
	cellCount int
}

type groupKey struct {
	currency catalog.Currency
	names    nameKeys
	job      string
}

// group is the cells that differ only in time.
type group struct {
	key   groupKey
	names names
	job   *jobGroup
	cells map[when]*cell
	// hasPool is true if any of its rows is a pool's.
	hasPool bool
	// last saves a look-up, since rows come in order of time.
	last *cell
}

// cell is a row of the result while it is worked out.
type cell struct {
	group    *group
	at       when
	fine     big.Int
	used     rating.MilliCUSeconds
	notInCUs UsedByUnit
	// manualMinor is the part of the amount that manual lines make up, or nil.
	manualMinor *big.Int
	// days divides fine, if the query asks for that.
	days map[civil.Date]*big.Int

	amount     money.Amount // once it is rounded
	comparison *Comparison
}

func newTable(query Query) *table { return &table{query: query, groups: map[groupKey]*group{}} }

// group returns where the rows with some names go, or nil if the query leaves them out.
func (t *table) group(currency catalog.Currency, all names, job *jobGroup) *group {
	if !t.query.allowsNames(all) {
		return nil
	}
	grouped := all.only(t.query.By)
	key := groupKey{currency: currency, names: grouped.keys(), job: job.id()}
	found := t.groups[key]
	if found == nil {
		found = &group{key: key, job: job, cells: map[when]*cell{}}
		t.groups[key] = found
	}
	found.hasPool = found.hasPool || all.of(Pool).Key != ""
	for i, name := range grouped {
		found.names[i] = found.names[i].Respell(name)
	}
	return found
}

// isScansAndFeesOnly reports whether the group's queue is a team's name, which stands in for a queue outside the pools.
func (g *group) isScansAndFeesOnly() bool {
	queue := g.names.of(Queue)
	return !g.hasPool && queue.Key != "" && !queue.IsChargebackRow()
}

// valueOf takes a dimension that is not a time, and its position among those that the query groups by.
func (g *group) valueOf(dimension Dimension, position int) catalog.Name {
	switch {
	case !dimension.isAboutJobs():
		return g.names.of(dimension)
	case g.job == nil:
		return catalog.Name{}
	}
	return g.job.values[position]
}

func (t *table) cell(in *group, at when) *cell {
	if in.last != nil && in.last.at == at {
		return in.last
	}
	if in.cells[at] == nil {
		in.cells[at] = &cell{group: in, at: at, amount: money.Zero(in.key.currency)}
		t.cellCount++
	}
	in.last = in.cells[at]
	return in.last
}

func (t *table) add(in *group, at when, day civil.Date, fine *big.Int, used rating.MilliCUSeconds) {
	if fine.Sign() == 0 && used == 0 {
		return
	}
	into := t.cell(in, at)
	into.fine.Add(&into.fine, fine)
	into.used += used
	if t.query.withDays {
		into.addToDay(day, fine)
	}
}

func (t *table) addManual(in *group, at when, amount money.Amount) {
	into := t.cell(in, at)
	into.fine.Add(&into.fine, inFineUnits(amount))
	into.manualMinor = new(big.Int).Add(cmp.Or(into.manualMinor, new(big.Int)), amount.Minor)
}

func (t *table) checkSize() error {
	limit := cmp.Or(t.query.maxRows, MaxRows)
	if t.cellCount > limit {
		return refusal.Invalid.Errorf(
			"the answer is over the limit of %d rows; ask for a shorter range, fewer dimensions or one pool", limit)
	}
	return nil
}

// sorted returns the cells in the order of the result.
func (t *table) sorted() []*cell {
	cells := make([]*cell, 0, t.cellCount)
	for _, group := range t.groups {
		for _, cell := range group.cells {
			cells = append(cells, cell)
		}
	}
	slices.SortFunc(cells, t.compare)
	return cells
}

func (t *table) compare(a, b *cell) int {
	if a.group.key.currency != b.group.key.currency {
		return cmp.Compare(a.group.key.currency.Code, b.group.key.currency.Code)
	}
	for i, dimension := range t.query.By {
		order := 0
		if dimension.IsTime() {
			order = a.at.compare(b.at, dimension)
		} else if a.group != b.group {
			order = rating.CompareForDisplay(a.group.valueOf(dimension, i), b.group.valueOf(dimension, i))
		}
		if order != 0 {
			return order
		}
	}
	return cmp.Compare(a.group.key.job, b.group.key.job)
}

// subtotalKey names a set of cells whose sum, for a whole month, is a sum of invoices' figures.
type subtotalKey struct {
	names nameKeys
	month civil.Month
}

// round gives each cell its amount, by largest remainder. It first rounds each subtotal within its currency's total,
// and then the cells within their subtotal. So a team's days add up to what the invoice gives that team.
func (t *table) round() []*cell {
	cells := t.sorted()
	for _, ofCurrency := range partition(cells, func(c *cell) catalog.Currency { return c.group.key.currency }) {
		subtotals := partition(ofCurrency, t.subtotalOf)
		sums := make([]*big.Int, len(subtotals))
		for i, subtotal := range subtotals {
			sums[i] = new(big.Int)
			for _, cell := range subtotal {
				sums[i].Add(sums[i], &cell.fine)
			}
		}
		for i, total := range money.RoundKeepingSum(sums, finePerMinor) {
			roundCells(subtotals[i], total)
		}
	}
	return cells
}

func (t *table) subtotalOf(c *cell) subtotalKey {
	key := subtotalKey{names: c.group.key.names, month: c.at.month}
	if followsChargeback(t.query) {
		key.names[position(Kind)] = "" // Chargeback rows are not rounded by kind.
	}
	return key
}

func roundCells(cells []*cell, totalMinor *big.Int) {
	values := make([]*big.Int, len(cells))
	for i, cell := range cells {
		values[i] = &cell.fine
	}
	for i, minor := range money.RoundToTotal(values, finePerMinor, totalMinor) {
		cells[i].amount.Minor = minor
	}
}

// partition groups items by a key, and keeps their order.
func partition[Item any, Key comparable](items []Item, keyOf func(Item) Key) [][]Item {
	var parts [][]Item
	positions := map[Key]int{}
	for _, item := range items {
		key := keyOf(item)
		at, known := positions[key]
		if !known {
			at = len(parts)
			positions[key] = at
			parts = append(parts, nil)
		}
		parts[at] = append(parts[at], item)
	}
	return parts
}

// respellUsers gives a user one spelling in all rows, so that a program which adds them up finds one user.
func respellUsers(cells []*cell, by []Dimension) {
	position := slices.Index(by, User)
	if position < 0 {
		return
	}
	spellings := map[catalog.Key]catalog.Name{}
	for _, cell := range cells {
		user := cell.group.valueOf(User, position)
		spellings[user.Key] = spellings[user.Key].Respell(user)
	}
	for _, cell := range cells {
		if job := cell.group.job; job != nil {
			job.values[position] = spellings[job.values[position].Key]
		}
	}
}

func rowsOf(cells []*cell, by []Dimension) []Row {
	respellUsers(cells, by)
	rows := make([]Row, len(cells))
	for i, cell := range cells {
		values := make([]string, len(by))
		for j, dimension := range by {
			if dimension.IsTime() {
				values[j] = cell.at.text(dimension)
			} else {
				values[j] = cell.group.valueOf(dimension, j).Text
			}
		}
		rows[i] = Row{
			Values: values, Amount: cell.amount, Used: cell.used, NotInCUs: cell.notInCUs, Comparison: cell.comparison,
			Days: cell.roundedDays(), ScansAndFeesOnly: cell.group.isScansAndFeesOnly(),
		}
	}
	return rows
}
