package store

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"poolmeter/catalog/civil"
)

// Empty reports whether the database has no facts. Tokens are none, nor is what a daemon notes of itself.
func (t *Tx) Empty() (bool, error) {
	// Every other fact is about a pool or an account of some revision.
	for _, table := range []string{"revisions", "manual_lines", "scans", "invoices"} {
		hasRow := false
		anyRow := statement{text: fmt.Sprintf("SELECT 1 FROM %s LIMIT 1", table)}
		err := t.conn.query(anyRow, nil, func(scanner) error {
			hasRow = true
			return nil
		})
		if err != nil || hasRow {
			return false, failed("checking for rows", err)
		}
	}
	return true, nil
}

// Restore loads a backup of any format into a database that is Empty, and returns the number of rows.
// It leaves a RestoreHold.
func (t *Tx) Restore(r io.Reader, now civil.Instant) (rows int64, err error) {
	if err := t.clearForRestore(); err != nil {
		return 0, err
	}
	backup, err := openBackup(r)
	if err != nil {
		return 0, err
	}
	// The hold comes first, since the database takes gaps in the invoices' numbers only during one.
	if err := t.exec("AddRestoreHold", backup.Taken, now); err != nil {
		return 0, err
	}
	inserts := map[string]statement{}
	for _, table := range backupTables {
		inserts[table.name] = insertInto(table)
	}
	err = backup.readRows(func(table string, row []any) error {
		rows++
		return failed("restoring "+table, t.conn.exec(inserts[table], plainArguments(row)))
	})
	if err == nil && backup.Format == 1 {
		err = failed("numbering the imports", numberFormat1Imports(t.conn))
	}
	if err == nil && t.dialect.hasRowLocks {
		err = t.exec("CatchUpSequences")
	}
	return rows, err
}

// clearForRestore removes what a daemon that came first has noted. Ending its term makes it start afresh.
func (t *Tx) clearForRestore() error {
	for _, table := range slices.Backward(backupTables) {
		if table.merged {
			continue
		}
		if err := t.conn.exec(statement{text: "DELETE FROM " + table.name}, nil); err != nil {
			return failed("clearing "+table.name, err)
		}
	}
	return t.exec("EndTerm")
}

func insertInto(table backupTable) statement {
	placeholders := make([]string, len(table.columns))
	for i := range placeholders {
		placeholders[i] = fmt.Sprintf("$%d", i+1)
	}
	values := strings.Join(placeholders, ", ")
	text := fmt.Sprintf("INSERT INTO %s (%s) VALUES (%s)", table.name, table.columnList(), values)
	if table.merged {
		text += " ON CONFLICT DO NOTHING"
	}
	return statement{text: text}
}

// RestoreHold keeps a restored ledger from closing months, until a person has given the next invoice number.
type RestoreHold struct{ BackupTakenAt, RestoredAt civil.Instant }

// RestoreHold returns the hold, or nil if there is none.
func (t *Tx) RestoreHold() (*RestoreHold, error) {
	hold, found, err := first(t, "RestoreHold", func(scan scanner, h *RestoreHold) error {
		return scan(&h.BackupTakenAt, &h.RestoredAt)
	})
	if !found {
		return nil, err
	}
	return &hold, nil
}

// EndRestoreHold removes the hold.
func (t *Tx) EndRestoreHold() error { return t.exec("EndRestoreHold") }

// NextInvoiceNumber returns the only number that the database accepts for a new invoice.
func (t *Tx) NextInvoiceNumber() (int64, error) {
	number, _, err := value[int64](t, "NextInvoiceNumber")
	return number, err
}

// SkipToInvoiceNumber leaves a gap before a number. The database refuses that except during a RestoreHold.
func (t *Tx) SkipToInvoiceNumber(number int64, now civil.Instant, author string) error {
	return t.exec("AddInvoiceGap", number, now, author)
}

// InvoiceGaps maps each number that a gap follows to the number after that gap. A gap at the start follows 0.
func (t *Tx) InvoiceGaps() (map[int64]int64, error) {
	gaps := map[int64]int64{}
	err := t.each("InvoiceGaps", func(scan scanner) error {
		var after, next int64
		err := scan(&after, &next)
		gaps[after] = next
		return err
	})
	return gaps, err
}
