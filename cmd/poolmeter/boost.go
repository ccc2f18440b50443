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
	"poolmeter/internal/ledger/control"
	"poolmeter/rating/impact"
)

// boostFlags are those of all that the command does.
type boostFlags struct {
	pool              *string
	queue, reason, cu string
	from, until, at   *timeOrClockFlag
	number            int64
	end, takeBack     bool
	list, dryRun      bool
}

func (a *app) boost() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "boost --pool POOL [--queue QUEUE] --cu N --until TIME --reason TEXT",
		Short: "Give a queue or a pool more CUs for a time",
		Long: "Raises a queue's maximum, or adds CUs to a pool that is sized by plans, and prints what that costs.\n" +
			"The boost starts at the next full minute, or at the next full hour where DLI runs the pool, and ends by itself.\n" +
			"Times without an offset are on the pool's clock.",
		Example: "  poolmeter boost --pool etl --queue reports --cu 64 --until '2026-03-02 18:00' --reason 'Quarter end'\n" +
			"  poolmeter boost --pool etl --end\n" +
			"  poolmeter boost --pool etl --take-back --number 3",
	}
	f := newBoostFlags(cmd)
	return a.viewing(a.signed(cmd), func(cmd *cobra.Command, _ []string) (report.View, error) {
		if cmd.Flags().Changed("number") && f.number < 1 {
			return nil, errors.New("--number must be 1 or more; --list shows the numbers")
		}
		l, plan, err := a.openPlan(cmd.Context(), *f.pool)
		if err != nil {
			return nil, err
		}
		if f.list {
			return report.BoostsIn(plan, civil.Always, a.clock()), nil
		}
		change := a.addBoost
		if f.end || f.takeBack {
			change = a.endBoosts
		}
		result, err := change(cmd.Context(), l, f, plan.Near(a.clock()).Zone)
		if err != nil {
			return nil, err
		}
		if !f.dryRun {
			a.rateForViews(cmd.Context(), l)
		}
		return report.NewBoosted(result), nil
	})
}

func newBoostFlags(cmd *cobra.Command) *boostFlags {
	f := &boostFlags{pool: poolFlag(cmd)}
	flags := cmd.Flags()
	flags.StringVar(&f.queue, "queue", "", "the queue's `name`, in a pool that is sized by its queues")
	flags.StringVar(&f.cu, "cu", "", "the `number` of CUs to add")
	f.from = newTimeOrClockFlag(cmd, "from", "the start, past or future (default: now)")
	f.until = newTimeOrClockFlag(cmd, "until", "the end, like '2026-03-02 18:00', or 18:00 for today")
	flags.StringVar(&f.reason, "reason", "", "the `text` that history and the invoice's explanation show")
	flags.BoolVar(&f.end, "end", false, "end the boosts in effect or, if there are none, cancel those to come")
	f.at = newTimeOrClockFlag(cmd, "at", "backdate --end")
	flags.BoolVar(&f.takeBack, "take-back", false, "make a mistaken boost count for nothing, in the past too")
	flags.Int64Var(&f.number, "number", 0, "the `number` of the boost to end or to take back")
	flags.BoolVar(&f.list, "list", false, "list the pool's boosts")
	flags.BoolVar(&f.dryRun, "dry-run", false, "show the effects, and store nothing")
	cmd.MarkFlagsOneRequired("cu", "end", "take-back", "list")
	cmd.MarkFlagsMutuallyExclusive("cu", "end", "take-back", "list")
	cmd.MarkFlagsMutuallyExclusive("from", "end", "take-back", "list")
	cmd.MarkFlagsMutuallyExclusive("at", "cu", "take-back", "list")
	cmd.MarkFlagsMutuallyExclusive("number", "cu", "list")
	cmd.MarkFlagsMutuallyExclusive("queue", "list")
	cmd.MarkFlagsRequiredTogether("cu", "until", "reason")
	return f
}

func (a *app) addBoost(
	ctx context.Context, l *ledger.Ledger, f *boostFlags, zone *civil.Zone,
) (*impact.Boosted, error) {
	cu, err := catalog.ParseWhole(f.cu, 1, catalog.MaxCU)
	if err != nil {
		return nil, fmt.Errorf("--cu %s %w", catalog.Quote(f.cu), err)
	}
	return control.Boost(ctx, l, control.BoostRequest{
		Pool: *f.pool, Queue: f.queue, CU: cu, From: f.from.in(zone, a.clock()),
		Until: *f.until.in(zone, a.clock()), Reason: f.reason, Author: a.author, DryRun: f.dryRun,
	})
}

func (a *app) endBoosts(
	ctx context.Context, l *ledger.Ledger, f *boostFlags, zone *civil.Zone,
) (*impact.Boosted, error) {
	if f.takeBack && f.number == 0 {
		return nil, errors.New("--take-back needs --number; --list shows the numbers")
	}
	return control.EndBoosts(ctx, l, control.EndBoostRequest{
		Pool: *f.pool, Queue: f.queue, Number: f.number, At: f.at.in(zone, a.clock()), TakeBack: f.takeBack,
		Author: a.author, DryRun: f.dryRun,
	})
}
