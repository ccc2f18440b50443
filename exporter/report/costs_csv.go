package report

import (
	"io"
	"slices"
	"strings"

	"poolmeter/rating/costs"
	"poolmeter/rating/money"
)

// WriteCSV writes a record for each row of the result. A comparison has a column for each cause.
func (c Costs) WriteCSV(w io.Writer) error {
	out, err := NewSpreadsheetCSV(w)
	if err != nil {
		return err
	}
	header := c.csvHeader()
	namesUnits := slices.ContainsFunc(c.Rows, func(row costs.Row) bool { return len(row.NotInCUs) > 0 })
	if namesUnits {
		header = append(header, "unit")
	}
	if err := out.Write(header); err != nil {
		return err
	}
	for _, row := range c.Rows {
		record := costRecord(row)
		if namesUnits {
			record = append(record, AsSpreadsheetText(unitsInRow(row)))
		}
		if err := out.Write(record); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}

func (c Costs) csvHeader() []string {
	var header []string
	for _, dimension := range c.By {
		header = append(header, AsSpreadsheetText(string(dimension)))
	}
	header = append(header, "currency", "amount", "used_cu_hours")
	if !c.Compares() {
		return header
	}
	header = append(header, "previous", "change")
	for _, cause := range costs.Causes {
		header = append(header, "cause_"+strings.ReplaceAll(string(cause), "-", "_"))
	}
	return header
}

// costRecord guards only the names against being read as formulas, so that an amount below zero stays a number.
func costRecord(row costs.Row) []string {
	record := mapList(row.Values, AsSpreadsheetText)
	record = append(record, row.Amount.Currency.Code, row.Amount.String(), cuHours(row.Used))
	if row.Comparison == nil {
		return record
	}
	record = append(record, row.Previous.String(), row.Change.String())
	for _, cause := range costs.Causes {
		record = append(record, amountOfCause(row, cause).String())
	}
	return record
}

func amountOfCause(row costs.Row, cause costs.Cause) money.Amount {
	for _, found := range row.Causes {
		if found.Cause == cause {
			return found.Amount
		}
	}
	return money.Zero(row.Amount.Currency)
}
