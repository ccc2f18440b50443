package ledger_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"poolmeter/catalog/civil"
	. "poolmeter/internal/ledger/ledgertest"
	"poolmeter/internal/testenv"
)

// noisyMinutes returns six hours of two queues as rows to import, and as report.queue_by_minute must show them.
// Now and then a sample is left out, so that the one before it is held.
func noisyMinutes(random *rand.Rand) (rows, shown []string) {
	start := At("2026-03-01T10:00:00Z")
	for _, queue := range []string{"a", "b"} {
		var cu string
		heldLast := false
		for minute := range int64(360) {
			at := start.Add(minute * civil.Minute)
			heldLast = !heldLast && minute > 1 && random.IntN(25) == 0
			if !heldLast {
				scale := []int64{10, 10_000, 400_000_000}[random.IntN(3)]
				milli := random.Int64N(scale)
				cu = fmt.Sprintf("%d.%03d", milli/1000, milli%1000)
				rows = append(rows, fmt.Sprintf("%s,p,%s,%s,", at, queue, cu))
			}
			shown = append(shown, fmt.Sprintf("%s|%d|%s", queue, at, cu))
		}
	}
	return rows, shown
}

func TestMinutesThatAreBorrowedFromTheFactsStayAsTheyWereRated(t *testing.T) {
	const query = `SELECT queue, extract(epoch FROM minute)::bigint, used_cu
		FROM report.queue_by_minute('2026-03-01 10:00Z', '2026-03-01 16:00Z') ORDER BY 1, 2`
	eachServer(t, func(t *testing.T, flavor testenv.Flavor) {
		for _, zone := range []string{"UTC", "Asia/Kathmandu"} {
			f := New(t, flavor, "2026-03-04T00:00:00Z")
			f.MustApply("{currency: USD, timezone: "+zone+", pools: [{name: p, sizing: usage, on_demand_price: 1}]}",
				"2026-03-01T00:00:00Z")
			db := f.Reader(flavor)
			rows, want := noisyMinutes(rand.New(rand.NewPCG(1, 1)))
			f.MustImport(rows...)
			f.MustRate()
			testenv.Equal(t, "minutes", lines(t, db, query), want)
			copied := lines(t, f.DB(), "SELECT sum(length(queue_used)) < 720 FROM minutes")
			testenv.Equal(t, "whether less than a byte of each is copied", copied, []string{"true"})
			f.MustVerify()

			// This moves all that follows it in its block.
			corrections := []string{"2026-03-01T10:00:00Z,p,a,123456.789,"}
			corrected := slices.Clone(want)
			corrected[0] = fmt.Sprintf("a|%d|123456.789", At("2026-03-01T10:00:00Z"))
			f.MustImport(corrections...)
			testenv.Equal(t, "minutes before the corrections are rated", lines(t, db, query), want)
			f.MustRate()
			testenv.Equal(t, "corrected minutes", lines(t, db, query), corrected)
			f.MustVerify()
		}
	})
}
