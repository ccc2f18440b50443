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
		if err := w.markScan(stored.Scan, arriving.From.Origin, 0); err != nil {
			return err
		}
	}
	if err := w.markScan(arriving.Scan, arriving.From.Origin, 1); err != nil {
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

// markScan notes that the cost at a scan's time changes. A job that moves to another time is counted at only one.
func (w *writer) markScan(scan meter.Scan, by meter.OriginID, count int64) error {
	return w.markScans(scan.Account, changedFacts{kind: meter.Scans, span: secondOf(scan), values: count, origin: by})
}

func (w *writer) markScans(account catalog.Key, change changedFacts) error {
	w.changedScans[account] = append(w.changedScans[account], change)
	w.Store.NoteAccountChange(account, change.span)
	return w.marker.ClosedMonths(account, change.span)
}

func (w *writer) storeScan(scan store.StoredScan) error {
	w.Store.NoteAccountChange(scan.Account, secondOf(scan.Scan))
	w.scansWritten[idOfScan(scan.Scan)] = true
	return w.writeScan(scan)
}

// writeScan tells no other write of it.
func (w *writer) writeScan(scan store.StoredScan) error {
	if err := w.Store.PutScan(scan); err != nil {
		return err
	}
	return w.marker.ScanCost(w.History, scan.Scan)
}

func secondOf(scan meter.Scan) civil.Span { return civil.Span{From: scan.At, To: scan.At + 1} }
