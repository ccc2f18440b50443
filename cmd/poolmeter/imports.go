package main

import (
	"github.com/spf13/cobra"

	"poolmeter/exporter/report"
	"poolmeter/internal/ledger/ingest"
)

func (a *app) imports() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "imports",
		Short:   "List the files and pushes that were imported",
		Long:    "Lists the newest imports in order, with the numbers that retract takes.",
		Example: "  poolmeter imports --pool etl",
	}
	var query ingest.ImportsQuery
	flags := cmd.Flags()
	flags.StringVar(&query.Pool, "pool", "", "only those with values of the pool with this `name`")
	flags.IntVar(&query.Limit, "limit", ingest.DefaultListedImports, "list at most this `many`")
	flags.Int64Var(&query.Before, "before", 0, "only those before the import with this `number`")
	return a.viewing(cmd, func(cmd *cobra.Command, _ []string) (report.View, error) {
		l, history, err := a.openCatalog(cmd.Context())
		if err != nil {
			return nil, err
		}
		imports, err := ingest.Imports(cmd.Context(), l, query)
		return report.NewImports(imports, history), err
	})
}

func (a *app) retractions() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "retractions",
		Short:   "List what has been retracted, when, and by whom",
		Example: "  poolmeter retractions",
	}
	return a.viewing(cmd, func(cmd *cobra.Command, _ []string) (report.View, error) {
		l, history, err := a.openCatalog(cmd.Context())
		if err != nil {
			return nil, err
		}
		retractions, err := ingest.Retractions(cmd.Context(), l)
		return report.NewRetractions(retractions, history.Zone()), err
	})
}
