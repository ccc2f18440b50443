package main

import (
	"github.com/spf13/cobra"

	"poolmeter/exporter/report"
)

func (a *app) corrections() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "corrections --pool POOL",
		Short:   "List the values of a pool that were replaced",
		Long:    "Lists each corrected sample and reading of a month, with the old value and the new one, and where and when each came from.",
		Example: "  poolmeter corrections --pool etl --month 2026-03",
	}
	pool, month := poolFlag(cmd), newMonthFlag(cmd)
	return a.viewing(cmd, func(cmd *cobra.Command, _ []string) (report.View, error) {
		l, plan, err := a.openPlan(cmd.Context(), *pool)
		if err != nil {
			return nil, err
		}
		zone := plan.Tenure(a.clock()).Zone
		corrections, err := l.Corrections(cmd.Context(), plan.Timeline, zone.Month(month.in(zone, a.clock())))
		return report.NewCorrections(corrections, plan.Near(a.clock()).Zone), err
	})
}
