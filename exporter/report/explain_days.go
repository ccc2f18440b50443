package report

import (
	"poolmeter/catalog/civil"
	"poolmeter/rating"
	"poolmeter/rating/invoice"
)

// maxRowsWithoutDays is how many rows an explanation can have before sums by day are easier to read.
const maxRowsWithoutDays = 31

// DaySum is a line's part in one day of the account's calendar.
type DaySum struct {
	Date             civil.Date
	Quantity, Amount string
}

func sumsByDay(inv *invoice.Invoice, line invoice.Line, hours []invoice.Hour) []DaySum {
	var days []DaySum
	var units []rating.Units
	for _, hour := range hours {
		date := inv.Account.Zone.Date(hour.From)
		if len(days) == 0 || days[len(days)-1].Date != date {
			days = append(days, DaySum{Date: date})
			units = append(units, 0)
		}
		units[len(units)-1] += hour.Units
	}
	quantities, costs, _ := inv.Parts(line, units)
	for i := range days {
		days[i].Quantity = quantities[i].FloatString(invoice.QuantityPlaces)
		days[i].Amount = costs[i].FloatString(invoice.CostPlaces)
	}
	return days
}

func (e Explanation) writeDays(p *Page) {
	rows := mapList(e.Days, func(day DaySum) []string {
		return []string{day.Date.String(), Grouped(day.Quantity), Grouped(day.Amount)}
	})
	p.tableIfAny([]string{"Sum of the day", ">" + e.Unit, ">" + e.Currency}, rows)
}
