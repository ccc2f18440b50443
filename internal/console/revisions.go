package console

import (
	"net/http"
	"slices"
	"strconv"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/exporter/report"
	"poolmeter/internal/ledger/revisions"
)

// How many changes are shown of a revision in the list, and on each page of its own.
const (
	changesInShort = 3
	changesPerPage = 100
)

// revisionRow is a revision with what it changed.
type revisionRow struct {
	Entry   report.Revision
	Changes []revisionChange
	// WaitsUntil is when the last of the changes acts, or nil if all have.
	WaitsUntil *report.Time
	// Copies are the revisions that carry its change through later ones, if the row stands for a whole edit.
	Copies []int64
}

type revisionChange struct {
	changeRow
	Subject, Note string
	At            report.Time
	Waits         bool
}

// FirstChanges are those for the list.
func (r revisionRow) FirstChanges() []revisionChange {
	return r.Changes[:min(len(r.Changes), changesInShort)]
}

// MoreChanges counts those that the list leaves out.
func (r revisionRow) MoreChanges() int { return len(r.Changes) - len(r.FirstChanges()) }

func newRevisionRow(revision report.Revision, changes []catalog.Change, now civil.Instant) revisionRow {
	row := revisionRow{Entry: revision}
	for _, change := range withParts(changes) {
		worded := revisionChange{
			changeRow: newChangeRow(change),
			Subject:   capital(change.Subject),
			Note:      change.Note,
			At:        report.Time{At: change.At, Zone: change.Zone},
			Waits:     change.At > now && revision.ReplacedBy == 0,
		}
		row.Changes = append(row.Changes, worded)
		if worded.Waits && (row.WaitsUntil == nil || change.At > row.WaitsUntil.At) {
			row.WaitsUntil = &worded.At
		}
	}
	return row
}

func withParts(changes []catalog.Change) []catalog.Change {
	var all []catalog.Change
	for _, change := range changes {
		all = append(all, change)
		all = append(all, change.Parts()...)
	}
	return all
}

func (v *visit) revisionRows(log []report.Revision) ([]revisionRow, error) {
	var numbers []int64
	for _, revision := range log {
		numbers = append(numbers, revision.Revision)
	}
	changes, err := revisions.ChangesMade(v.ctx, v.Ledger, numbers...)
	if err != nil {
		return nil, err
	}
	var rows []revisionRow
	for _, revision := range log {
		rows = append(rows, newRevisionRow(revision, changes[revision.Revision], v.now))
	}
	return rows, nil
}

type revisionsPage struct {
	frame
	Edits paged[catalog.Log]
	Rows  []revisionRow
}

func (v *visit) revisions() error {
	log, err := v.revisionLog()
	if err != nil {
		return err
	}
	p := revisionsPage{
		frame: v.frame("revisions", "Revisions"),
		Edits: pageOf(v, "revisions", rowsPerPage, newestFirst(log.edits)),
	}
	p.Rows, err = v.editRows(log, p.Edits.Rows)
	if err != nil {
		return err
	}
	return v.show(http.StatusOK, "revisions", p)
}

type revisionPage struct {
	frame
	Revision revisionRow
	Changes  paged[revisionChange]
	// Edit is the first of the revisions that were stored with it.
	Edit int64
}

func (v *visit) revision() error {
	log, err := v.revisionLog()
	if err != nil {
		return err
	}
	number := v.query.Get("number")
	i := slices.IndexFunc(log.all, func(r report.Revision) bool { return strconv.FormatInt(r.Revision, 10) == number })
	if i < 0 {
		return notFound("there is no revision %s", catalog.Quote(number))
	}
	rows, err := v.revisionRows(log.all[i : i+1])
	if err != nil {
		return err
	}
	p := revisionPage{
		frame:    v.frame("revisions", "Revision "+number),
		Revision: rows[0],
		Changes:  pageOf(v, "changes", changesPerPage, rows[0].Changes),
		Edit:     log.editOf[log.all[i].Revision],
	}
	p.Revision.Entry.YAML, err = revisions.YAML(v.ctx, v.Ledger, log.all[i].Revision)
	if err != nil {
		return err
	}
	return v.show(http.StatusOK, "revision", p)
}
