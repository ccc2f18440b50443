package console

import (
	"math"
	"net/http"
	"strconv"

	"poolmeter/catalog"
	"poolmeter/exporter/report"
	"poolmeter/internal/ledger/auth"
	"poolmeter/internal/ledger/ingest"
	"poolmeter/internal/ledger/uploads"
)

type importsPage struct {
	frame
	Imports []report.Import
	// Older leads to the next page, if there is one.
	Older   string
	Waiting []waitingUpload
}

type waitingUpload struct {
	uploads.Upload
	Until report.Time
}

// MayUpload reports whether to offer sending a file.
func (f frame) MayUpload() bool { return f.Caller.May(auth.UploadFiles) && f.MayOpen("/upload") }

// MayRetract reports whether to offer taking an import back.
func (f frame) MayRetract() bool {
	return f.Caller.May(auth.RetractFacts) && f.MayOpen("/import/retract")
}

func (v *visit) imports() error {
	history, err := v.Ledger.Catalog(v.ctx)
	if err != nil {
		return err
	}
	before, _ := strconv.ParseInt(v.query.Get("before"), 10, 64) // What is no number gives the first page.
	found, err := ingest.Imports(v.ctx, v.Ledger, ingest.ImportsQuery{Before: before, Limit: rowsPerPage + 1})
	if err != nil {
		return err
	}
	p := importsPage{frame: v.frame("imports", "Imports"), Imports: newestFirst(report.NewImports(found, history))}
	if len(p.Imports) > rowsPerPage {
		p.Imports = p.Imports[:rowsPerPage]
		p.Older = href("/imports", "before", strconv.FormatInt(p.Imports[rowsPerPage-1].Number, 10))
	}
	if p.MayUpload() {
		waiting, err := uploads.Waiting(v.ctx, v.Ledger, v.caller.Author())
		if err != nil {
			return err
		}
		for _, upload := range waiting {
			until := report.Time{At: upload.ExpiresAt, Zone: history.Zone()}
			p.Waiting = append(p.Waiting, waitingUpload{Upload: upload, Until: until})
		}
	}
	return v.show(http.StatusOK, "imports", p)
}

func (v *visit) findImport(number int64) (report.Import, error) {
	history, err := v.Ledger.Catalog(v.ctx)
	if err != nil {
		return report.Import{}, err
	}
	found, err := ingest.Imports(v.ctx, v.Ledger, ingest.ImportsQuery{Before: number + 1, Limit: 1})
	if err != nil {
		return report.Import{}, err
	}
	if len(found) == 0 || found[0].Number != number {
		return report.Import{}, notFound("there is no import %d", number)
	}
	return report.NewImports(found, history)[0], nil
}

// retractPage shows what a retraction would do, or else that it has been made.
type retractPage struct {
	frame
	Import report.Import
	Effect *report.Retracted
}

func (v *visit) retractImport() error {
	number, err := catalog.ParseWhole[int64](v.query.Get("number"), 1, math.MaxInt32)
	if err != nil {
		return notFound("there is no import %s", catalog.Quote(v.query.Get("number")))
	}
	request := ingest.RetractRequest{Import: number, Author: v.caller.Author(), DryRun: !v.isPost()}
	retracted, preview, refused := ingest.Retract(v.ctx, v.Ledger, request)
	// It is looked up afterwards, so that the page tells of its retraction, whoever made that.
	im, err := v.findImport(number)
	if err != nil {
		return err
	}
	p := retractPage{frame: v.frame("imports", "Retract import "+strconv.FormatInt(number, 10)), Import: im}
	switch {
	case im.Retraction != nil && v.isPost():
		return v.redirect(v.here().With())
	case im.Retraction != nil:
		p.Title = "Import " + strconv.FormatInt(number, 10) + " is retracted"
	case refused != nil:
		return refused
	default:
		p.Effect = new(report.NewRetracted(retracted, preview, im.ImportedAt.Zone))
	}
	return v.show(http.StatusOK, "retract", p)
}
