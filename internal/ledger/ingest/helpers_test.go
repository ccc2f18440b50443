package ingest_test

import (
	"testing"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger/ingest"
	. "poolmeter/internal/ledger/ledgertest"
	"poolmeter/internal/ledger/status"
	"poolmeter/internal/testenv"
	"poolmeter/meter"
)

func TestMain(m *testing.M) {
	defer testenv.StopShared()
	m.Run()
}

const onePool = `
currency: USD
timezone: UTC
accounts: [{name: one, scan_price: 1}]
pools:
  - name: etl
    account: one
    sizing: queues
    min_cu: 64
    max_cu: 256
    on_demand_price: 1
    queues: [{name: a, team: x, max_cu: 32}, {name: b, team: y, max_cu: 32}]
`

var (
	march  = At("2026-03-01T00:00:00Z")
	source = &meter.Source{Name: catalog.NameOf("live")}
)

func newLedger(t *testing.T, flavor testenv.Flavor) *Fixture {
	f := New(t, flavor, "2026-03-03T00:00:00Z")
	f.MustApply(onePool, "2026-03-01T00:00:00Z")
	return f
}

// file is the facts of the pool etl and of its account, as a file delivers them.
type file struct {
	series []meter.Series
	scans  []meter.Scan
}

func (file) Files() []string { return []string{"usage.csv"} }

func (f file) Scans() []meter.ScanFile { return []meter.ScanFile{{From: "usage.csv", Scans: f.scans}} }

func (file) Size() meter.DeliveriesSize { return meter.DeliveriesSize{Pools: []catalog.Key{"etl"}} }

func (file) Jobs() []meter.JobFile { return nil }

func (f file) Blocks(visit func(meter.Delivery) error) error {
	for _, block := range meter.Split(f.series) {
		// Merging into nothing copies the points, which an import stamps.
		block = meter.Merging{}.Merge(meter.Block{}, block).Block
		if err := visit(meter.Delivery{Pool: "etl", From: "usage.csv", Block: block}); err != nil {
			return err
		}
	}
	return nil
}

// mustImport returns the import's number.
func mustImport(t *testing.T, f *Fixture, facts file) int64 {
	t.Helper()
	imported, _, err := ingest.Import(t.Context(), f.Ledger, ingest.ImportRequest{Files: facts, Author: "test"})
	testenv.Check(t, err)
	return imported.Imports[0].Number
}

func mustRetract(t *testing.T, f *Fixture, request ingest.RetractRequest) *meter.Retracted {
	t.Helper()
	request.Author = "test"
	retracted, _, err := ingest.Retract(t.Context(), f.Ledger, request)
	testenv.Check(t, err)
	return retracted
}

func mustRecord(t *testing.T, f *Fixture, kind meter.Kind, span civil.Span, answer meter.Answer) {
	t.Helper()
	fetched := ingest.Fetched{Source: source, Kind: kind, Span: span, Answer: answer}
	_, err := ingest.Record(t.Context(), f.Ledger, fetched, []*meter.Source{source})
	testenv.Check(t, err)
}

func measure(t *testing.T, f *Fixture, span civil.Span) *meter.Measured {
	t.Helper()
	plan := testenv.Must(f.Plan(t.Context(), "etl"))
	measured, err := status.Measure(t.Context(), f.Ledger, plan.Timeline, span)
	testenv.Check(t, err)
	return measured
}
