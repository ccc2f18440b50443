package api

import (
	"bytes"
	"context"
	"fmt"
	"mime"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"poolmeter/catalog"
	"poolmeter/exporter/invoicefile"
	"poolmeter/internal/ledger/auth"
)

func (r routes) addExport() {
	op := operation(auth.View, http.MethodGet, "/invoices/{month}/export",
		"export-invoices", "Download a month's invoices as a file")
	serve(r, r.exportInvoices, answeringWithFile(op))
}

func answeringWithFile(op huma.Operation) huma.Operation {
	anyFile := &huma.MediaType{Schema: &huma.Schema{Type: huma.TypeString, Format: "binary"}}
	op.Responses = map[string]*huma.Response{
		"200": {Description: "The file.", Content: map[string]*huma.MediaType{"*/*": anyFile}},
	}
	return op
}

type exportQuery struct {
	InvoiceMonth
	Format string `query:"format" required:"true" example:"pdf" doc:"As for invoice show -o."`
}

type download struct {
	MediaType   string `header:"Content-Type"`
	Disposition string `header:"Content-Disposition"`
	Body        []byte
}

func (s *Server) exportInvoices(ctx context.Context, in *exportQuery) (*download, error) {
	format, err := findFormat(s.Exports, in.Format)
	if err != nil {
		return nil, err
	}
	invoices, err := s.detailedInvoices(ctx, in.InvoiceMonth)
	if err != nil {
		return nil, err
	}
	if len(invoices) == 0 {
		return nil, newProblem(http.StatusNotFound, "no account has anything to bill in that month")
	}
	var file bytes.Buffer
	if err := format.Write(&file, invoices); err != nil {
		return nil, err
	}
	return newDownload(format, format.FileName(invoices[0]), file.Bytes()), nil
}

func newDownload(format invoicefile.Export, fileName string, content []byte) *download {
	disposition := mime.FormatMediaType("attachment", map[string]string{"filename": fileName})
	return &download{MediaType: format.MediaType, Disposition: disposition, Body: content}
}

func findFormat(formats []invoicefile.Export, name string) (invoicefile.Export, error) {
	var names []string
	for _, format := range formats {
		if format.Name == name {
			return format, nil
		}
		names = append(names, format.Name)
	}
	cause := fmt.Errorf("%s is not one of %s", catalog.Quote(name), strings.Join(names, ", "))
	return invoicefile.Export{}, badField("query.format", cause)
}
