package store

import (
	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/meter"
	"poolmeter/rating"
	"poolmeter/rating/money"
	"poolmeter/rating/pricing"
	"poolmeter/scheduler"
)

// HasReports reports whether the database has the report schema. The embedded one has not, and skips what feeds it.
func (t *Tx) HasReports() bool { return t.dialect.hasReports }

// costPlaces is the decimal places of a money.Cost.
const costPlaces = 10

// ReportNames gives the report schema the pools and accounts of a history.
func (t *Tx) ReportNames(history *catalog.History) error {
	if !t.HasReports() {
		return nil
	}
	var current []catalog.Key
	for _, pool := range history.Pools() {
		current = append(current, pool.Name.Key)
		err := t.exec("PutPoolName", pool.Name.Key, pool.Name.Text, pool.Unit().String(), pool.BilledByUse())
		if err != nil {
			return err
		}
	}
	if err := t.exec("DeleteOtherPoolNames", current); err != nil {
		return err
	}
	if err := t.exec("ClearAccountNames"); err != nil {
		return err
	}
	for _, key := range history.Accounts() {
		account := history.Account(key, civil.Never)
		budget := ""
		if account.Budget != nil {
			budget = account.Budget.FloatString(costPlaces)
		}
		err := t.exec("AddAccountName", key, account.Name.Text, account.Currency.Code, account.Zone.String(), budget)
		if err != nil {
			return err
		}
	}
	return nil
}

// ReportScan gives the report schema a job's cost. The charge is nil if the job has no price.
func (t *Tx) ReportScan(scan meter.Scan, charge *pricing.Charge) error {
	if charge == nil {
		return t.exec("DeleteScanCost", scan.Account, scan.JobID)
	}
	cost := money.CostRat(charge.Cost(0)).FloatString(costPlaces)
	queue := rating.ScanBearer(scan.Team).Queue
	return t.exec("PutScanCost", scan.Account, scan.JobID, queue.Text, charge.Units > 0, charge.Price.String(), cost)
}

func (t *Tx) deleteReported(pool catalog.Key, span civil.Span) error {
	if !t.HasReports() {
		return nil
	}
	if err := t.exec("DeleteMinutes", pool, span.From, span.To); err != nil {
		return err
	}
	if err := t.exec("DeleteJobHours", pool, span.From, span.To); err != nil {
		return err
	}
	return t.exec("DeleteRuns", pool, span.From, span.To)
}

func runRow(pool catalog.Key, run scheduler.Progress) []any {
	return []any{
		pool, run.PlanStart, run.Schedule.Text, run.Plan.Text, run.ElasticCU, run.PlanEnd,
		orNull(run.ActualStart), orNull(run.ActualEnd), run.StartAssumed, run.Status, run.Reason,
	}
}

// ReportRun gives the report schema a run's latest state.
func (t *Tx) ReportRun(pool catalog.Key, run scheduler.Progress) error {
	return t.exec("PutRun", runRow(pool, run)...)
}

// HasReportedRun reports whether the report schema has a run in exactly this state.
func (t *Tx) HasReportedRun(pool catalog.Key, run scheduler.Progress) (bool, error) {
	same, _, err := value[bool](t, "SameRun", runRow(pool, run)...)
	return same, err
}
