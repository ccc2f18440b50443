package store

import (
	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/meter"
)

// StoredScan is a scan with where it came from.
type StoredScan struct {
	meter.Scan
	Origin meter.OriginID
}

func scanScan(account catalog.Key) func(scanner, *StoredScan) error {
	return func(scan scanner, s *StoredScan) error {
		var team string
		err := scan(&s.JobID, &s.At, &s.Bytes, &s.Status, &team, &s.Origin)
		s.Account, s.Team = account, catalog.NameOf(team)
		return err
	}
}

// FindScan returns a job's scan.
func (t *Tx) FindScan(account catalog.Key, jobID string) (scan StoredScan, found bool, err error) {
	return first(t, "FindScan", scanScan(account), account, jobID)
}

// Scans visits an account's scans in span, in order of time.
func (t *Tx) Scans(account catalog.Key, span civil.Span, visit func(meter.Scan) error) error {
	read := scanScan(account)
	return t.each("Scans", func(scan scanner) error {
		var stored StoredScan
		if err := read(scan, &stored); err != nil {
			return err
		}
		return visit(stored.Scan)
	}, account, span.From, span.To)
}

// FirstScan returns the time of an account's first scan, or civil.Never.
func (t *Tx) FirstScan(account catalog.Key) (civil.Instant, error) {
	at, _, err := value[civil.Instant](t, "FirstScan", account)
	return at, err
}

// PutScan stores a scan in place of its job's.
func (t *Tx) PutScan(s meter.Scan, from meter.Provenance) error {
	return t.exec("PutScan", s.Account, s.JobID, s.At, s.Bytes, s.Status, s.Team.Text, from.Origin, from.Recorded)
}

// KeepReplacedScan keeps a job's stored scan on record, before a correction.
func (t *Tx) KeepReplacedScan(account catalog.Key, jobID string) error {
	return t.exec("KeepReplacedScan", account, jobID)
}

// ReplacedScans returns an account's scans in span that corrections replaced.
func (t *Tx) ReplacedScans(account catalog.Key, span civil.Span) ([]meter.ReplacedScan, error) {
	return query(t, "ReplacedScans", func(scan scanner, r *meter.ReplacedScan) error {
		return scan(&r.JobID, &r.At, &r.Bytes, &r.Status, &r.Team.Text, &r.Origin, &r.Recorded)
	}, account, span.From, span.To)
}
