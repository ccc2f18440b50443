package main

import (
	"context"
	"strings"
	"testing"

	. "poolmeter/internal/ledger/ledgertest"
	"poolmeter/internal/testenv"
)

func TestAnInterruptAfterAnImportSaysOnceThatItIsStored(t *testing.T) {
	f := New(t, testenv.SQLite, laterInApril)
	f.MustApply(fleet{1, 1}.catalog(57), march.From.String())
	imported := f.MustImport("2026-03-02T10:00:00Z,pool-00000,queue-00,4,")
	ctx, interrupt := context.WithCancel(t.Context())
	interrupt()

	var told strings.Builder
	(&app{stderr: &told}).rateTouched(ctx, f.Ledger, imported.Touched)
	testenv.Equal(t, "the warning", told.String(),
		"Warning: the facts are stored, but not all are rated yet: interrupted; the rest is rated when it is needed\n")
}
