package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/exporter/report"
	"poolmeter/internal/ledger/revisions"
)

func (a *app) catalogBackdate() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "backdate --pool POOL",
		Short: "Make a pool begin earlier, with its queues",
		Long: "Makes a pool begin earlier, as it stood once it was set up, so that usage from before is billed.\n" +
			"It needs no file, and later changes keep their dates. It prints the effect on invoices.",
		Example: "  poolmeter catalog backdate --pool etl --at 2026-03-01 --dry-run",
	}
	name := poolFlag(cmd)
	at := newTimeFlag(cmd, "at", "the new beginning, on the pool's clock (default: the hour of its first usage)")
	dryRun := cmd.Flags().Bool("dry-run", false, "show the effects, and store nothing")
	return a.viewing(a.signed(cmd), func(cmd *cobra.Command, _ []string) (report.View, error) {
		ctx := cmd.Context()
		l, history, err := a.openCatalog(ctx)
		if err != nil {
			return nil, err
		}
		pool, err := history.FindPool(*name)
		if err != nil {
			return nil, err
		}
		beginning, err := revisions.BeginningOf(ctx, l, *name)
		if err != nil {
			return nil, err
		}
		if at.stamp == nil && !beginning.HasEarlierUsage() {
			return nil, fmt.Errorf("pool %s has no usage from before it began; --at gives it an earlier beginning",
				catalog.Quote(pool.Name.Text))
		}
		zone := pool.Near(civil.Dawn).Zone
		result, err := revisions.Apply(ctx, l, revisions.ApplyRequest{
			BeginPool:  *name,
			At:         new(at.or(beginning.FirstFact, zone)),
			Author:     a.author,
			DryRun:     *dryRun,
			WithBilled: true,
		})
		if err != nil {
			return nil, err
		}
		if !*dryRun {
			a.rateForViews(ctx, l)
		}
		return report.NewApplied(result, zone), nil
	})
}
