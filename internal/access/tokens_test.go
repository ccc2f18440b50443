package access_test

import (
	"bytes"
	"fmt"
	"testing"

	"poolmeter/catalog"
	"poolmeter/internal/access"
	"poolmeter/internal/ledger/auth"
	"poolmeter/internal/ledger/billing"
	"poolmeter/internal/ledger/ledgertest"
	"poolmeter/internal/ledger/upkeep"
	"poolmeter/internal/testenv"
)

func TestAScopeHoldsInASignInAndAfterARestore(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, flavor testenv.Flavor) {
		ctx := t.Context()
		const now = "2026-03-22T00:00:00Z"
		f := ledgertest.New(t, flavor, now)
		secret := testenv.Must(auth.CreateScopedToken(ctx, f.Ledger, catalog.NameOf("lead"), access.Read, kestrel, "test"))
		cookie := testenv.Must(auth.SignIn(ctx, f.Ledger, secret))
		testenv.Equal(t, "signed in", testenv.Must(auth.SignedIn(ctx, f.Ledger, cookie, nil)).Scope, kestrel)

		var backup bytes.Buffer
		testenv.Must(upkeep.Backup(ctx, f.Ledger, &backup))
		restored := ledgertest.New(t, flavor, now)
		testenv.Must(upkeep.Restore(ctx, restored.Ledger, &backup))
		testenv.Equal(t, "restored", testenv.Must(auth.Authenticate(ctx, restored.Ledger, secret)).Scope, kestrel)
	})
}

func TestScopesWithoutAMeaningAreRefused(t *testing.T) {
	both := access.Scope{Teams: kestrel.Teams, Accounts: amber.Accounts}
	testenv.Contains(t, fmt.Sprint(amber.Check(access.Admin)), "admin cannot be limited")
	testenv.Contains(t, fmt.Sprint(access.Scope{Pools: names("p")}.Check(access.Read)), "not by pools")
	testenv.Contains(t, fmt.Sprint(both.Check(access.Read)), "not by both")
	testenv.Contains(t, fmt.Sprint(kestrel.Check(access.Ingest)), "not by teams")
	testenv.Contains(t, fmt.Sprint(access.Scope{Teams: names("(idle)")}.Check(access.Read)), "not a team")
}

func TestAnUnknownNameInAScopeIsRefused(t *testing.T) {
	r := newRig(t)
	_, err := r.TryImport("job_id,pool,team,start,end,cu\n" +
		"j,amberpool,physics,2026-03-21T01:00:00Z,2026-03-21T02:00:00Z,4\n")
	testenv.Check(t, err)
	check := func(scope access.Scope) error { return billing.CheckScope(t.Context(), r.Ledger, scope) }
	testenv.Check(t, check(access.Scope{Teams: names("Kestrel", "physics"), Pools: names("oldname")}))
	testenv.Contains(t, fmt.Sprint(check(access.Scope{Teams: names("kestral")})), `"kestrel"`)
	testenv.Contains(t, fmt.Sprint(check(access.Scope{Accounts: names("ambre")})), "is not in the catalog")
	testenv.Contains(t, fmt.Sprint(check(access.Scope{Pools: names("leavr")})), `"leaver"`)
}
