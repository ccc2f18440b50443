package main

import (
	"github.com/spf13/cobra"

	"poolmeter/exporter/report"
)

func (a *app) preview() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "preview --pool POOL",
		Short:   "Show a pool's planned CUs and allocation through a day, a week or a month",
		Long:    "Shows the planned CUs and each queue's part of them, on the pool's clock. It ignores usage and readings.",
		Example: "  poolmeter preview --pool etl --date 2026-03-02\n  poolmeter preview --pool etl --week 2026-03-02\n  poolmeter preview --pool etl --month 2026-03",
	}
	pool := poolFlag(cmd)
	day := newDateFlag(cmd, "date", "the day, like 2026-03-02 (default: today)")
	week := newDateFlag(cmd, "week", "the week, from Monday, that holds this day")
	month := &monthFlag{}
	cmd.Flags().Var(month, "month", "the month, like 2026-03")
	cmd.MarkFlagsMutuallyExclusive("date", "week", "month")
	return a.viewing(cmd, func(cmd *cobra.Command, _ []string) (report.View, error) {
		_, plan, err := a.openPlan(cmd.Context(), *pool)
		if err != nil {
			return nil, err
		}
		first := plan.Near(a.clock()).Zone.Date(a.clock())
		last := first
		switch {
		case day.date != nil:
			first, last = *day.date, *day.date
		case week.date != nil:
			first, last = week.date.Monday(), week.date.Monday()+6
		case month.month != nil:
			first, last = month.month.First(), month.month.Last()
		}
		zone := plan.ZoneOn(first)
		return report.NewPreview(plan.Preview(zone.Dates(first, last)), zone), nil
	})
}
