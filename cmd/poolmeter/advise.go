package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"poolmeter/exporter/report"
	"poolmeter/internal/ledger/revisions"
	"poolmeter/rating/advisor"
)

type adviseFlags struct {
	pool              *string
	weeks             weeksFlags
	cover             decimalFlag
	subscriptionPrice decimalFlag
	packagePrice      decimalFlag
	writePath         *string
	follow            *choice[advisor.Topic]
}

func newAdviseFlags(cmd *cobra.Command) *adviseFlags {
	f := &adviseFlags{
		cover:             decimalFlag{typeName: "percent", suffix: "%"},
		subscriptionPrice: decimalFlag{typeName: "price"},
		packagePrice:      decimalFlag{typeName: "price"},
	}
	flags := cmd.Flags()
	f.pool = flags.String("pool", "", "only the pool with this `name`")
	f.weeks = newWeeksFlags(cmd)
	flags.Var(&f.cover, "cover", "the share of the coming minutes whose use must fit, from 50 to 100 (default 99)")
	flags.Var(&f.subscriptionPrice, "subscription-price", "per CU-month, for a pool whose catalog has none")
	flags.Var(&f.packagePrice, "package-price", "per CU-hour of a package (default: that of the pool's last package)")
	f.writePath = flags.String("write", "", "write the catalog with the advice followed to a new file at this `path`")
	f.follow = newChoiceFlag(cmd, "follow", "the advice to write (default: each pool's recommendation)",
		advisor.OnSubscription, advisor.OnSchedules, advisor.OnPolicies)
	return f
}

func (f *adviseFlags) request() advisor.Request {
	request := advisor.Request{
		Pool: *f.pool, Range: f.weeks.in,
		SubscriptionPrice: f.subscriptionPrice.value, PackagePrice: f.packagePrice.value,
	}
	if f.cover.value != nil {
		// The advisor takes zero for the default, but --cover 0 must be refused as too low.
		request.CoverPercent = max(1, *f.cover.value)
	}
	return request
}

func (a *app) advise() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "advise",
		Short: "Say what to subscribe to and when to scale, and what that saves",
		Long: "Recommends for each pool a subscription with the schedules or hourly maximums that cover a share of\n" +
			"the next four weeks, and says whether a package would pay. It applies nothing.\n" +
			"Times without an offset are on the pool's clock.\n" +
			"The JSON is a list of pools, or one object with --pool.",
		Example: "  poolmeter advise\n" +
			"  poolmeter advise --pool etl --from 2026-03-01 --to 2026-04-01 --write advised.yaml",
	}
	flags := newAdviseFlags(cmd)
	return a.viewing(cmd, func(cmd *cobra.Command, _ []string) (report.View, error) {
		return a.showAdvice(cmd.Context(), flags)
	})
}

func (a *app) showAdvice(ctx context.Context, flags *adviseFlags) (report.View, error) {
	if flags.follow.value != "" && *flags.writePath == "" {
		return nil, errors.New("--follow chooses what --write writes, so it needs that")
	}
	l, err := a.open(ctx)
	if err != nil {
		return nil, err
	}
	review, err := revisions.Advise(ctx, l, flags.request())
	if err != nil {
		return nil, err
	}
	if *flags.writePath != "" {
		if err := a.writeAdvice(review, flags.follow.value, *flags.writePath); err != nil {
			return nil, err
		}
	}
	views := report.NewAdvices(review, wording)
	if *flags.pool != "" {
		return views[0], nil
	}
	return views, nil
}
