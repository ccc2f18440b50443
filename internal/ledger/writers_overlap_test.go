package ledger_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"poolmeter/internal/ledger/ingest"
	. "poolmeter/internal/ledger/ledgertest"
	"poolmeter/internal/testenv"
	"poolmeter/meter"
)

// importJobLogs imports files as one, and calls a function once the snapshot that they are merged with has been taken.
// It returns the counts of their jobs, and the number of the last.
func importJobLogs(t *testing.T, f *Fixture, meanwhile func(), logs ...string) (meter.Counts, int32) {
	samples := []string{"2026-03-20T09:00:00Z,other,a,1,", "2026-03-20T10:00:00Z,other,a,1,"}
	request := requestOf(t, f, samples, sync.OnceFunc(meanwhile))
	for i, log := range logs {
		testenv.Check(t, request.Files.(watchedFiles).Read(fmt.Sprintf("jobs-%d.csv", i), strings.NewReader(log)))
	}
	imported, _, err := ingest.Import(t.Context(), f.Ledger, request)
	testenv.Check(t, err)
	imported.New -= int64(len(samples))
	return imported.Counts, int32(imported.Imports[len(logs)].Number)
}

func withManyJobs(t *testing.T, flavor testenv.Flavor) *Fixture {
	f := withMarchOver(t, flavor)
	testenv.Must(f.TryImport(manyJobs()))
	return f
}

// firstJobWithUser is a version of one of manyJobs that costs the same.
const firstJobWithUser = "job_id,pool,start,end,cu,queue,user\nj0,etl,2026-03-01T00:00:00Z,2026-03-01T00:01:00Z,2,a,u"

func TestAnOverlappingJobLogSeesAPushThatComesWhileItIsPrepared(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, flavor testenv.Flavor) {
		f := withManyJobs(t, flavor)
		counts, number := importJobLogs(t, f, func() { testenv.Must(f.TryImport(firstJobWithUser)) }, manyJobs())
		testenv.Equal(t, "counts", counts, meter.Counts{Repeated: 8999, Corrected: 1})
		testenv.Check(t, retractImport(t, f, 1))
		testenv.Equal(t, "jobs once the first log is retracted", jobsByImport(t, f), map[int32]int{number: 9000})
	})
}

func TestAnOverlappingJobLogSeesARetractionThatComesWhileItIsPrepared(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, flavor testenv.Flavor) {
		f := withManyJobs(t, flavor)
		counts, number := importJobLogs(t, f, func() { testenv.Check(t, retractImport(t, f, 1)) }, manyJobs())
		testenv.Equal(t, "counts", counts, meter.Counts{New: 9000})
		testenv.Equal(t, "jobs", jobsByImport(t, f), map[int32]int{number: 9000})
	})
}

func TestAnOverlappingJobLogSeesTheEarlierFilesOfItsImport(t *testing.T) {
	f := withManyJobs(t, testenv.SQLite)
	counts, number := importJobLogs(t, f, func() {}, firstJobWithUser, manyJobs())
	testenv.Equal(t, "counts", counts, meter.Counts{Repeated: 8999, Corrected: 2})
	testenv.Equal(t, "jobs", jobsByImport(t, f), map[int32]int{1: 8999, number: 1})
}
