package console

import (
	"net/http"
	"strings"
	"testing"

	"poolmeter/catalog"
	"poolmeter/internal/ledger/auth"
	"poolmeter/internal/testenv"
)

func TestARenamedAccountKeepsItsInvoicesLinesAndTokens(t *testing.T) {
	t.Parallel()
	r := emptyRig(t, usualFlavor(), monday)
	r.MustApply("accounts: [{name: lab}]\n"+yaml, "2026-02-28T16:00:00Z")
	r.submit(r.submit(r.get("/invoice/credit?month=2026-03"), "review", "reason", "Outage", "amount", "24.80"), "apply")
	r.MustClose("2026-03")
	april := r.Show("2026-04")[0].Total

	review := r.submit(r.get("/rename/account?account=default"), "review", "name", "Acme")
	r.submit(review.want(http.StatusOK, "Name default → Acme", "For the past too"), "apply").want(http.StatusSeeOther)
	r.edit("/rename/account?account=acme", "name", "Acme Group")
	r.wantInCatalog("name: Acme Group", "formerly: [default]")
	r.wantTotal("2026-03", "default 2200.00")
	r.wantTotal("2026-04", "Acme Group "+april)

	readerOf := func(account string) string {
		name := catalog.NameOf(account)
		scope := auth.Scope{Accounts: []catalog.Name{name}}
		return "Bearer " + testenv.Must(auth.CreateScopedToken(t.Context(), r.Ledger, name, auth.Read, scope, "test"))
	}
	for _, name := range []string{"default", "acme", "acme group"} {
		reader := readerOf(name)
		r.send("/invoice?account=acme+group&month=2026-03", nil, "Authorization", reader).want(http.StatusOK, "Outage")
		r.send("/costs?by=pool&where=account%3Dacme", nil, "Authorization", reader).want(http.StatusOK, "etl")
		r.send("/", nil, "Authorization", reader).want(http.StatusOK, "Acme Group")
	}
	r.send("/invoice?account=acme&month=2026-03", nil, "Authorization", readerOf("lab")).want(http.StatusNotFound)
	for _, path := range []string{"/rename/account?account=lab", "/edit/account"} {
		r.submit(r.get(path), "review", "name", "acme").want(http.StatusUnprocessableEntity, "acme")
	}

	r.edit("/rename/account?account=acme", "name", "default")
	testenv.Equal(t, "a former name after renaming back", strings.Contains(r.catalogText(), "formerly"), false)
	r.wantTotal("2026-04", "default "+april)
	r.MustVerify()
}

func TestChangesAreBackdatedPastAnAccountsRename(t *testing.T) {
	t.Parallel()
	r := emptyRig(t, usualFlavor(), monday)
	r.MustApply("accounts: [{name: lab, tax_percent: 10}]\n"+yaml, "2026-02-28T16:00:00Z")
	r.edit("/rename/account?account=lab", "name", "research")
	r.edit("/rename/account?account=default", "name", "acme")
	r.edit("/add/pool?sizing=plans", "name", "gpus", "account", "research", "on_demand_price", "2",
		"subscription/cu", "1", "subscription/price", "100", "counts_from", "2026-02-01")
	r.wantTotal("2026-02", "research 110.00")
	r.edit("/edit/account?account=acme", "tax_percent", "50", "counts_from", "2026-03-01")
	r.wantTotal("2026-03", "acme 3337.20, research 110.00")
	r.edit("/edit/pool/settings?pool=gpus", "account", "acme", "counts_from", "2026-03-01")
	r.wantTotal("2026-03", "acme 3487.20")
	r.MustVerify()
}

func TestAPoolThatIsEndedFromBeforeItsRenameKeepsItsNameAndItsUsage(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.edit("/add/pool?sizing=usage", "name", "gpus", "on_demand_price", "2", "counts_from", "2026-02-01")
	r.edit("/rename/pool?pool=gpus", "name", "a100")
	r.MustImport("2026-02-02T00:00:00Z,a100,train,6,", "2026-02-03T00:00:00Z,gpus,train,12,")
	r.edit("/end/pool?pool=a100", "counts_from", "2026-02-05")
	r.wantTotal("2026-02", "default 3.00")
	r.get("/invoice?month=2026-02").want(http.StatusOK, "a100 · ")
	r.MustVerify()
}

func TestARenamedAccountIsShownByItsCurrentName(t *testing.T) {
	t.Parallel()
	r := emptyRig(t, usualFlavor(), monday)
	r.MustApply("accounts: [{name: lab, scan_price: 1}]\n"+yaml, "2026-02-28T16:00:00Z")
	testenv.Must(r.TryImport("time,account,job_id,bytes,status\n2026-03-02T00:00:00Z,lab,j1,1000,succeeded\n"))
	r.edit("/rename/account?account=lab", "name", "Research")
	r.get("/api/v1/imports").want(http.StatusOK, `"accounts":["Research"]`)
	r.submit(r.get("/edit/pool/settings?pool=etl"), "review", "account", "Research").
		want(http.StatusOK, "Account default → Research")
}
