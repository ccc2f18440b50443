package main

import (
	"github.com/spf13/cobra"

	"poolmeter/exporter/report"
)

func (a *app) invoice() *cobra.Command {
	return parent("invoice", "Read invoices", a.invoiceShow())
}

func (a *app) invoiceShow() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "show",
		Short:   "Show a month's invoices, with chargeback and coverage",
		Long:    "Shows one invoice for each account. The running month is rated up to the last whole minute.",
		Example: "  poolmeter invoice show --month 2026-03 --account analytics -o json",
	}
	month, account := newMonthFlag(cmd), accountFlag(cmd)
	return a.viewing(cmd, func(cmd *cobra.Command, _ []string) (report.View, error) {
		l, history, err := a.openCatalog(cmd.Context())
		if err != nil {
			return nil, err
		}
		invoices, err := l.Invoices(cmd.Context(), month.in(history.Zone(), a.clock()), *account)
		return report.NewInvoices(invoices), err
	})
}
