package main

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"poolmeter/exporter/report"
	"poolmeter/internal/ledger/billing"
	"poolmeter/internal/ledger/control"
	"poolmeter/scheduler"
)

func (a *app) history() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "history --pool POOL",
		Short: "List a pool's runs, boosts and resizes in a month",
		Long: "Lists the runs that were planned to start in the account's month, skipped and cancelled ones too,\n" +
			"with what each is billed, then its boosts and the changes of its size.\n" +
			"JSON has the runs, or with --resizes the resizes.",
		Example: "  poolmeter history --pool nightly --month 2026-03",
	}
	pool := poolFlag(cmd)
	month := newMonthFlag(cmd)
	onlyResizes := cmd.Flags().Bool("resizes", false,
		"list only the resizes, with those that changed just the allocation")
	return a.viewing(cmd, func(cmd *cobra.Command, _ []string) (report.View, error) {
		return a.showHistory(cmd.Context(), *pool, month, *onlyResizes)
	})
}

func (a *app) showHistory(ctx context.Context, pool string, flag *monthFlag, onlyResizes bool) (report.View, error) {
	l, plan, err := a.openPlan(ctx, pool)
	if err != nil {
		return nil, err
	}
	now := a.clock()
	month := flag.in(plan.Tenure(now).Zone, now)
	span := plan.Month(month)
	zone := plan.ZoneOn(month.Last())
	resizes, err := control.Resizes(ctx, l, pool, span)
	if err != nil {
		return nil, err
	}
	if onlyResizes {
		return report.NewResizes(resizes, zone).In(plan.Unit()), nil
	}
	runs, err := billing.Runs(ctx, l, pool, span)
	if err != nil {
		return nil, err
	}
	keptItsSize := func(resize scheduler.Resize) bool { return resize.FromCU == resize.ToCU }
	resizes = slices.DeleteFunc(resizes, keptItsSize)
	return runsAndResizes{
		runs:    report.NewBilledHistory(runs, zone).In(plan.Unit()),
		boosts:  report.BoostsIn(plan, span, now),
		resizes: report.NewResizes(resizes, zone).In(plan.Unit()),
	}, nil
}

// runsAndResizes prints tables, but only the runs as JSON.
type runsAndResizes struct {
	runs    report.History
	boosts  report.Boosts
	resizes report.Resizes
}

func (v runsAndResizes) MarshalJSON() ([]byte, error) { return json.Marshal(v.runs) }

func (v runsAndResizes) Text() string {
	var tables []string
	if len(v.runs) > 0 || len(v.boosts)+len(v.resizes) == 0 {
		tables = append(tables, v.runs.Text()+v.runs.Notes())
	}
	if len(v.boosts) > 0 {
		tables = append(tables, v.boosts.Text())
	}
	return strings.Join(append(tables, v.resizes.Text()), "\n")
}
