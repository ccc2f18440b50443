package console

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/exporter/report"
	"poolmeter/internal/ledger/revisions"
	"poolmeter/internal/ledger/uploads"
	"poolmeter/internal/refusal"
	"poolmeter/meter"
	"poolmeter/meter/usagefile"
)

// uploadReviewPage shows how an upload is read and what comes of it, with the form that changes that.
type uploadReviewPage struct {
	frame
	Upload uploads.Upload
	Until  report.Time
	Form   *optionsForm
	// Shown identifies what the page describes. It is posted back, so that nothing is imported unseen.
	Shown    string
	Outdated bool

	// Refusal has a line for each thing that is wrong with the file.
	Refusal      []string
	Remedies     []fieldLink
	UnknownPools []unknownPool

	Files  []fileReading
	Sample []sampleTable
	// Effect is for facts, and Bill for a vendor's bill. Both are nil if the file is refused.
	Effect      *report.Imported
	OutsideLife []outsideLife
	Bill        *billView

	history *catalog.History
}

// fileReading says how a file or a sheet was read.
type fileReading struct {
	report.File
	Kind, Encoding string
}

var kindOfShape = map[meter.FileShape]string{
	meter.UsageRows: "Usage",
	meter.WideRows:  "Usage, with a column for each queue",
	meter.ScanRows:  "Scans",
	meter.JobRows:   "Jobs",
	meter.BillRows:  "A vendor's bill",
}

// unknownPool is one that the file names and the catalog lacks, with the link that adds it.
type unknownPool struct{ Name, Add string }

func newUnknownPool(pool usagefile.UnknownPool) unknownPool {
	var from string
	if pool.FirstDay != civil.NoEnd {
		from = pool.FirstDay.String()
	}
	return unknownPool{Name: pool.Name, Add: href("/add/pool", "name", pool.Name, "from", from)}
}

// outsideLife is facts that nothing bills.
type outsideLife struct {
	report.OutsideLife
	// Began and Backdate are set if some lie before the pool began.
	Began    report.Time
	Backdate string
}

func (v *visit) reviewUpload() error {
	id := v.query.Get("id")
	if v.posted("step") == "discard" {
		if err := uploads.Discard(v.ctx, v.Ledger, v.caller.Author(), id); err != nil {
			return err
		}
		return v.redirect("/imports")
	}
	upload, err := uploads.Find(v.ctx, v.Ledger, v.caller.Author(), id)
	switch {
	case err != nil:
		return err
	case upload.Import != 0 && v.isPost():
		return v.redirect(v.here().With())
	case upload.Import != 0:
		return v.showImported(upload.Import)
	}
	p, err := v.uploadReviewPage(upload)
	if err != nil {
		return err
	}
	if v.isPost() {
		return v.chooseOrImport(p)
	}
	return v.showUploadReview(p, nil)
}

func (v *visit) uploadReviewPage(upload uploads.Upload) (*uploadReviewPage, error) {
	// The log comes first: if the catalog moves on after that, the page counts as outdated.
	log, err := revisions.Log(v.ctx, v.Ledger)
	if err != nil {
		return nil, err
	}
	history, err := v.Ledger.Catalog(v.ctx)
	if err != nil {
		return nil, err
	}
	chosen := v.typedValues()
	if chosen == nil {
		chosen, _ = url.ParseQuery(upload.Choices) // They were encoded here.
	}
	form := newOptionsForm(upload.Kind == uploads.Bill, chosen)
	return &uploadReviewPage{
		frame:   v.frame("imports", upload.File),
		Upload:  upload,
		Until:   report.Time{At: upload.ExpiresAt, Zone: history.Zone()},
		Form:    form,
		Shown:   digest(fmt.Sprint(len(log), " ", form.chosen().Encode())),
		history: history,
	}, nil
}

// chooseOrImport notes the options. If they are those of the review that the user agreed to, it imports the file.
func (v *visit) chooseOrImport(p *uploadReviewPage) error {
	if err := uploads.Choose(v.ctx, v.Ledger, p.Upload, p.Form.chosen().Encode()); err != nil {
		return err
	}
	if v.posted("step") != "import" || p.Upload.Kind != uploads.Facts {
		return v.redirect(v.here().With())
	}
	if v.posted("shown") != p.Shown {
		p.Outdated = true
		return v.showUploadReview(p, nil)
	}
	if err := uploads.Confirm(v.ctx, v.Ledger, p.Upload, p.Form.options()); err != nil {
		return v.showUploadReview(p, err)
	}
	return v.finish(v.here().With(), "") // That page tells of the import itself.
}

// showUploadReview takes the reason why the import has just failed, if it has.
func (v *visit) showUploadReview(p *uploadReviewPage, failed error) error {
	if isServerFault(failed) {
		return failed
	}
	try := v.tryFacts
	if p.Upload.Kind == uploads.Bill {
		try = v.tryBill
	}
	err := cmp.Or(try(p), failed)
	if isServerFault(err) {
		return err
	}
	status := http.StatusOK
	if p.Outdated {
		status = http.StatusConflict
	}
	if refused, ok := refusal.As(err); ok {
		status = http.StatusUnprocessableEntity
		p.Effect = nil
		p.Refusal = strings.Split(err.Error(), "\n")
		p.Remedies = p.Form.pointTo(refused.Remedies)
	}
	return v.show(status, "upload-review", p)
}

func (v *visit) tryFacts(p *uploadReviewPage) error {
	options := p.Form.options()
	trial, err := uploads.Try(v.ctx, v.Ledger, p.Upload, options)
	p.Form.listHeaders(trial.Heads)
	for _, pool := range trial.UnknownPools {
		p.UnknownPools = append(p.UnknownPools, newUnknownPool(pool))
	}
	if err != nil {
		return err
	}
	p.Files = fileReadings(trial.Heads, options)
	p.Sample = factTables(trial.Sample, p.history, v.now)
	p.Effect = new(report.NewImported(trial.Imported, nil, trial.Preview, p.history.Zone()))
	for _, facts := range trial.Imported.OutsideLife {
		p.OutsideLife = append(p.OutsideLife, newOutsideLife(facts, p.history))
	}
	return nil
}

func fileReadings(heads []usagefile.Head, options usagefile.Options) []fileReading {
	var readings []fileReading
	for _, head := range heads {
		reading := fileReading{
			File: report.NewFiles([]meter.FileDescription{head.FileDescription})[0],
			Kind: kindOfShape[head.Shape],
		}
		if head.Separator != "" {
			reading.Encoding = cmp.Or(options.Encoding, "UTF-8")
		}
		readings = append(readings, reading)
	}
	return readings
}

func newOutsideLife(facts meter.OutsideLife, history *catalog.History) outsideLife {
	zone := history.Zone()
	pool := history.Pool(facts.Pool.Key)
	var outside outsideLife
	if pool != nil && len(pool.Life) > 0 && facts.First < pool.Life[0].From {
		zone = pool.Near(facts.First).Zone
		outside.Began = report.Time{At: pool.Life[0].From, Zone: zone}
		outside.Backdate = href("/backdate/pool", "pool", pool.Name.Text, "from", zone.Date(facts.First).String())
	}
	outside.OutsideLife = report.OutsideLife{
		Pool:  facts.Pool.Text,
		Facts: facts.Count,
		First: report.Time{At: facts.First, Zone: zone},
		Last:  report.Time{At: facts.Last, Zone: zone},
	}
	return outside
}

type importedPage struct {
	frame
	Import report.Import
}

func (v *visit) showImported(number int64) error {
	im, err := v.findImport(number)
	if err != nil {
		return err
	}
	return v.show(http.StatusOK, "imported", importedPage{frame: v.frame("imports", im.File), Import: im})
}
