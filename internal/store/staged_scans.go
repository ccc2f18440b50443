package store

import (
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/meter"
)

// A scan is known by its job, whatever its time. So a range of scans hides no time, but the rows of its origin. Any
// other write may put a scan in the place of a hidden one. Repeated scans are written early too, and count once their
// import is on record.

const (
	// scanWeight covers finding a scan, its row with two indexes, and its cost in the report schema.
	scanWeight = 8
	// ScansPerWrite is as many as one short write can stage.
	ScansPerWrite = StagingWeightPerWrite / scanWeight
)

// RangeOfScans returns the range in which an origin stages some scans of one account, which are in order of time.
func RangeOfScans(scans []meter.Scan, origin meter.OriginID) StagedRange {
	times := civil.Span{From: scans[0].At, To: scans[len(scans)-1].At + 1}
	weight := int64(len(scans)) * scanWeight
	return StagedRange{Pool: scans[0].Account, Span: times, Origin: origin, Weight: weight, kind: stagedScans}
}

// ScanOnRecord is a job's row of the table scans.
type ScanOnRecord struct {
	StoredScan
	// IsStaged is true while its import is not published.
	IsStaged bool
}

// ClaimScans starts a range, and returns what is on record for the jobs of its scans, by their IDs.
// From then on readers do not see what the range's origin stores.
func (t *Tx) ClaimScans(claimed StagedRange, scans []meter.Scan) (map[string]ScanOnRecord, error) {
	if err := t.ClearStaged(claimed); err != nil {
		return nil, err
	}
	if err := t.addRange(claimed); err != nil {
		return nil, err
	}
	stagingOrigins := map[meter.OriginID]bool{}
	for _, staged := range t.staged[claimed.key()] {
		stagingOrigins[staged.Origin] = true
	}
	jobIDs := make([]string, len(scans))
	for i, scan := range scans {
		jobIDs[i] = scan.JobID
	}
	rows, err := query(t, "ScansOfJobs", scanScan(claimed.Pool), claimed.Pool, jobIDs)
	byJob := make(map[string]ScanOnRecord, len(rows))
	for _, row := range rows {
		byJob[row.JobID] = ScanOnRecord{StoredScan: row, IsStaged: stagingOrigins[row.From.Origin]}
	}
	return byJob, err
}

// StagedScansOf returns the ranges that an origin has in an account.
func (t *Tx) StagedScansOf(account catalog.Key, origin meter.OriginID) ([]StagedRange, error) {
	all, err := t.stagedRangesOf(stagedScans, account)
	return slices.DeleteFunc(slices.Clone(all), func(staged StagedRange) bool { return staged.Origin != origin }), err
}

// PublishScans ends a range that StagedScansOf has returned. An origin's scans count once it has none left.
func (t *Tx) PublishScans(staged StagedRange) error { return t.endRange(staged) }
