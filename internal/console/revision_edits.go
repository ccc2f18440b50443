package console

import (
	"cmp"

	"poolmeter/catalog"
	"poolmeter/exporter/report"
	"poolmeter/internal/ledger/revisions"
)

// revisionLog has every revision, and the edits that stored them.
type revisionLog struct {
	all      report.Log
	byNumber map[int64]report.Revision
	edits    []catalog.Log
	// editOf has, by a revision's number, that of the first of its edit.
	editOf map[int64]int64
}

func (v *visit) revisionLog() (*revisionLog, error) {
	history, err := v.Ledger.Catalog(v.ctx)
	if err != nil {
		return nil, err
	}
	entries, err := revisions.Log(v.ctx, v.Ledger)
	if err != nil {
		return nil, err
	}
	log := &revisionLog{
		all:      report.NewLog(entries, history.Zone()),
		byNumber: map[int64]report.Revision{},
		edits:    entries.Edits(),
		editOf:   map[int64]int64{},
	}
	for _, revision := range log.all {
		log.byNumber[revision.Revision] = revision
	}
	for _, edit := range log.edits {
		for _, entry := range edit {
			log.editOf[entry.Number] = edit[0].Number
		}
	}
	return log, nil
}

// editRows gives each edit one row. Its first and its last revision tell what it changed: the others only carry that.
func (v *visit) editRows(log *revisionLog, edits []catalog.Log) ([]revisionRow, error) {
	var ends []report.Revision
	for _, edit := range edits {
		ends = append(ends, log.byNumber[edit[0].Number], log.byNumber[edit[len(edit)-1].Number])
	}
	rowsOfEnds, err := v.revisionRows(ends)
	if err != nil {
		return nil, err
	}
	var rows []revisionRow
	for i, edit := range edits {
		row := rowsOfEnds[2*i].joinedWith(rowsOfEnds[2*i+1])
		row.Entry.ReplacedBy = log.editOf[row.Entry.ReplacedBy]
		for _, entry := range edit[1:] {
			row.Copies = append(row.Copies, entry.Number)
		}
		rows = append(rows, row)
	}
	return rows, nil
}

// joinedWith gives the row of an edit's first revision the state of its last, and the changes that only that has.
func (r revisionRow) joinedWith(last revisionRow) revisionRow {
	r.Entry.InForce = last.Entry.InForce
	r.Entry.ReplacedBy = last.Entry.ReplacedBy
	r.WaitsUntil = cmp.Or(last.WaitsUntil, r.WaitsUntil)
	isListed := map[string]bool{}
	for _, change := range r.Changes {
		isListed[change.Subject+change.InLine()] = true
	}
	for _, change := range last.Changes {
		if !isListed[change.Subject+change.InLine()] {
			r.Changes = append(r.Changes, change)
		}
	}
	return r
}

// LastCopy is the number of the edit's last revision. The row must have Copies.
func (r revisionRow) LastCopy() int64 { return r.Copies[len(r.Copies)-1] }
