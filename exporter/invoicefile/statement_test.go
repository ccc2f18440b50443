package invoicefile

import (
	"bytes"
	"strings"
	"testing"

	"poolmeter/internal/ledger/billing"
	"poolmeter/internal/ledger/ledgertest"
	"poolmeter/internal/testenv"
)

func TestStatementFilesHaveTheTeamsPartAndNoMore(t *testing.T) {
	months := closeMonths(t)
	inv := months.march[0]
	onInvoice := where(readSheet(openXLSX(t, export(t, "xlsx", inv)), "Teams"), "team", "+bi")[0]["amount"]
	query := billing.StatementQuery{Team: "+bi", Month: ledgertest.Month("2026-03")}
	s := testenv.Must(billing.Statement(t.Context(), months.Ledger, query))

	var xlsx, pdf bytes.Buffer
	testenv.Check(t, writeStatementXLSX(&xlsx, s, Options{}))
	book := openXLSX(t, xlsx.Bytes())
	for _, sheet := range []string{"Summary", "Accounts", "Charges"} {
		checkSum(t, sheet, readSheet(book, sheet), "amount", decimal(t, onInvoice))
	}

	testenv.Check(t, writeStatementPDF(&pdf, s, Options{}))
	text := pdfText(t, pdf.Bytes())
	checkContains(t, text, "Final statement", "March 2026", "Adjustment for 2026-02", "=SUM(A1)", "=1+1",
		groupedAmount(s.Totals()[0].Amount))
	for _, ofOthers := range []string{"007", "ops", "(idle)", "tokyo", groupedAmount(inv.Total)} {
		testenv.Equal(t, "shows "+ofOthers, strings.Contains(text, ofOthers), false)
	}
}
