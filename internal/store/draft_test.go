package store

import (
	"errors"
	"testing"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/meter"
)

func TestALongDraftKeepsFewStatementsAtHandAndPublishesAll(t *testing.T) {
	const hourCount = maxDraftStatements + 100
	const start = civil.Instant(400_000 * civil.Hour)
	blockOf := func(index int) meter.Block {
		hour := start + civil.Instant(index)*civil.Hour
		point := meter.Point{At: hour, CU: catalog.MilliCU(index), Provenance: meter.Provenance{Origin: 1, Recorded: hour}}
		return meter.Block{Hour: hour, Series: []meter.Series{{Kind: meter.Used, Points: []meter.Point{point}}}}
	}
	s, err := OpenEmpty(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()

	var draft *Draft
	err = s.Prepare(t.Context(), func(tx *Tx) error {
		if err := tx.AddOrigin(1, "a file"); err != nil {
			return err
		}
		for i := range hourCount {
			if err := tx.PutHour(Facts{pool: "etl"}, blockOf(i)); err != nil {
				return err
			}
		}
		if facts, err := tx.Facts("etl", blockOf(hourCount-1).Bounds()); err != nil || len(facts.Blocks) != 1 {
			t.Errorf("the last hour reads as %v, %v", facts.Blocks, err)
		}
		if _, err := tx.Facts("etl", blockOf(0).Bounds()); !errors.Is(err, ErrNeedsLock) {
			t.Errorf("reading a spilled hour gives %v", err)
		}
		draft = tx.TakeDraft()
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	if len(draft.statements) > maxDraftStatements || len(draft.hours) > maxDraftStatements {
		t.Errorf("%d statements and %d hours are at hand", len(draft.statements), len(draft.hours))
	}

	var stored Facts
	err = s.Write(t.Context(), func(tx *Tx) (err error) {
		if err := tx.Publish(draft); err != nil {
			return err
		}
		stored, err = tx.Facts("etl", civil.Span{From: start, To: blockOf(hourCount).Hour})
		return err
	})
	if err != nil || len(stored.Blocks) != hourCount {
		t.Fatalf("%d hours are stored, %v", len(stored.Blocks), err)
	}
	for i, block := range stored.Blocks {
		if got, want := block.Series[0].Points[0], blockOf(i).Series[0].Points[0]; got != want {
			t.Fatalf("hour %d has %v, want %v", i, got, want)
		}
	}
}
