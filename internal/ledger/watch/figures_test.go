package watch_test

import (
	"testing"

	"poolmeter/internal/ledger"
	. "poolmeter/internal/ledger/ledgertest"
	"poolmeter/internal/ledger/watch"
	"poolmeter/internal/store"
	"poolmeter/internal/testenv"
)

func TestUsersAreWorkedOutOnceAnHour(t *testing.T) {
	f := New(t, testenv.SQLite, "2026-03-10T00:00:00Z")
	f.MustApply(`{currency: USD, timezone: UTC, pools: [{name: hpc, sizing: usage, on_demand_price: 1}]}`,
		"2026-03-01T00:00:00Z")
	watcher := &watch.Watcher{Ledger: f.Ledger}
	addJobAndReview := func(id, now string) (ofUser, ofAccount string) {
		testenv.Must(f.TryImport(
			"job_id,pool,user,start,end,cu\n" + id + ",hpc,u1,2026-03-02T00:00:00Z,2026-03-02T01:00:00Z,5"))
		f.Clock.Set(At(now))
		_, _, err := watcher.Check(t.Context())
		testenv.Check(t, err)
		testenv.Check(t, watcher.StoreFigures(t.Context()))
		figures := testenv.Must(ledger.ReadStore(t.Context(), f.Ledger, (*store.Tx).Figures))
		return figures.Users[0].Cost, figures.Accounts[0].SoFar
	}
	for _, review := range []struct{ id, now, ofUser, ofAccount string }{
		{id: "a", now: "2026-03-10T00:00:00Z", ofUser: "5.00", ofAccount: "5.00"},
		{id: "b", now: "2026-03-10T00:50:00Z", ofUser: "5.00", ofAccount: "10.00"},
		{id: "c", now: "2026-03-10T01:00:00Z", ofUser: "15.00", ofAccount: "15.00"},
	} {
		ofUser, ofAccount := addJobAndReview(review.id, review.now)
		testenv.Equal(t, "the user at "+review.now, ofUser, review.ofUser)
		testenv.Equal(t, "the account at "+review.now, ofAccount, review.ofAccount)
	}
}
