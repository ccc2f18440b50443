package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"poolmeter/exporter/report"
	"poolmeter/internal/ledger/upkeep"
)

func (a *app) verify() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "verify",
		Short: "Derive everything again from the facts, and report any difference",
		Long: "Checks every stored fact, rates all time again, and compares the result with what is stored.\n" +
			"It exits 1 if anything differs.",
	}
	repair := cmd.Flags().Bool("repair", false,
		"first rebuild all that is derived; facts and closed invoices are never touched")
	return a.viewing(cmd, func(cmd *cobra.Command, _ []string) (report.View, error) {
		return a.verifyLedger(cmd.Context(), *repair)
	})
}

func (a *app) verifyLedger(ctx context.Context, repair bool) (report.View, error) {
	l, err := a.open(ctx)
	if err != nil {
		return nil, err
	}
	if repair {
		a.warnIfUnrated(upkeep.Rebuild(ctx, l))
	}
	result, err := upkeep.Verify(ctx, l)
	if err != nil {
		return nil, err
	}
	if result.Count > 0 {
		return nil, fmt.Errorf("%s; verify --repair rebuilds what is derived\n%s",
			report.Plural(result.Count, "difference"), strings.Join(result.Differences, "\n"))
	}
	return verified{
		Pools:        result.Pools,
		Hours:        result.Hours,
		Invoices:     result.Invoices,
		UnratedHours: result.Unrated,
	}, nil
}

// verified counts what was checked and found to be right.
type verified struct {
	Pools        int64 `json:"pools"`
	Hours        int64 `json:"hours"`
	Invoices     int64 `json:"invoices"`
	UnratedHours int64 `json:"unrated_hours"`
}

func (v verified) Text() string {
	var page report.Page
	page.Linef("No differences in %s of %s, and %s.",
		report.Plural(v.Hours, "rated hour"), report.Plural(v.Pools, "pool"), report.Plural(v.Invoices, "closed invoice"))
	if v.UnratedHours > 0 {
		page.Linef("Not yet rated: %s. Invoices rate those as they are read, "+
			"until the daemon or verify --repair has stored them.", report.Plural(v.UnratedHours, "hour"))
	}
	return page.String()
}
