package console

import (
	"net/http"

	"poolmeter/catalog/civil"
	"poolmeter/exporter/report"
	"poolmeter/internal/ledger/billing"
	"poolmeter/rating/invoice"
	"poolmeter/scheduler"
)

type runsPage struct {
	poolFrame
	Stepper  stepper
	Runs     paged[invoice.BilledRun]
	Meanings []scheduler.StatusMeaning
	// MonthZone is the account's, if that is not the pool's.
	MonthZone *civil.Zone
}

// runs lists the runs of an account's month, which are those on its invoice.
func (v *visit) runs() error {
	pool, _, err := v.plansFrame("Run history")
	if err != nil {
		return err
	}
	date, err := v.date("date", pool.plan.Tenure(pool.Now.At).Zone.Date(pool.Now.At))
	if err != nil {
		return err
	}
	month := pool.plan.Month(date.Month())
	runs, err := billing.Runs(v.ctx, v.Ledger, pool.Name, month)
	if err != nil {
		return err
	}
	p := runsPage{
		poolFrame: pool,
		Stepper:   pool.monthStepper(date),
		Runs:      pageOf(v, "runs", rowsPerPage, newestFirst(runs)),
		Meanings:  scheduler.StatusMeanings,
	}
	if zone := pool.plan.Tenure(month.From).Zone; zone != pool.Pool.Zone {
		p.MonthZone = zone
	}
	return v.show(http.StatusOK, "runs", p)
}

// LineLink leads to the line that has a charge. If that has changed since it was closed, it leads to its invoice.
func (p runsPage) LineLink(charge invoice.RunCharge) string {
	ofInvoice := []string{"account", charge.Account.Text, "month", charge.Month.String()}
	if charge.IsAdjusted {
		return href("/invoice", ofInvoice...)
	}
	id := lineID(report.Line{Kind: charge.Kind.String(), UnitPrice: charge.Text().UnitPrice})
	return p.Link("/invoice/line", append(ofInvoice, "line", id)...)
}
