package console

import (
	"cmp"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/exporter/report"
	"poolmeter/meter"
	"poolmeter/meter/usagefile"
)

// sampleTable shows the first rows of a file as they were understood.
type sampleTable struct {
	Headings []string
	Rows     [][]string
}

func (t *sampleTable) add(cells ...string) { t.Rows = append(t.Rows, cells) }

// withOffset prints a time so that it can be checked against the file in any zone.
func withOffset(at civil.Instant, zone *civil.Zone) string {
	return zone.Time(at).Format("2 Jan 2006 15:04:05 -07:00")
}

func factTables(sample usagefile.Sample, history *catalog.History, now civil.Instant) []sampleTable {
	values := sampleTable{Headings: []string{"Time", "Pool", "Queue", "Value"}}
	for _, value := range sample.Values {
		pool := value.Pool.Near(value.At)
		what := " used"
		if value.Kind == meter.Actual {
			what = " held"
		}
		values.add(withOffset(value.At, pool.Zone), value.Pool.Name.Text, cmp.Or(value.Queue.Text, "The whole pool"),
			measured(value.CU)+" "+pool.Unit.Plural()+what)
	}
	jobs := sampleTable{Headings: []string{"Job", "Start", "End", "Pool", "Queue", "User", "Size"}}
	for _, job := range sample.Jobs {
		pool := job.Pool.Near(job.From)
		end := withOffset(job.To, pool.Zone)
		if job.Running {
			end = "Still running"
		}
		jobs.add(job.ID, withOffset(job.From, pool.Zone), end, job.Pool.Name.Text, job.Queue.Text, job.User.Text,
			measured(job.CU)+" "+pool.Unit.Plural())
	}
	scans := sampleTable{Headings: []string{"Job", "Time", "Account", "Team", "Status", "Bytes"}}
	for _, scan := range sample.Scans {
		account := history.Account(scan.Account, now)
		scans.add(scan.JobID, withOffset(scan.At, account.Zone), account.Name.Text, scan.Team.Text, string(scan.Status),
			report.Count(scan.Bytes))
	}
	return []sampleTable{values, jobs, scans}
}

func billTable(rows []meter.BillRow, zone *civil.Zone) sampleTable {
	table := sampleTable{Headings: []string{"From", "To", "Resource", "Cost"}}
	for _, row := range rows {
		cost := row.Cost.Rat()
		places, _ := cost.FloatPrec()
		table.add(withOffset(row.From, zone), withOffset(row.To, zone), cmp.Or(row.Resource.Name, row.Resource.ID),
			report.Grouped(cost.FloatString(max(places, 2)))+" "+row.Currency)
	}
	return table
}
