package meter_test

import (
	"testing"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/testenv"
	"poolmeter/meter"
)

func TestASourceMayUseTheNewNameOfAnAccount(t *testing.T) {
	renamed := catalog.Account{Name: catalog.Name{Text: "research", Key: "lab"}, ScanPrice: new(catalog.Decimal)}
	history := catalog.NewHistory(catalog.Revision{Catalog: &catalog.Catalog{Accounts: []catalog.Account{renamed}}})
	answer := meter.Answer{Scans: []meter.Scan{{Account: "research", JobID: "q1", At: 60}}}
	batch := meter.Screen(&meter.Source{}, meter.Scans, civil.Span{To: civil.Hour}, answer, history)
	testenv.Equal(t, "scans", batch.Scans, []meter.Scan{{Account: "lab", JobID: "q1", At: 60}})
}
