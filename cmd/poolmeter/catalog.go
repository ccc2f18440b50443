package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/exporter/report"
	"poolmeter/internal/ledger"
	"poolmeter/internal/ledger/revisions"
)

func (a *app) catalog() *cobra.Command {
	return parent("catalog", "Read the stored catalog and its revisions, backdate a pool, or discover a first catalog",
		a.catalogShow(), a.catalogLog(), a.catalogBackdate(), a.catalogDiscover())
}

func (a *app) catalogShow() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "show",
		Short:   "Print the catalog, now or at a past time",
		Long:    "Prints a revision as it was applied, comments included, so that it can be edited and applied again.",
		Example: "  poolmeter catalog show > catalog.yaml\n  poolmeter catalog show --at 2026-03-01",
	}
	at := newTimeFlag(cmd, "at", "show the revision that counted at this time")
	number := cmd.Flags().Int("revision", 0, "show the revision with this `number`")
	cmd.MarkFlagsMutuallyExclusive("at", "revision")
	return a.viewing(cmd, func(cmd *cobra.Command, _ []string) (report.View, error) {
		if !cmd.Flags().Changed("revision") {
			return a.showRevision(cmd.Context(), at, nil)
		}
		return a.showRevision(cmd.Context(), at, number)
	})
}

// showRevision shows the revision with a number or, if that is nil, the one that counts at a time.
func (a *app) showRevision(ctx context.Context, at *timeFlag, number *int) (report.View, error) {
	l, log, zone, err := a.openLog(ctx)
	if err != nil {
		return nil, err
	}
	if len(log) == 0 {
		return nil, errors.New("no catalog has been applied")
	}
	if number == nil {
		instant := at.or(civil.Never, zone)
		entry := log.At(instant)
		if entry == nil {
			return nil, fmt.Errorf("no revision counts at %s; catalog log lists them", zone.Format(instant))
		}
		number = new(int(entry.Number))
	}
	if *number < 1 || *number > len(log) {
		return nil, fmt.Errorf("there is no revision %d; they are numbered 1 to %d", *number, len(log))
	}
	waits, err := revisions.Waits(ctx, l)
	if err != nil {
		return nil, err
	}
	revision := report.NewLog(log, zone).WithWaits(waits)[*number-1]
	revision.YAML, err = revisions.YAML(ctx, l, revision.Revision)
	return revision, err
}

func (a *app) catalogLog() *cobra.Command {
	cmd := &cobra.Command{Use: "log", Short: "List the revisions, with who made each and when"}
	return a.viewing(cmd, func(cmd *cobra.Command, _ []string) (report.View, error) {
		l, log, zone, err := a.openLog(cmd.Context())
		if err != nil {
			return nil, err
		}
		waits, err := revisions.Waits(cmd.Context(), l)
		return report.NewLog(log, zone).WithWaits(waits), err
	})
}

// openLog opens the database, and reads the list of revisions and the catalog's zone.
func (a *app) openLog(ctx context.Context) (*ledger.Ledger, catalog.Log, *civil.Zone, error) {
	l, history, err := a.openCatalog(ctx)
	if err != nil {
		return nil, nil, nil, err
	}
	log, err := revisions.Log(ctx, l)
	return l, log, history.Zone(), err
}
