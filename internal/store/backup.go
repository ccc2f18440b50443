package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/klauspost/compress/gzip"

	"poolmeter/catalog/civil"
)

// A backup is gzipped JSON, one value a line: a header, then {"table": NAME, "row": [...]} for every row of backedUp,
// then {"end": true}. Times are Unix seconds, and bytes base64. What can be derived from the facts is left out.
const (
	backupKind   = "poolmeter backup"
	backupFormat = 1
)

type backupHeader struct {
	Kind   string        `json:"kind"`
	Format int           `json:"format"`
	Taken  civil.Instant `json:"taken"`
}

type backupLine[Cell any] struct {
	Table string `json:"table,omitempty"`
	Row   []Cell `json:"row,omitempty"`
	End   bool   `json:"end,omitempty"`
}

// backupTable lists a table's columns. A suffix marks those that are not text: # a number, @ a time, ? a flag, % bytes.
type backupTable struct{ name, order, columns string }

// backedUp has referenced tables first.
var backedUp = []backupTable{
	{"revisions", "id", "id# counts_from@ applied_at@ author via yaml"},
	{"stops", "pool, stopped_at", "pool stopped_at@ recorded_at@ author"},
	{"origins", "id", "id# live? name"},
	{"blocks", "pool, hour", "pool hour@ packed%"},
	{"heads", "pool, starts", "pool starts@ packed%"},
	{"replaced_blocks", "id", "id# pool hour@ replaced_at@ replaced_by# packed%"},
	{"scans", "account, job_id", "account job_id ran_at@ bytes# status team origin# recorded_at@"},
	{"replaced_scans", "id", "id# account job_id ran_at@ bytes# status team origin# recorded_at@"},
	{"manual_lines", "id", "id# account month amount team reason author added_at@"},
	{"invoices", "number", "number# account month starts@ ends@ name timezone currency subtotal tax total line_count# closed_at@ closed_by document% detail%"},
	{"invoice_lines", "number, line", "number# line# pool kind quantity unit_price amount tax_percent for_month reason"},
	{"exported", "number", "number# ticket exported_at@"},
	{"speakers", "source, pool", "source pool state"},
	{"driven", "pool", "pool version# state"},
	{"resizes", "id", "id pool asked_at@ from_cu# to_cu# why change result"},
	{"feeds", "source, kind", "source kind# name position# due_after_seconds# fetch_from@ last_success@ error warning dropped# doubled#"},
	{"tokens", "created_at, sha256", "sha256% name_key name role author created_at@ revoked_at@"},
}

func (b backupTable) names() string {
	return strings.NewReplacer("#", "", "@", "", "?", "", "%", "", " ", ", ").Replace(b.columns)
}

// cells returns a place for each column's value.
func (b backupTable) cells() []any {
	var cells []any
	for column := range strings.FieldsSeq(b.columns) {
		switch column[len(column)-1] {
		case '#':
			cells = append(cells, new(*int64))
		case '@':
			cells = append(cells, new(civil.Instant))
		case '?':
			cells = append(cells, new(bool))
		case '%':
			cells = append(cells, new([]byte))
		default:
			cells = append(cells, new(string))
		}
	}
	return cells
}

// Backup writes everything that cannot be derived, as this transaction sees it, and returns the number of rows.
func (t *Tx) Backup(w io.Writer, now civil.Instant) (rows int64, err error) {
	compressed := gzip.NewWriter(w)
	out := json.NewEncoder(compressed)
	if err := out.Encode(backupHeader{backupKind, backupFormat, now}); err != nil {
		return 0, err
	}
	for _, table := range backedUp {
		err := t.conn.query(statement{text: fmt.Sprintf("SELECT %s FROM %s ORDER BY %s", table.names(), table.name, table.order)}, nil, func(scan scanner) error {
			cells := table.cells()
			if err := scan(append([]any{}, cells...)...); err != nil {
				return err
			}
			for i, cell := range cells {
				if at, ok := cell.(*civil.Instant); ok && *at == civil.Never {
					cells[i] = nil
				}
			}
			rows++
			return out.Encode(backupLine[any]{Table: table.name, Row: cells})
		})
		if err != nil {
			return 0, fmt.Errorf("backing up %s: %w", table.name, err)
		}
	}
	return rows, errors.Join(out.Encode(backupLine[any]{End: true}), compressed.Close())
}

// Empty reports whether the database holds nothing that a restore could clash with.
func (t *Tx) Empty() (bool, error) {
	for _, table := range backedUp {
		found := false
		err := t.conn.query(statement{text: fmt.Sprintf("SELECT 1 FROM %s LIMIT 1", table.name)}, nil, func(scanner) error {
			found = true
			return nil
		})
		if err != nil || found {
			return false, failed("checking for rows", err)
		}
	}
	return true, nil
}

// Restore loads a backup, and returns the number of rows.
func (t *Tx) Restore(r io.Reader) (rows int64, err error) {
	err = readBackup(r, func(table backupTable, args []any) error {
		places := make([]string, len(args))
		for i := range places {
			places[i] = fmt.Sprintf("$%d", i+1)
		}
		rows++
		insert := fmt.Sprintf("INSERT INTO %s (%s) VALUES (%s)", table.name, table.names(), strings.Join(places, ", "))
		return failed("restoring "+table.name, t.conn.exec(statement{text: insert}, plain(args)))
	})
	return rows, err
}

// CheckBackup reads a backup to its end, and fails unless it is whole and of a known format.
func CheckBackup(r io.Reader) error {
	return readBackup(r, func(backupTable, []any) error { return nil })
}

func readBackup(r io.Reader, insert func(backupTable, []any) error) error {
	notBackup := errors.New("this is not a poolmeter backup")
	plainText, err := gzip.NewReader(r)
	if err != nil {
		return notBackup
	}
	in := json.NewDecoder(plainText)
	var header backupHeader
	switch err := in.Decode(&header); {
	case err != nil || header.Kind != backupKind:
		return notBackup
	case header.Format != backupFormat:
		return fmt.Errorf("the backup has format %d, but this poolmeter knows only up to %d: upgrade poolmeter", header.Format, backupFormat)
	}
	for {
		var line backupLine[json.RawMessage]
		if err := in.Decode(&line); err != nil {
			return damagedBackup(err)
		}
		if line.End {
			_, err := io.Copy(io.Discard, plainText) // The checksum comes last.
			return damagedBackup(err)
		}
		table, args, err := decodeRow(line)
		if err != nil {
			return damagedBackup(err)
		}
		if err := insert(table, args); err != nil {
			return err
		}
	}
}

func damagedBackup(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("the backup is damaged or cut short: %w", err)
}

func decodeRow(line backupLine[json.RawMessage]) (backupTable, []any, error) {
	for _, table := range backedUp {
		if table.name != line.Table {
			continue
		}
		cells := table.cells()
		if len(cells) != len(line.Row) {
			break
		}
		for i, raw := range line.Row {
			if err := json.Unmarshal(raw, cells[i]); err != nil {
				return table, nil, err
			}
			if at, ok := cells[i].(*civil.Instant); ok {
				if cells[i] = *at; string(raw) == "null" {
					cells[i] = nil
				}
			}
		}
		return table, cells, nil
	}
	return backupTable{}, nil, fmt.Errorf("it has an unknown row for the table %.40q", line.Table)
}
