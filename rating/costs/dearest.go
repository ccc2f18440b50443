package costs

import (
	"cmp"
	"fmt"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/refusal"
	"poolmeter/meter"
	"poolmeter/rating"
	"poolmeter/rating/money"
)

// The number of jobs in a list.
const (
	DefaultListedJobs = 20
	MaxListedJobs     = 100_000
)

// JobsRequest asks for the jobs that cost most.
type JobsRequest struct {
	// Selection gives the range and the filters.
	Selection Request
	// Limit holds for each currency, since amounts in two cannot be ranked.
	Limit int
}

// JobList has jobs by currency, and then the dearest first.
type JobList struct {
	Range Range
	Jobs  []JobCost
	// Matching also counts those beyond the limit.
	Matching int
}

// JobCost is a job or a scan, with what it used and cost within a range, before tax.
type JobCost struct {
	JobDetails
	ID, Account, Pool, Queue, Team, User string
	// Zone is the account's.
	Zone   *civil.Zone
	Unit   catalog.Unit
	Used   rating.MilliCUSeconds
	Amount money.Amount
}

// JobDetails is what a list shows of a job beyond its names. A scan has only its time and its bytes.
type JobDetails struct {
	civil.Span
	Running bool
	CU      catalog.MilliCU
	Labels  meter.Labels
	Bytes   int64
}

func detailsOf(job *meter.Job) JobDetails {
	return JobDetails{Span: job.Span, Running: job.Running, CU: job.CU, Labels: job.Labels}
}

func detailsOfScan(scan meter.Scan) JobDetails {
	return JobDetails{Span: civil.Span{From: scan.At, To: scan.At}, Bytes: scan.Bytes}
}

// key has every field, since two pools or accounts may each have a job with the same ID and start.
func (d JobDetails) key() string {
	return fmt.Sprintf("%d %d %t %d %d %s", d.From, d.To, d.Running, d.CU, d.Bytes, d.Labels)
}

// listDimensions tell the rows of a list apart.
var listDimensions = []Dimension{Account, Pool, Queue, Team, User, Job}

// DearestJobs lists the jobs and scans that cost most.
func DearestJobs(source Source, request JobsRequest) (*JobList, error) {
	if request.Limit < 1 || request.Limit > MaxListedJobs {
		return nil, refusal.Invalid.Errorf("the limit must be from 1 to %d", MaxListedJobs)
	}
	query, err := request.Selection.Query(source.History.Zone().Date(source.Now))
	if err != nil {
		return nil, err
	}
	query = Query{Range: query.Range, Where: query.Where, By: listDimensions}
	query.shortlisted = max(request.Limit, minShortlisted)
	query, err = query.resolve(source)
	if err != nil {
		return nil, err
	}
	gathered, err := gather(source, query, query.Range)
	if err != nil {
		return nil, err
	}
	if err := gathered.checkTeams(); err != nil {
		return nil, err
	}
	cells := slices.DeleteFunc(gathered.rounded(), func(c *cell) bool { return c.group.job == nil })
	list := &JobList{Range: query.Range, Matching: len(cells) + gathered.shortlist.dropped}
	for _, ofCurrency := range partition(cells, func(c *cell) catalog.Currency { return c.group.key.currency }) {
		slices.SortStableFunc(ofCurrency, dearestFirst)
		for _, c := range ofCurrency[:min(len(ofCurrency), request.Limit)] {
			list.Jobs = append(list.Jobs, jobCostOf(c, source))
		}
	}
	return list, nil
}

func dearestFirst(a, b *cell) int {
	return cmp.Or(b.amount.Minor.Cmp(a.amount.Minor), b.fine.Cmp(&a.fine), cmp.Compare(b.used, a.used))
}

func jobCostOf(c *cell, source Source) JobCost {
	name := func(d Dimension) catalog.Name { return c.group.valueOf(d, slices.Index(listDimensions, d)) }
	job := JobCost{
		JobDetails: *c.group.job.details,
		ID:         name(Job).Text,
		Account:    name(Account).Text,
		Pool:       name(Pool).Text,
		Queue:      name(Queue).Text,
		Team:       name(Team).Text,
		User:       name(User).Text,
		Zone:       source.History.Account(name(Account).Key, source.Now).Zone,
		Used:       c.used,
		Amount:     c.amount,
	}
	if job.Pool != "" {
		job.Unit = source.History.Pool(name(Pool).Key).Unit()
	}
	return job
}
