package billing_test

import (
	"encoding/json"
	"fmt"
	"math/big"
	"strings"
	"testing"

	"poolmeter/catalog"
	"poolmeter/exporter/report"
	"poolmeter/internal/access"
	"poolmeter/internal/ledger/billing"
	. "poolmeter/internal/ledger/ledgertest"
	"poolmeter/internal/testenv"
	"poolmeter/rating/invoice"
)

const teamsCatalog = `
currency: USD
timezone: UTC
teams: [{name: BI, budget: 100}, {name: quiet}]
accounts:
  - name: west
    tax_percent: 19
    scan_price: 2
    fees: [{name: platform, amount: 30, from: 2026-02-01, split: by-cost}]
  - {name: east, currency: JPY, timezone: Asia/Tokyo}
pools:
  - {name: hpc, account: west, sizing: usage, on_demand_price: 1,
     queues: [{name: reports, team: bi}, {name: hidden-queue, team: rivals}]}
  - {name: gpu, account: east, sizing: usage, on_demand_price: 100, queues: [{name: train, team: bi}]}`

const jobsHeader = "job_id,pool,queue,user,start,end,cu\n"

// withTeams has February closed, and then a late job for it. March is open.
func withTeams(t *testing.T, flavor testenv.Flavor) *Fixture {
	f := New(t, flavor, "2026-04-10T00:00:00Z")
	f.MustApply(teamsCatalog, "2026-02-01T00:00:00Z")
	testenv.Must(f.TryImport(jobsHeader + `1,hpc,reports,u1,2026-02-02T00:00:00Z,2026-02-02T01:00:00Z,10
2,hpc,reports,u1,2026-03-02T00:00:00Z,2026-03-02T01:00:00Z,20
3,hpc,reports,u2,2026-03-03T00:00:00Z,2026-03-03T01:00:00Z,40
4,hpc,hidden-queue,hidden-user,2026-03-02T00:00:00Z,2026-03-02T01:00:00Z,118
5,gpu,train,u1,2026-03-02T00:00:00Z,2026-03-02T01:00:00Z,3`))
	testenv.Must(f.TryImport("time,job_id,bytes,status,account,team\n2026-03-03T10:15:00Z,s,1073741824,succeeded,west,bi"))
	f.MustClose("2026-02")
	testenv.Must(f.TryImport(jobsHeader + "6,hpc,reports,u1,2026-02-03T00:00:00Z,2026-02-03T01:00:00Z,5"))
	for team, reason := range map[string]string{"bi": "Outage", "rivals": "hidden reason"} {
		note := invoice.ManualNote{Reason: reason, Author: "test", Team: catalog.NameOf(team)}
		entry := invoice.ManualEntry{Amount: big.NewRat(-7, 1), ManualNote: note}
		request := billing.ManualRequest{Account: "west", Month: Month("2026-03"), Entry: entry}
		testenv.Must(billing.AddManual(t.Context(), f.Ledger, request))
	}
	return f
}

func marchOf(t *testing.T, f *Fixture, team string, scope access.Scope) (report.Statement, error) {
	query := billing.StatementQuery{Team: team, Month: Month("2026-03")}
	s, err := billing.Statement(access.With(t.Context(), scope), f.Ledger, query)
	if err != nil {
		return report.Statement{}, err
	}
	return report.NewStatement(s), nil
}

func TestStatementAgreesWithTheInvoices(t *testing.T) {
	f := withTeams(t, testenv.SQLite)
	draft := testenv.Must(marchOf(t, f, "bi", access.Scope{}))
	testenv.Equal(t, "the draft", fmt.Sprint(draft.Status, draft.OpenAccounts), "draft[east west]")

	f.MustClose("2026-03")
	testenv.Must(f.TryImport(jobsHeader + "7,hpc,reports,u2,2026-03-09T00:00:00Z,2026-03-09T01:00:00Z,1"))
	final := testenv.Must(marchOf(t, f, "bi", access.Scope{}))
	testenv.Equal(t, "the status", final.Status, "final")
	testenv.Equal(t, "the totals", final.Totals, []report.StatementTotal{
		{Currency: "JPY", Amount: "300", Previous: "0", Change: "300"},
		{Currency: "USD", Amount: "70.33", Previous: "40.00", Change: "30.33", Budget: "100.00", OverBudget: "-29.67"},
	})
	testenv.Equal(t, "the draft's totals", draft.Totals, final.Totals)
	for i, inv := range f.Show("2026-03") {
		testenv.Equal(t, "on the invoice of "+inv.Account, inv.Teams[0].Amount, final.Accounts[i].Amount)
	}
	var charges []string
	for _, charge := range final.Accounts[1].Charges {
		charges = append(charges, charge.Description()+" "+charge.Amount)
	}
	testenv.Equal(t, "the charges", charges, []string{
		"pool hpc 60.00", "scans 2.00", "fee platform 10.33", "adjustment for 2026-02: pool hpc 5.00", "credit: Outage -7.00",
	})
	testenv.Equal(t, "the users", fmt.Sprint(draft.Users), "[{u1 JPY 300} {u2 USD 40.00} {u1 USD 20.00}]")
	all := string(testenv.Must(json.Marshal(final)))
	testenv.Equal(t, "tells of others", strings.Contains(all, "hidden") || strings.Contains(all, "rivals"), false)
}

func TestStatementKeepsToTheReadersScope(t *testing.T) {
	f := withTeams(t, testenv.SQLite)
	ofBI := access.Scope{Teams: []catalog.Name{catalog.NameOf("bi")}}
	testenv.Equal(t, "its own accounts", len(testenv.Must(marchOf(t, f, "bi", ofBI)).Accounts), 2)

	ofEast := access.Scope{Accounts: []catalog.Name{catalog.NameOf("east")}}
	part := testenv.Must(marchOf(t, f, "bi", ofEast))
	testenv.Equal(t, "one account's part", fmt.Sprint(part.Partial, part.Totals, part.OpenAccounts, part.Users),
		"true [{JPY 300 0 300  }] [east] [{u1 JPY 300}]")

	for _, scope := range []access.Scope{ofBI, ofEast} {
		for _, team := range []string{"rivals", "rival"} {
			_, err := marchOf(t, f, team, scope)
			testenv.Equal(t, "the refusal", fmt.Sprint(err), `there is no statement of team "`+team+`" for 2026-03`)
		}
	}
	_, err := marchOf(t, f, "rival", access.Scope{})
	testenv.Contains(t, fmt.Sprint(err), "rivals")
	_, err = marchOf(t, f, "(idle)", access.Scope{})
	testenv.Contains(t, fmt.Sprint(err), "not a team")
	testenv.Contains(t, testenv.Must(marchOf(t, f, "quiet", access.Scope{})).Text(), "has no costs")
}
