package report

import (
	"fmt"
	"strings"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/rating/costs"
)

// Text implements View.
func (c Costs) Text() string {
	when := rangeInWords(c.Range)
	if len(c.Rows) == 0 {
		return fmt.Sprintf("No cost %s matches.\n", when)
	}
	if c.Against != nil {
		when += " against " + c.Against.String()
	}
	var p Page
	p.Linef("Cost %s, before tax", when)
	units := c.Units()
	rows := mapList(c.Rows, func(row costs.Row) []string { return c.cells(row, units) })
	rows = append(rows, c.totalRows(units)...)
	p.Table(c.headings(units), rows)
	return p.String()
}

func rangeInWords(dates costs.Range) string {
	month := dates.From.Month()
	switch {
	case dates == costs.MonthRange(month):
		return "in " + month.String()
	case dates.To == civil.NoEnd:
		return "since " + dates.From.String()
	case dates.To == dates.From+1:
		return "on " + dates.From.String()
	}
	return fmt.Sprintf("from %s through %s", dates.From, dates.To-1)
}

func (c Costs) headings(units []catalog.Unit) []string {
	var headings []string
	for _, dimension := range c.By {
		headings = append(headings, upperFirst(string(dimension)))
	}
	headings = append(headings, ">"+CostUseHeading(units), "Currency", ">Cost")
	if c.Against != nil {
		headings = append(headings, ">"+c.Against.String(), ">Change", "Causes")
	}
	return headings
}

func (c Costs) cells(row costs.Row, units []catalog.Unit) []string {
	var cells []string
	for i, value := range row.Values {
		if value == "" {
			value = fmt.Sprintf("(no %s)", c.By[i])
		}
		cells = append(cells, value)
	}
	return append(cells, costFigureCells(row, units)...)
}

// totalRows has none where the totals would only repeat the rows.
func (c Costs) totalRows(units []catalog.Unit) [][]string {
	totals := c.Totals()
	if len(totals) == len(c.Rows) {
		return nil
	}
	rows := [][]string{ruleRow}
	for _, total := range totals {
		cells := make([]string, len(c.By))
		cells[0] = "Total"
		rows = append(rows, append(cells, costFigureCells(total, units)...))
	}
	return rows
}

func costFigureCells(row costs.Row, units []catalog.Unit) []string {
	cells := []string{CostUseCell(row, units), row.Amount.Currency.Code, Grouped(row.Amount.String())}
	if row.Comparison == nil {
		return cells
	}
	var causes []string
	for _, cause := range row.Causes {
		causes = append(causes, string(cause.Cause)+" "+Signed(cause.Amount.String()))
	}
	return append(cells, Grouped(row.Previous.String()), Signed(row.Change.String()), strings.Join(causes, ", "))
}
