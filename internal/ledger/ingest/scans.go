package ingest

import (
	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/store"
	"poolmeter/meter"
)

// putScans stores scans. A later one for the same job corrects the earlier, unless its source is a lesser one.
func (w *writer) putScans(scans []meter.Scan, from meter.Provenance) error {
	for _, scan := range scans {
		// The catalog may have changed since the scan was read.
		if err := scan.Priced(w.History); err != nil {
			return err
		}
		if err := w.putScan(store.StoredScan{Scan: scan, From: from}); err != nil {
			return err
		}
	}
	return nil
}

func (w *writer) putScan(arriving store.StoredScan) error {
	stored, found, err := w.Store.FindScan(arriving.Account, arriving.JobID)
	switch {
	case err != nil:
		return err
	case !found:
		w.counts.New++
	case stored.Same(arriving.Scan):
		w.counts.Repeated++
		return w.repeatScan(stored, arriving)
	case w.outranks(stored, arriving):
		w.counts.Outranked++
		return w.keepSpareScan(stored, arriving)
	default:
		w.counts.Corrected++
		if err := w.Store.KeepReplacedScan(stored.Account, stored.JobID); err != nil {
			return err
		}
		if err := w.markOtherVersion(stored.Scan, arriving.Scan, arriving.From.Origin); err != nil {
			return err
		}
	}
	if err := w.markScan(arriving.Scan, arriving.From.Origin); err != nil {
		return err
	}
	return w.storeScan(arriving)
}

func (w *writer) outranks(a, b store.StoredScan) bool {
	return w.ranks.Outranks(a.From.Origin, b.From.Origin)
}

// leavesStanding reports whether a scan that repeats the stored one changes neither its origin nor its spelling.
func (w *writer) leavesStanding(stored, arriving store.StoredScan) bool {
	return !w.outranks(arriving, stored) && stored.Team.Respell(arriving.Team) == stored.Team
}

func (w *writer) repeatScan(stored, arriving store.StoredScan) error {
	if w.leavesStanding(stored, arriving) {
		return w.keepSpareScan(stored, arriving)
	}
	standing, spare := stored, arriving
	// The better origin takes the value over, so that a lesser one cannot replace it later.
	if w.outranks(arriving, stored) {
		standing, spare = arriving, stored
	}
	if err := w.keepSpareScan(standing, spare); err != nil {
		return err
	}
	standing.Team = stored.Team.Respell(arriving.Team)
	return w.storeScan(standing)
}

// keepSpareScan keeps the scan that does not stand, if the one that does is an import's and so can be retracted.
func (w *writer) keepSpareScan(standing, spare store.StoredScan) error {
	if w.ranks[standing.From.Origin] != 0 || standing.From.Origin == spare.From.Origin {
		return nil
	}
	return w.Store.PutSpareScan(spare)
}

// markScan notes that the cost at a scan's time changes.
func (w *writer) markScan(scan meter.Scan, by meter.OriginID) error {
	return w.markScanChange(scan.Account, changedFacts{kind: meter.Scans, span: secondOf(scan), values: 1, origin: by})
}

// markOtherVersion is markScan for a job of which one version is marked already. Each month counts the job once.
func (w *writer) markOtherVersion(other, marked meter.Scan, by meter.OriginID) error {
	if w.endOfMonth(other) != w.endOfMonth(marked) {
		return w.markScan(other, by)
	}
	return w.markScanChange(other.Account, changedFacts{kind: meter.Scans, span: secondOf(other), origin: by})
}

func (w *writer) endOfMonth(scan meter.Scan) civil.Instant {
	if !w.History.HasAccount(scan.Account) {
		return civil.Never // A retraction can meet an account that no revision has any more.
	}
	zone := w.History.Account(scan.Account, scan.At).Zone
	return zone.MonthAt(scan.At).To
}

func (w *writer) markScanChange(account catalog.Key, change changedFacts) error {
	w.changedScans[account] = append(w.changedScans[account], change)
	w.Store.NoteAccountChange(account, change.span)
	return w.marker.ClosedMonths(account, change.span)
}

func (w *writer) storeScan(scan store.StoredScan) error {
	w.Store.NoteAccountChange(scan.Account, secondOf(scan.Scan))
	w.disturbedScans[idOfScan(scan.Scan)] = true
	return w.putScanRows(scan)
}

// putScanRows stores a scan with its cost, and marks nothing.
func (w *writer) putScanRows(scan store.StoredScan) error {
	if err := w.Store.PutScan(scan); err != nil {
		return err
	}
	return w.marker.ScanCost(w.History, scan.Scan)
}

func secondOf(scan meter.Scan) civil.Span { return civil.Span{From: scan.At, To: scan.At + 1} }
