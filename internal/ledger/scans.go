package ledger

import (
	"poolmeter/catalog/civil"
	"poolmeter/meter"
)

// putScans stores scans, of which a later one corrects an earlier one unless its source is a lesser one.
func (w *factWriter) putScans(scans []meter.Scan, from meter.Provenance) error {
	for _, scan := range scans {
		// The catalog may have changed since the scan was read.
		if err := scan.Priced(w.history); err != nil {
			return err
		}
		if err := w.putScan(scan, from); err != nil {
			return err
		}
	}
	return nil
}

func (w *factWriter) putScan(scan meter.Scan, from meter.Provenance) error {
	was, found, err := w.tx.FindScan(scan.Account, scan.JobID)
	switch {
	case err != nil:
		return err
	case !found:
		w.counts.New++
	case was.Same(scan):
		w.counts.Repeated++
		// The better origin takes the value over, so that a lesser one cannot replace it later.
		if scan.Team = was.Team.Respell(scan.Team); w.ranks[from.Origin] < w.ranks[was.Origin] {
			return w.tx.PutScan(scan, from)
		} else if scan.Team != was.Team {
			return w.tx.PutScan(scan, meter.Provenance{Origin: was.Origin, Recorded: from.Recorded})
		}
		return nil
	case w.ranks[from.Origin] > w.ranks[was.Origin]:
		w.counts.Outranked++
		return nil
	default:
		w.counts.Corrected++
		if err := w.tx.KeepReplacedScan(scan.Account, scan.JobID); err != nil {
			return err
		}
		if err := w.disturb(scan.Account, civil.Span{From: was.At, To: was.At + 1}); err != nil {
			return err
		}
	}
	if err := w.disturb(scan.Account, civil.Span{From: scan.At, To: scan.At + 1}); err != nil {
		return err
	}
	return w.tx.PutScan(scan, from)
}
