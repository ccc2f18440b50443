package console

import (
	"bytes"
	"cmp"
	"io"
	"mime"
	"slices"

	"poolmeter/catalog"
	"poolmeter/exporter/invoicefile"
	"poolmeter/internal/ledger/billing"
	"poolmeter/rating/invoice"
)

type downloadLink struct{ Format, Label string }

var labelOfFormat = map[string]string{
	"pdf":            "PDF",
	"xlsx":           "Excel",
	"csv":            "Lines CSV",
	"chargeback-csv": "Chargeback CSV",
	"hourly-csv":     "Hourly CSV",
	"focus":          "FOCUS",
	"focus-by-queue": "FOCUS by queue",
}

func (s *Server) downloadLinks() []downloadLink {
	links := make([]downloadLink, len(s.Exports))
	for i, format := range s.Exports {
		links[i] = downloadLink{Format: format.Name, Label: cmp.Or(labelOfFormat[format.Name], format.Name)}
	}
	return links
}

func (v *visit) download() error {
	format, err := v.askedFormat(v.Exports)
	if err != nil {
		return err
	}
	inv, err := v.askedInvoice(billing.InvoiceQuery{Detailed: true})
	if err != nil {
		return err
	}
	return v.sendFile(format.MediaType, format.FileName(inv), func(w io.Writer) error {
		return format.Write(w, []*invoice.Invoice{inv})
	})
}

func (v *visit) askedFormat(formats []invoicefile.Export) (invoicefile.Export, error) {
	name := v.query.Get("format")
	i := slices.IndexFunc(formats, func(format invoicefile.Export) bool { return format.Name == name })
	if i < 0 {
		return invoicefile.Export{}, notFound("there is no format %s", catalog.Quote(name))
	}
	return formats[i], nil
}

// sendFile makes the file whole first, so that a failure is a page and not half a file.
func (v *visit) sendFile(mediaType, fileName string, write func(io.Writer) error) error {
	var file bytes.Buffer
	if err := write(&file); err != nil {
		return err
	}
	disposition := mime.FormatMediaType("attachment", map[string]string{"filename": fileName})
	v.writer.Header().Set("Content-Type", mediaType)
	v.writer.Header().Set("Content-Disposition", disposition)
	_, _ = file.WriteTo(v.writer) // The client may have gone.
	return nil
}
