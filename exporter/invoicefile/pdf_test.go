package invoicefile

import (
	"bytes"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"poolmeter/catalog"
	"poolmeter/exporter/invoicefile/typeset"
	"poolmeter/internal/ledger/billing"
	"poolmeter/internal/ledger/ledgertest"
	"poolmeter/internal/testenv"
	"poolmeter/rating/invoice"
)

// pdfText returns the text in the order drawn, with a form feed after each page.
func pdfText(t *testing.T, file []byte) string {
	t.Helper()
	path := testenv.WriteFile(t, "invoice.pdf", string(file))
	return testenv.Run(t, testenv.Program(t, "pdftotext"), "-raw", "-enc", "UTF-8", path, "-")
}

func TestPDFOfClosedInvoices(t *testing.T) {
	march := closeMonths(t).march
	text := pdfText(t, export(t, "pdf", march...))
	checkContains(t, text,
		// Who and when.
		"No. 000003", "No. 000004",
		"Müller Rechenzentrum", "Beispielweg 1", "Tax ID: DE000000000", "IBAN DE00 0000",
		"@Buyer & <Sons>", "Account: ../x",
		"PERIOD 2026-03-01 to 2026-03-31", "ISSUE DATE 2026-04-05", "DUE DATE 2026-04-19",
		// Lines and totals.
		"Subscription: -etl 64.000000 CU-months 28.50 7% 1,824.00",
		"Adjustment for 2026-02: -etl 19% -43.78",
		"Credit: =SUM(A1) 7% -120.50",
		"Tax 19% on -43.78 -8.32",
		"Total EUR "+groupedAmount(march[0].Total),
		"Total JPY 40,010",
		// Notes.
		"Usage is missing for 43,140 pool-minutes",
		"assumed from the plan",
		"small used 0.250000 CU-hours that nothing bills",
		// What follows the bill.
		"Daily cost", "Chargeback by team", "=1+1 +bi 972.000000", "Rated again, that month costs",
		"Chargeback of scans TEAM AMOUNT (EUR)",
	)
	testenv.Equal(t, "first pages", strings.Count(text, "Page 1 of"), 2)
	testenv.Equal(t, "says draft", strings.Contains(strings.ToLower(text), "draft"), false)
}

func TestPDFOfALongDraftInChinese(t *testing.T) {
	var names []string
	for i := range 200 {
		names = append(names, fmt.Sprintf("%s队列%03d", strings.Repeat("华东区域实时数据仓库", 1+i%6), i))
	}
	inv := draftWithQueues(t, names...)
	text := pdfText(t, export(t, "pdf", inv))
	checkContains(t, text, "2026-03-01 to 2026-03-05 10:00", "Not yet issued", "Total CNY "+groupedAmount(inv.Total))
	checkContains(t, text, names[0], names[198])
	allNames := strings.Join(names, "")
	testenv.Equal(t, "characters of the names", strings.Count(text, "仓"), strings.Count(allNames, "仓"))
	pages := strings.Split(strings.TrimSuffix(text, "\f"), "\f")
	for i, page := range pages {
		checkContains(t, page, "DRAFT", fmt.Sprintf("Page %d of %d", i+1, len(pages)))
		if i > 1 {
			checkContains(t, page, "Chargeback by queue: p (continued) QUEUE TEAM USED CU-HOURS AMOUNT (CNY)")
		}
	}
}

func TestPDFNamesScansAsTheOtherViewsDo(t *testing.T) {
	ledger := closeMonths(t)
	_, scans, _ := strings.Cut(pdfText(t, export(t, "pdf", ledger.march[0])), "Chargeback of scans")
	scans, _, _ = strings.Cut(scans, "Sum")
	checkContains(t, scans, "(no team) 0.00", "+bi 2.40")

	ledger.Clock.Set(ledgertest.At("2026-04-20T00:00:00Z"))
	testenv.Must(ledger.TryImport(`time,job_id,bytes,status,account,team
2026-03-07T10:15:00Z,c,1073741824000,succeeded,../x,+bi
2026-03-07T10:15:00Z,d,2147483648000,succeeded,../x,
`))
	april := pdfText(t, export(t, "pdf", invoicesOf(t, ledger.Fixture, "2026-04")[0]))
	checkContains(t, april, "Adjustment for 2026-03: (scans)", "+bi +bi +4.80", "(unassigned) +9.60")
}

// worldCatalog has names in scripts that join, that run from right to left, and that few fonts or none have.
const worldCatalog = `
currency: EUR
timezone: UTC
seller: {name: "חברת ענן (ישראל) 2000 בע״מ", address: "רחוב הרצל 12, תל אביב"}
accounts:
  - name: "حساب 🧾"
    buyer:
      name: "شركة الاتصالات السعودية للحوسبة السحابية Cloud Services وتحليل البيانات 2026 المحدودة"
      address: "شارع الملك فهد 24، الرياض"
pools:
  - name: "مجمع 7"
    account: "حساب 🧾"
    sizing: queues
    max_cu: 64
    on_demand_price: 0.4
    subscription: {cu: 16, price: 170}
    queues:
      - {name: "etl 🚀", team: "👩‍👩‍👧 🇩🇪", min_cu: 4, max_cu: 16}
      - {name: "华东区域实时数据仓库", team: "डेटा विश्लेषण", min_cu: 4, max_cu: 16}
      - {name: "דוחות (יומי) 24", team: "مُحَمَّد", min_cu: 4, max_cu: 16}
`

func TestEveryFileAppearsInAnyScript(t *testing.T) {
	f := ledgertest.New(t, testenv.SQLite, "2026-04-05T10:00:00Z")
	f.MustApply(worldCatalog, "2026-03-01T00:00:00Z")
	for _, queue := range []string{"etl 🚀", "华东区域实时数据仓库", "דוחות (יומי) 24"} {
		f.MustImport("2026-03-02T00:00:00Z,مجمع 7," + queue + ",4,")
	}
	longReason := strings.Repeat("Sorry for the outage. ", 8) + "The end"
	for _, reason := range []string{"Thanks 🙏🏽 \U0010FFFD", "خصم على Spark لشهر 3", longReason} {
		note := invoice.ManualNote{Reason: reason, Author: "test", Team: catalog.NameOf("ops")}
		entry := invoice.ManualEntry{Amount: decimal(t, "-5"), ManualNote: note}
		request := billing.ManualRequest{Account: "حساب 🧾", Month: ledgertest.Month("2026-03"), Entry: entry, NewTeam: true}
		testenv.Must(billing.AddManual(t.Context(), f.Ledger, request))
	}
	f.MustClose("2026-03")
	inv := invoicesOf(t, f, "2026-03")[0]

	folder := Folder{Path: t.TempDir(), Formats: Formats}
	recorded := tickets{inv.Number: testenv.Must(folder.Stage(inv))}
	testenv.Check(t, folder.Publish(recorded.onRecord))
	published := filepath.Join(folder.Path, BaseName(inv))
	testenv.Equal(t, "files, with the marker", len(listing(published)), len(Formats)+1)

	pdf := filepath.Join(published, "invoice.pdf")
	text := testenv.Run(t, testenv.Program(t, "pdftotext"), pdf, "-")
	checkContains(t, text, "etl 🚀", "Thanks 🙏🏽", "华东区域实时数据仓库", "شركة الاتصالات السعودية", "חברת ענן", "The end")
}

func TestLongNotesWrap(t *testing.T) {
	document := testenv.Must(typeset.New(typeset.Fonts{}))
	flow := pageFlow{Document: document}
	flow.newPage()
	flow.y = bodyBottom - 150 // That leaves room for the grid under a short note.
	note := strings.Repeat("A late reading changed it. ", 40)
	flow.addGridSection(grid{title: "Title", columns: []gridColumn{nameColumn("QUEUE", 1)}, rows: [][]string{{"q"}}}, note)
	var file bytes.Buffer
	testenv.Check(t, document.Write(&file, typeset.Info{}))
	checkContains(t, strings.Split(pdfText(t, file.Bytes()), "\f")[1], "Title "+note+" QUEUE q")
}

func TestPDFWithAnUnusableFontWritesNothing(t *testing.T) {
	invoices := []*invoice.Invoice{draftWithQueues(t, "报表")}
	notAFont := testenv.WriteFile(t, "text.ttf", "this is no font file")
	absent := t.TempDir() + "/absent.ttf"
	for path, errorSays := range map[string]string{
		notAFont: "cannot be used",
		absent:   "no such file",
	} {
		var file bytes.Buffer
		err := writePDF(&file, invoices, Options{FontPath: path})
		checkContains(t, fmt.Sprint(err), path, errorSays)
		testenv.Equal(t, "bytes written", file.Len(), 0)
	}
}
