package invoicefile

import (
	"io"
	"slices"
	"strconv"

	"poolmeter/exporter/report"
	"poolmeter/rating/statement"
)

func writeStatementXLSX(w io.Writer, s *statement.Statement, _ Options) error {
	printed := report.NewStatement(s)
	shared := row{"team": printed.Team, "month": printed.Month, "status": printed.Status}
	filled := func(t table, rows []row) filledTable {
		records := make([][]string, len(rows))
		for i, cells := range rows {
			records[i] = t.record(cells, shared)
		}
		return filledTable{table: t, records: slices.Values(records)}
	}
	tables := []filledTable{
		filled(statementTotalsTable, statementTotalRows(printed)),
		filled(statementAccountsTable, statementAccountRows(printed)),
		filled(statementChargesTable, statementChargeRows(printed)),
		filled(statementUsersTable, statementUserRows(printed)),
		filled(statementNotesTable, statementNoteRows(printed)),
	}
	return writeTables(w, printed.Title(), tables, maxRowsPerSheet)
}

var statementTotalsTable = table{title: "Summary", columns: []column{
	{name: "team", kind: textCell, widthChars: 24},
	{name: "month", kind: textCell, widthChars: 10},
	{name: "status", kind: textCell, widthChars: 9},
	{name: "currency", kind: textCell, widthChars: 11},
	{name: "amount", kind: decimalCell, widthChars: 15},
	{name: "month_before", kind: decimalCell, widthChars: 17},
	{name: "change", kind: decimalCell, widthChars: 15},
	{name: "budget", kind: decimalCell, widthChars: 15},
	{name: "over_budget", kind: decimalCell, widthChars: 16},
}}

func statementTotalRows(s report.Statement) []row {
	var rows []row
	for _, total := range s.Totals {
		rows = append(rows, row{
			"currency": total.Currency, "amount": total.Amount, "month_before": total.Previous, "change": total.Change,
			"budget": total.Budget, "over_budget": total.OverBudget,
		})
	}
	return rows
}

var statementAccountsTable = table{title: "Accounts", columns: []column{
	{name: "account", kind: textCell, widthChars: 24},
	{name: "month", kind: textCell, widthChars: 10},
	{name: "status", kind: textCell, widthChars: 10},
	{name: "invoice", kind: serialCell, widthChars: 11},
	{name: "currency", kind: textCell, widthChars: 11},
	{name: "amount", kind: decimalCell, widthChars: 15},
	{name: "month_before", kind: decimalCell, widthChars: 17},
	{name: "timezone", kind: textCell, widthChars: 22},
}}

func statementAccountRows(s report.Statement) []row {
	var rows []row
	for _, account := range s.Accounts {
		cells := row{
			"account": account.Account, "status": account.Status, "currency": account.Currency,
			"amount": account.Amount, "month_before": account.Previous, "timezone": account.From.Zone.String(),
		}
		if account.Invoice != 0 {
			cells["invoice"] = strconv.FormatInt(account.Invoice, 10)
		}
		rows = append(rows, cells)
	}
	return rows
}

// statementChargesTable's amounts add up to each account's.
var statementChargesTable = table{title: "Charges", columns: []column{
	{name: "account", kind: textCell, widthChars: 24},
	{name: "month", kind: textCell, widthChars: 10},
	{name: "kind", kind: textCell, widthChars: 12},
	{name: "pool", kind: textCell, widthChars: 24},
	{name: "queue", kind: textCell, widthChars: 24},
	{name: "currency", kind: textCell, widthChars: 11},
	{name: "amount", kind: decimalCell, widthChars: 15},
	{name: "for_month", kind: textCell, widthChars: 13},
	{name: "description", kind: textCell, widthChars: 50},
}}

func statementChargeRows(s report.Statement) []row {
	var rows []row
	for _, account := range s.Accounts {
		for _, charge := range account.Charges {
			parts := charge.Queues
			if len(parts) == 0 {
				parts = []report.StatementQueue{{Amount: charge.Amount}}
			}
			for _, part := range parts {
				rows = append(rows, row{
					"account": account.Account, "kind": charge.Kind, "pool": charge.Pool, "queue": part.Queue,
					"currency": account.Currency, "amount": part.Amount, "for_month": charge.ForMonth,
					"description": charge.Description(),
				})
			}
		}
	}
	return rows
}

var statementUsersTable = table{title: "Dearest users", columns: []column{
	{name: "user", kind: textCell, widthChars: 30},
	{name: "currency", kind: textCell, widthChars: 11},
	{name: "amount", kind: decimalCell, widthChars: 15},
}}

func statementUserRows(s report.Statement) []row {
	var rows []row
	for _, user := range s.Users {
		rows = append(rows, row{"user": user.User, "currency": user.Currency, "amount": user.Amount})
	}
	return rows
}

var statementNotesTable = table{title: "Notes", columns: []column{{name: "note", kind: textCell, widthChars: 110}}}

func statementNoteRows(s report.Statement) []row {
	rows := []row{{"note": s.Title()}}
	for _, note := range s.Notes() {
		rows = append(rows, row{"note": note})
	}
	if len(s.Users) > 0 {
		rows = append(rows, row{"note": "Dearest users: " + report.UsersNote})
	}
	return rows
}
