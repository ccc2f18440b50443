package console

import (
	"net/url"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/exporter/report"
	"poolmeter/internal/ledger/uploads"
	"poolmeter/internal/refusal"
	"poolmeter/rating/reconcile"
)

// billView is a vendor's bill beside our costs.
type billView struct{ *reconcile.Result }

// Name names the pool or the package.
func (billView) Name(c reconcile.Comparison) string { return report.ComparedName(c) }

// Cause says why a range likely differs.
func (billView) Cause(r reconcile.Range) string { return capital(report.CauseInWords(r.Cause)) }

// LeftOutCells are the reason, the rows, the currency and the amount.
func (billView) LeftOutCells(total reconcile.LeftOut) []string { return report.LeftOutCells(total) }

func (v *visit) tryBill(p *uploadReviewPage) error {
	lastMonth := p.history.Zone().Date(v.now).Month() - 1
	request, err := billRequest(p.Form.chosen(), lastMonth)
	if err != nil {
		return err
	}
	options := p.Form.options()
	comparison, err := uploads.Compare(v.ctx, v.Ledger, p.Upload, options, request)
	p.Form.listHeaders(comparison.Heads)
	if err != nil {
		return err
	}
	p.Files = fileReadings(comparison.Heads, options)
	p.Sample = []sampleTable{billTable(comparison.Sample, p.history.Zone())}
	p.Bill = &billView{Result: comparison.Result}
	return nil
}

func billRequest(chosen url.Values, usualMonth civil.Month) (request reconcile.Request, err error) {
	request = reconcile.Request{Month: usualMonth, Account: chosen.Get("account"), Pool: chosen.Get("pool")}
	if chosen.Has("month") {
		request.Month, err = civil.ParseMonth(chosen.Get("month"))
		if err != nil {
			return request, refusal.Invalid.Errorf("the month %s must be like 2026-03", catalog.Quote(chosen.Get("month")))
		}
	}
	request.TolerancePercent, err = reconcile.ParseTolerance(chosen.Get("tolerance"))
	if err != nil {
		return request, refusal.Invalid.Errorf("the tolerance %w", err)
	}
	return request, nil
}
