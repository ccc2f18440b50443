package ledger_test

import (
	"testing"

	. "poolmeter/internal/ledger/ledgertest"
	"poolmeter/internal/testenv"
)

func TestAMonthsSumGivesTheInvoiceOfItsFactsThroughACorrection(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, flavor testenv.Flavor) {
		f := New(t, flavor, "2026-04-02T00:00:00Z")
		f.MustApply(onePool, "2026-02-27T00:00:00Z")
		for _, row := range []string{"2026-03-01T10:00:00Z,etl,a,8,", "2026-03-20T10:00:00Z,etl,b,9,"} {
			before := f.JSON("2026-03")
			f.MustImport(row)
			want := f.JSON("2026-03")
			if want == before {
				t.Fatal("the invoice lacks the new sample")
			}
			f.MustRate()
			testenv.Equal(t, "sums of months", lines(t, f.DB(), "SELECT count(*) FROM month_sums"), []string{"1"})
			testenv.Equal(t, "the invoice", f.JSON("2026-03"), want)
			f.MustVerify()
		}
		want := f.JSON("2026-03")
		f.FlipByte("month_sums", "numbers", "starts", At("2026-03-01T00:00:00Z"))
		testenv.Equal(t, "the invoice with a damaged sum", f.JSON("2026-03"), want)
	})
}
