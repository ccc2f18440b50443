package demo

import (
	"context"
	"fmt"
	"strings"
	"time"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger"
	"poolmeter/internal/ledger/ingest"
	"poolmeter/meter"
	"poolmeter/meter/usagefile"
	"poolmeter/scheduler"
)

// poolWithJobs is the pool that has a job log beside its samples.
const poolWithJobs = "warehouse"

const jobLogHeader = "job_id,pool,queue,user,start,end,cu,label:project\n"

// A project with more entries gets more jobs. So does a user with a lower number.
var (
	projects    = []string{"sales", "sales", "sales", "search", "search", "fraud"}
	userNumbers = []int{1, 1, 1, 1, 2, 2, 3}
)

// importJobs imports a job log for the whole hours of a span.
func importJobs(ctx context.Context, l *ledger.Ledger, span civil.Span) error {
	history, err := l.Catalog(ctx)
	if err != nil {
		return err
	}
	plan, err := l.Plan(ctx, poolWithJobs)
	if err != nil {
		return err
	}
	files := usagefile.New(history, l.Now(), usagefile.Options{})
	defer files.Close()
	for i, rows := range jobLogs(plan, span) {
		name := fmt.Sprintf("generated-jobs-%d.csv", i+1)
		if err := files.Read(name, strings.NewReader(jobLogHeader+rows)); err != nil {
			return err
		}
	}
	_, _, err = ingest.Import(ctx, l, ingest.ImportRequest{Files: files, Author: Author})
	return err
}

// jobLogs returns the rows of one file for each stretch between the exporter's outages.
// A single file would cover the outages too, and they would then count as idle instead of missing.
func jobLogs(plan scheduler.Plan, span civil.Span) []string {
	var logs []string
	var rows strings.Builder
	endFile := func() {
		if rows.Len() > 0 {
			logs = append(logs, rows.String())
			rows.Reset()
		}
	}
	for hour := span.From; hour+civil.Hour <= span.To; hour += civil.Hour {
		if exporterIsDown(hour) {
			endFile()
			continue
		}
		running := civil.Span{From: hour + 5*civil.Minute, To: hour + 55*civil.Minute}
		// A point is the use of the minute before it.
		pointTimes := civil.Span{From: running.From + civil.Minute, To: running.To + civil.Minute}
		for _, series := range generate(plan, meter.Used, pointTimes) {
			rows.WriteString(jobRow(series, running))
		}
	}
	endFile()
	return logs
}

// jobRow is a job as large as its queue's least use while it runs, so that it adds nothing to the samples.
func jobRow(series meter.RawSeries, running civil.Span) string {
	size := series.Points[0].CU
	for _, point := range series.Points {
		size = min(size, point.CU)
	}
	queue := series.Queue
	draw := int(noise(seedOf(catalog.NameOf(queue).Key), civil.Minute, running.From))
	id := queue + "-" + running.From.Time().Format("20060102-15")
	user := fmt.Sprintf("%s-user-%d", queue, userNumbers[draw%len(userNumbers)])
	start := running.From.Time().Format(time.RFC3339)
	end := running.To.Time().Format(time.RFC3339)
	wholeCUs := fmt.Sprint(int64(size) / 1000)
	project := projects[draw%len(projects)]
	return strings.Join([]string{id, series.Pool, queue, user, start, end, wholeCUs, project}, ",") + "\n"
}
