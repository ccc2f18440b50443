package main

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/catalog/icsfile"
	"poolmeter/exporter/report"
	"poolmeter/internal/ledger/revisions"
)

func (a *app) calendar() *cobra.Command {
	return parent("calendar", "Take a shared calendar's dates from an iCalendar file",
		a.calendarRead(), a.calendarImport())
}

func (a *app) calendarRead() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "read FILE",
		Short:   "Print an iCalendar file's dates, to put in a catalog file",
		Long:    "Prints each date that an event covers from midnight to midnight. It needs no database.",
		Example: "  poolmeter calendar read holidays.ics --from 2026-01-01",
		Args:    cobra.ExactArgs(1),
	}
	flags := newCalendarFlags(cmd, "UTC")
	return a.viewing(cmd, func(_ *cobra.Command, args []string) (report.View, error) {
		result, err := a.readCalendar(args[0], flags, civil.UTC)
		return report.NewCalendarFile(result), err
	})
}

func (a *app) calendarImport() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "import FILE --name NAME",
		Short: "Store a revision in which a shared calendar has an iCalendar file's dates",
		Long: "Adds the calendar to the stored catalog, or replaces its dates, and prints what that costs.\n" +
			"If you keep the catalog in a file, use calendar read instead, or the next apply undoes this.",
		Example: "  poolmeter calendar import holidays.ics --name holidays --dry-run",
		Args:    cobra.ExactArgs(1),
	}
	name := cmd.Flags().String("name", "", "the calendar's `name`")
	require(cmd, "name")
	dryRun := cmd.Flags().Bool("dry-run", false, "show the effects, and store nothing")
	flags := newCalendarFlags(cmd, "the catalog's")
	return a.viewing(a.signed(cmd), func(cmd *cobra.Command, args []string) (report.View, error) {
		l, history, err := a.openCatalog(cmd.Context())
		if err != nil {
			return nil, err
		}
		file, err := a.readCalendar(args[0], flags, history.Zone())
		if err != nil {
			return nil, err
		}
		request := revisions.ApplyRequest{Author: a.author, DryRun: *dryRun}
		result, err := revisions.SetCalendar(cmd.Context(), l, *name, file.Dates, request)
		if err != nil {
			return nil, err
		}
		if !*dryRun {
			a.rateForViews(cmd.Context(), l)
		}
		result.Warnings = append(result.Warnings, file.Notes...)
		return report.NewApplied(result, history.Zone()), nil
	})
}

// calendarFlags say which of a file's dates to take.
type calendarFlags struct {
	from, until *dateFlag
	timezone    *string
}

func newCalendarFlags(cmd *cobra.Command, defaultZone string) calendarFlags {
	return calendarFlags{
		from:     newDateFlag(cmd, "from", "the first date to take (default: 1 January, five years ago)"),
		until:    newDateFlag(cmd, "until", "the last date to take (default: 31 December, ten years on)"),
		timezone: cmd.Flags().String("timezone", "", "the `zone` that dates a time in UTC (default: "+defaultZone+")"),
	}
}

func (a *app) readCalendar(path string, flags calendarFlags, defaultZone *civil.Zone) (icsfile.Result, error) {
	zone, err := civil.LoadZone(cmp.Or(*flags.timezone, defaultZone.String()))
	if err != nil {
		return icsfile.Result{}, fmt.Errorf("--timezone %s %w", catalog.Quote(*flags.timezone), err)
	}
	options := icsfile.DefaultOptions(a.clock(), zone)
	options.From = *cmp.Or(flags.from.date, &options.From)
	options.Until = *cmp.Or(flags.until.date, &options.Until)
	in, err := a.openInput(path)
	if err != nil {
		return icsfile.Result{}, err
	}
	defer in.Close()
	return icsfile.Read(in.name, in, options)
}
