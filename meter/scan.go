package meter

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/refusal"
)

// MaxScanBytes bounds one job, at 1 PiB.
const MaxScanBytes = 1 << 50

// JobStatus is how a job on the default queue ended.
type JobStatus string

// The statuses of a job.
const (
	Succeeded JobStatus = "succeeded"
	Cancelled JobStatus = "cancelled"
	Failed    JobStatus = "failed"
	DDL       JobStatus = "ddl"
)

// ParseJobStatus reads a status. An error's message follows the quoted text.
func ParseJobStatus(text string) (JobStatus, error) {
	status := JobStatus(strings.ToLower(text))
	switch status {
	case Succeeded, Cancelled, Failed, DDL:
		return status, nil
	case "canceled":
		return Cancelled, nil
	}
	return "", errors.New("is not one of succeeded, cancelled, failed and ddl")
}

// Pays reports whether a job with this status is billed.
func (s JobStatus) Pays() bool { return s == Succeeded || s == Cancelled }

// Scan is one job on the shared default queue.
type Scan struct {
	Account catalog.Key
	JobID   string // unique within the account
	At      civil.Instant
	Bytes   int64
	Status  JobStatus
	Team    catalog.Name
}

// Same reports whether two scans of a job say the same.
func (s Scan) Same(o Scan) bool {
	return s.At == o.At && s.Bytes == o.Bytes && s.Status == o.Status && s.Team.Key == o.Team.Key
}

// Priced fails unless the scan's account had a scan price at its time.
func (s Scan) Priced(history *catalog.History) error {
	if history.ScanPrice(s.Account, s.At) == nil {
		backdate := refusal.Remedy{Purpose: "to backdate a price", Option: refusal.Backdate}
		account := catalog.Quote(history.AccountName(s.Account))
		return refusal.Invalid.Errorf("account %s had no scan_price at %s", account, s.At).With(backdate)
	}
	return nil
}

// ScanFile is the scans of one file or push.
type ScanFile struct {
	From  string
	Scans []Scan
	// Repeated counts the rows that said what another row did.
	Repeated int64
}

// Accounts returns those of its scans, each once.
func (f ScanFile) Accounts() []catalog.Key {
	accounts := map[catalog.Key]bool{}
	for i := range f.Scans {
		accounts[f.Scans[i].Account] = true
	}
	return slices.Sorted(maps.Keys(accounts))
}

// ReplacedScan is what was on record for a job before a correction, with where and when it came from.
type ReplacedScan struct {
	Scan
	Origin   string
	Recorded civil.Instant
}
