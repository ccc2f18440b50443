package store

import (
	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/meter"
)

// StoredScan is a scan with where it came from.
type StoredScan struct {
	meter.Scan
	// From has no Rank.
	From meter.Provenance
}

func (s StoredScan) row() []any {
	return []any{s.Account, s.JobID, s.At, s.Bytes, s.Status, s.Team.Text, s.From.Origin, s.From.Recorded}
}

func scanScan(account catalog.Key) func(scanner, *StoredScan) error {
	return func(scan scanner, s *StoredScan) error {
		var team string
		err := scan(&s.JobID, &s.At, &s.Bytes, &s.Status, &team, &s.From.Origin, &s.From.Recorded)
		s.Account = account
		s.Team = catalog.NameOf(team)
		return err
	}
}

// FindScan returns a job's scan.
func (t *Tx) FindScan(account catalog.Key, jobID string) (scan StoredScan, found bool, err error) {
	if tried := t.trial.scansOf(account)[jobID]; tried != nil {
		return *tried, true, nil
	}
	return first(t, "FindScan", scanScan(account), account, jobID)
}

// Scans visits an account's scans in span, in order of time.
func (t *Tx) Scans(account catalog.Key, span civil.Span, visit func(meter.Scan) error) error {
	if len(t.trial.scansOf(account)) > 0 {
		return t.scansInTrial(account, span, visit)
	}
	read := scanScan(account)
	return t.each("Scans", func(scan scanner) error {
		var stored StoredScan
		if err := read(scan, &stored); err != nil {
			return err
		}
		return visit(stored.Scan)
	}, account, span.From, span.To)
}

// ScansFrom returns those of an account's scans in span that one import brought.
func (t *Tx) ScansFrom(account catalog.Key, span civil.Span, from meter.Provenance) ([]StoredScan, error) {
	return query(t, "ScansFrom", scanScan(account), account, span.From, span.To, from.Origin, from.Recorded)
}

// FirstScan returns the time of an account's first scan, or civil.Never.
func (t *Tx) FirstScan(account catalog.Key) (civil.Instant, error) {
	at, _, err := value[civil.Instant](t, "FirstScan", account)
	return at, err
}

// PutScan stores a scan in place of its job's.
func (t *Tx) PutScan(s StoredScan) error {
	t.trial.putScan(s.Account, s.JobID, &s)
	return t.exec("PutScan", s.row()...)
}

// DeleteScan leaves a job without a scan.
func (t *Tx) DeleteScan(s meter.Scan) error {
	if t.HasReports() {
		if err := t.ReportScan(s, nil); err != nil {
			return err
		}
	}
	t.trial.putScan(s.Account, s.JobID, nil)
	return t.exec("DeleteScan", s.Account, s.JobID)
}

// KeepReplacedScan keeps a job's stored scan on record, before a correction.
func (t *Tx) KeepReplacedScan(account catalog.Key, jobID string) error {
	return t.exec("KeepReplacedScan", account, jobID)
}

// ReplacedScans returns an account's scans in span that corrections replaced.
func (t *Tx) ReplacedScans(account catalog.Key, span civil.Span) ([]StoredScan, error) {
	return query(t, "ReplacedScans", scanScan(account), account, span.From, span.To)
}
