package main

import (
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"poolmeter/catalog"
	"poolmeter/exporter/invoicefile"
	"poolmeter/exporter/report"
	"poolmeter/rating/invoice"
)

// invoiceGetter returns the invoices that a command asks for. File formats need them detailed, hour by hour.
type invoiceGetter func(cmd *cobra.Command, args []string, detailed bool) ([]*invoice.Invoice, error)

type exportFlags struct {
	output    choice[string]
	path      string
	overwrite bool
	fontPath  string
}

func newExportFlags(cmd *cobra.Command, formats []invoicefile.Format) *exportFlags {
	f := &exportFlags{}
	addOutputFlag(cmd, &f.output, invoicefile.Names(formats)...)
	flags := cmd.Flags()
	flags.StringVar(&f.path, "out", "", "the `path` to write to (default: standard output)")
	flags.BoolVar(&f.overwrite, "overwrite", false, "let --out replace a file")
	flags.StringVar(&f.fontPath, "font", "",
		"the `path` of a font file for a PDF's Chinese or other names (default $POOLMETER_FONT, or else a system font)")
	return f
}

// exporting makes cmd write the invoices that get returns: as a table, as JSON or in one of the file formats.
func (a *app) exporting(cmd *cobra.Command, get invoiceGetter) *cobra.Command {
	flags := newExportFlags(cmd, invoicefile.Formats)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		format, isFileFormat := invoicefile.Find(flags.output.value)
		if err := a.checkDestination(flags, format); err != nil {
			return err
		}
		invoices, err := get(cmd, args, isFileFormat)
		if err != nil {
			return err
		}
		err = a.writeFile(cmp.Or(flags.path, standardStream), func(w io.Writer) error {
			if isFileFormat {
				return format.Write(w, invoices, invoiceFileOptions(flags.fontPath))
			}
			return printView(w, flags.output.value, report.NewInvoices(invoices))
		})
		return cmp.Or(err, checkAllReadable(invoices))
	}
	return cmd
}

// checkAllReadable fails if an invoice is damaged, so that no script takes the others for the whole month.
func checkAllReadable(invoices []*invoice.Invoice) error {
	for _, inv := range invoices {
		if inv.Damaged {
			return fmt.Errorf("the stored data of account %s is damaged; poolmeter verify says where, and how to mend it",
				catalog.Quote(inv.Account.Name.Text))
		}
	}
	return nil
}

// checkDestination refuses to garble a terminal, or to replace a file unasked.
func (a *app) checkDestination(flags *exportFlags, format invoicefile.Format) error {
	if flags.path == "" && format.Binary && isTerminal(a.stdout) {
		return fmt.Errorf("%s is no text for a terminal; name a file with --out", format.Name)
	}
	existing, err := os.Stat(flags.path)
	exists := err == nil
	if exists && (!flags.overwrite || a.isDatabase(existing)) {
		return fmt.Errorf("%s exists; choose another name, or pass --overwrite for any file but the database", flags.path)
	}
	return nil
}

func (a *app) isDatabase(file fs.FileInfo) bool {
	database, err := os.Stat(a.location())
	return err == nil && os.SameFile(file, database)
}

// invoiceFileOptions takes the font from the environment if fontPath is empty.
func invoiceFileOptions(fontPath string) invoicefile.Options {
	return invoicefile.Options{FontPath: cmp.Or(fontPath, os.Getenv("POOLMETER_FONT"))}
}
