package main

import (
	"github.com/spf13/cobra"

	"poolmeter/catalog/civil"
	"poolmeter/exporter/report"
)

func (a *app) history() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "history --pool POOL",
		Short:   "List a pool's runs in a month",
		Long:    "Lists the runs whose plan start lies in the account's month, skipped and cancelled ones too.",
		Example: "  poolmeter history --pool nightly --month 2026-03",
	}
	pool, monthFlag := poolFlag(cmd), newMonthFlag(cmd)
	return a.viewing(cmd, func(cmd *cobra.Command, _ []string) (report.View, error) {
		l, plan, err := a.openPlan(cmd.Context(), *pool)
		if err != nil {
			return nil, err
		}
		month := monthFlag.in(plan.Tenure(a.clock()).Zone, a.clock())
		runs, err := l.History(cmd.Context(), *pool, plan.Tenure(civil.UTC.Month(month).From+civil.Day).Zone.Month(month))
		return report.NewHistory(runs, plan.ZoneOn(month.Last())), err
	})
}
