package console

import (
	"io"
	"net/http"

	"poolmeter/catalog/civil"
	"poolmeter/exporter/invoicefile"
	"poolmeter/internal/ledger/billing"
)

func (v *visit) downloadStatement() error {
	format, err := v.askedFormat(invoicefile.ForStatements(v.Exports))
	if err != nil {
		return err
	}
	month, err := civil.ParseMonth(v.query.Get("month"))
	if err != nil {
		return failf(http.StatusBadRequest, "%w", err)
	}
	query := billing.StatementQuery{Team: v.query.Get("team"), Month: month}
	asked, err := billing.Statement(v.ctx, v.Ledger, query)
	if err != nil {
		return err
	}
	return v.sendFile(format.MediaType, invoicefile.StatementFileName(asked, format.Name), func(w io.Writer) error {
		return format.WriteStatement(w, asked)
	})
}
