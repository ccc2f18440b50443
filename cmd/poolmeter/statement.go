package main

import (
	"cmp"
	"io"

	"github.com/spf13/cobra"

	"poolmeter/exporter/invoicefile"
	"poolmeter/exporter/report"
	"poolmeter/internal/ledger/billing"
)

func (a *app) statement() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "statement --team TEAM",
		Short: "Show or export a team's month, across accounts",
		Long: "Shows what one team bears of a month's invoices, before tax, beside its budget and the month before.\n" +
			"It is a draft until the team's accounts have closed the month. It shows nothing of other teams.",
		Example: "  poolmeter statement --team bi --month 2026-03\n" +
			"  poolmeter statement --team bi --month 2026-03 -o pdf --out bi-march.pdf",
		Args: onlyFlags,
	}
	team := teamFlag(cmd)
	month := newMonthFlag(cmd)
	flags := newExportFlags(cmd, invoicefile.StatementFormats())
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		format, isFileFormat := invoicefile.Find(flags.output.value)
		if err := a.checkDestination(flags, format); err != nil {
			return err
		}
		l, history, err := a.openCatalog(cmd.Context())
		if err != nil {
			return err
		}
		query := billing.StatementQuery{Team: *team, Month: month.in(history.Zone(), a.clock())}
		s, err := billing.Statement(cmd.Context(), l, query)
		if err != nil {
			return err
		}
		return a.writeFile(cmp.Or(flags.path, standardStream), func(w io.Writer) error {
			if isFileFormat {
				return format.WriteStatement(w, s, invoiceFileOptions(flags.fontPath))
			}
			return printView(w, flags.output.value, report.NewStatement(s))
		})
	}
	return cmd
}

// teamFlag adds --team, and requires it.
func teamFlag(cmd *cobra.Command) *string {
	team := cmd.Flags().String("team", "", "the team's `name`")
	require(cmd, "team")
	return team
}
