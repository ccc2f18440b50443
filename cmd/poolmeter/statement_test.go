package main

import (
	"fmt"
	"net/http"
	"strings"
	"syscall"
	"testing"

	"poolmeter/internal/testenv"
)

const teamCatalog = `{currency: USD, timezone: UTC,
  teams: [{name: 数据 bi, budget: 10, email: bi@example.org}, {name: rivals}],
  pools: [{name: hpc, sizing: usage, on_demand_price: 1, queues: [{name: reports, team: 数据 bi}]}]}`

func TestStatementByCommandMailAndAPI(t *testing.T) {
	mail := testenv.StartMailpit(t)
	config := testenv.WriteFile(t, "poolmeter.yaml", fmt.Sprintf(`
month_end: {close_after: never, formats: []}
notifications:
  - {name: teams, statements: true, email: {server: %q, from: billing@example.com, tls_config: {ca_file: %q}}}
`, mail.Address, mail.CAFile))
	sh := newShell(t, testenv.NewDatabase(t, testenv.SQLite), "NOW=2026-04-10T00:00:00Z")
	sh.apply(teamCatalog, "--at", "2026-03-01")
	sh.run("import", testenv.WriteFile(t, "jobs.csv",
		"job_id,pool,queue,user,start,end,cu\n1,hpc,reports,u1,2026-03-02T00:00:00Z,2026-03-02T01:00:00Z,12\n"))
	testenv.Contains(t, sh.run("statement", "--team", "数据 BI", "--month", "2026-03"), "2.00 over")

	first := sh.serve("--config", config)
	first.Await(t, "msg=leading")
	first.End(syscall.SIGKILL)
	sh.run("invoice", "close", "--month", "2026-03")
	// Left to itself, the daemon may take until its next minute.
	testenv.Contains(t, sh.run("notify", "send-statement", "--team", "数据 bi", "--month", "2026-03"), "Messages: 1")
	second := sh.serve("--config", config)
	second.Await(t, `msg="sent a statement"`)

	mails := mail.Mails(t)
	testenv.Equal(t, "mails", len(mails), 1)
	got := mails[0]
	testenv.Equal(t, "the mail", fmt.Sprint(got.To, " ", got.Subject),
		"[{bi@example.org}] Statement for team 数据 bi, 2026-03")
	testenv.Contains(t, got.Text, "Cost: 12.00 USD (+12.00 against 2026-02)")
	testenv.Equal(t, "the files", []string{got.Attachments[0].FileName, got.Attachments[1].FileName},
		[]string{"statement-2026-03-数据-bi.pdf", "statement-2026-03-数据-bi.xlsx"})
	testenv.Equal(t, "is a PDF", strings.HasPrefix(string(mail.Attachment(got)), "%PDF"), true)

	token := strings.TrimSpace(sh.run("token", "create", "lead", "--role", "read", "--team", "数据 bi"))
	const team = "team=%E6%95%B0%E6%8D%AE+bi"
	for path, want := range map[string]string{
		"/api/v1/statements/2026-03?" + team:                   `"status":"final"`,
		"/api/v1/statements/2026-03/export?format=pdf&" + team: "%PDF",
		"/team/statement?month=2026-03&format=xlsx&" + team:    "xl/workbook.xml",
	} {
		answer := second.get(path, token)
		testenv.Equal(t, path, answer.status, http.StatusOK)
		testenv.Contains(t, answer.body, want)
	}
	testenv.Equal(t, "another team",
		second.get("/team/statement?month=2026-03&format=pdf&team=rivals", token).status, http.StatusNotFound)
}
