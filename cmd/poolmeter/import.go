package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"poolmeter/exporter/report"
	"poolmeter/internal/ledger/ingest"
)

func (a *app) importFiles() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "import FILE...",
		Short: "Import usage, jobs or scans from CSV files or workbooks",
		Long: "Imports CSV files, plain or gzipped, and .xlsx workbooks,\n" +
			"of usage (time, pool, queue, used_cu, actual_cu),\n" +
			"of jobs (job_id, pool, start, end, cu, queue, user, team; or what sacct -P prints)\n" +
			"or of scans (time, job_id, bytes, status, account, team). A FILE of - is standard input.\n" +
			"The files are taken whole or not at all. Importing one again changes nothing,\n" +
			"and a later file corrects an earlier one.",
		Example: "  poolmeter import march.csv.gz\n" +
			"  poolmeter import grafana.csv --wide --pool etl --timezone Europe/Berlin\n" +
			"  poolmeter import sacct.txt --pool hpc --label JobName\n" +
			"  poolmeter import pods.csv --column queue=namespace --column used_cu=cores --sum-over pod",
		Args: cobra.MinimumNArgs(1),
	}
	flags := newUsageFlags(cmd)
	dryRun := cmd.Flags().Bool("dry-run", false,
		"show how the files are read and what they would do to each invoice, and store nothing")
	return a.viewing(a.signed(cmd), func(cmd *cobra.Command, paths []string) (report.View, error) {
		ctx := cmd.Context()
		l, history, err := a.openCatalog(ctx)
		if err != nil {
			return nil, err
		}
		files, err := a.readUsage(ctx, paths, history, flags)
		if err != nil {
			return nil, err
		}
		defer files.Close()
		request := ingest.ImportRequest{Files: files, Author: a.author, DryRun: *dryRun}
		imported, preview, err := ingest.Import(ctx, l, request)
		if errors.Is(err, context.Canceled) {
			return nil, errors.New("interrupted; the import counts whole or not at all, and it is safe to run again")
		}
		if err != nil {
			return nil, err
		}
		if !request.DryRun {
			a.rateTouched(ctx, l, imported.Touched)
		}
		return report.NewImported(imported, files.described, preview, history.Zone()), nil
	})
}
