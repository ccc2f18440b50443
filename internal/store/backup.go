package store

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"github.com/klauspost/compress/gzip"

	"poolmeter/catalog/civil"
	"poolmeter/internal/refusal"
	"poolmeter/internal/store/stored"
)

// A backup is gzipped JSON, one value a line: a header, then {"table": NAME, "row": [...]} for every row of
// backupTables, then {"end": true}. What can be derived from the facts is left out.
const (
	backupKind   = "poolmeter backup"
	backupFormat = 2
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

// Backup writes everything that cannot be derived, as this transaction sees it, and returns the number of rows.
// It stops at a row that fails its checksum.
func (t *Tx) Backup(w io.Writer, now civil.Instant) (rows int64, err error) {
	compressor := gzip.NewWriter(w)
	out := json.NewEncoder(compressor)
	if err := out.Encode(backupHeader{Kind: backupKind, Format: backupFormat, Taken: now}); err != nil {
		return 0, err
	}
	for _, table := range backupTables {
		err := t.eachBackupRow(table, func(row []any) error {
			rows++
			return out.Encode(backupLine[any]{Table: table.name, Row: row})
		})
		if err != nil {
			return 0, fmt.Errorf("backing up %s: %w", table.name, err)
		}
	}
	if err := out.Encode(backupLine[any]{End: true}); err != nil {
		return 0, err
	}
	return rows, compressor.Close()
}

func (t *Tx) eachBackupRow(table backupTable, visit func(row []any) error) error {
	source := cmp.Or(table.readFrom, table.name)
	selectAll := fmt.Sprintf("SELECT %s FROM %s ORDER BY %s", table.columnList(), source, table.orderBy)
	return t.conn.query(statement{text: selectAll}, nil, func(scan scanner) error {
		row := make([]any, len(table.columns))
		for i, column := range table.columns {
			row[i] = column.kind.newCell()
		}
		// A clone, since scan puts its own adapters in the list that it is given.
		if err := scan(slices.Clone(row)...); err != nil {
			return err
		}
		for i, cell := range row {
			if err := table.columns[i].kind.check(cell); err != nil {
				return err
			}
			row[i] = cellValue(cell)
		}
		return visit(row)
	})
}

// CheckBackup reads a backup to its end, and fails unless it is whole and of a known format.
func CheckBackup(r io.Reader) error {
	backup, err := openBackup(r)
	if err != nil {
		return err
	}
	return backup.readRows(func(string, []any) error { return nil })
}

// backupReader is a backup whose header has been read.
type backupReader struct {
	backupHeader
	text  io.Reader
	lines *json.Decoder
}

func openBackup(r io.Reader) (*backupReader, error) {
	notBackup := refusal.Invalid.Errorf("this is not a poolmeter backup")
	text, err := gzip.NewReader(r)
	if err != nil {
		return nil, notBackup
	}
	backup := &backupReader{text: text, lines: json.NewDecoder(text)}
	if err := backup.lines.Decode(&backup.backupHeader); err != nil || backup.Kind != backupKind || backup.Format < 1 {
		return nil, notBackup
	}
	if backup.Format > backupFormat {
		return nil, refusal.Invalid.Errorf(
			"the backup has format %d, but this poolmeter knows only up to %d: upgrade poolmeter", backup.Format, backupFormat)
	}
	return backup, nil
}

// readRows hands over each row as the current format has it.
func (b *backupReader) readRows(visit func(table string, row []any) error) error {
	for {
		var line backupLine[json.RawMessage]
		if err := b.lines.Decode(&line); err != nil {
			return damagedBackup(err)
		}
		if line.End {
			break
		}
		if err := upgradeRow(&line, b.Format); err != nil {
			return damagedBackup(err)
		}
		row, err := decodeRow(line)
		if err == nil && b.Format == 1 {
			err = forgetFormat1Errors(line.Table, row)
		}
		if err != nil {
			return damagedBackup(err)
		}
		if err := visit(line.Table, row); err != nil {
			return err
		}
	}
	if _, err := io.Copy(io.Discard, b.text); err != nil { // The checksum comes last.
		return damagedBackup(err)
	}
	return nil
}

func damagedBackup(cause error) error {
	return refusal.Invalid.Errorf("the backup is damaged or cut short: %w", cause)
}

// upgradeRow does to a row of an older format what the migrations do to a database.
func upgradeRow(line *backupLine[json.RawMessage], format int) error {
	const tokenColumnsWithoutScope = 7
	if line.Table == "tokens" && len(line.Row) == tokenColumnsWithoutScope {
		line.Row = append(line.Row, json.RawMessage(`""`))
	}
	// In format 1 a revision begins with its number, and ends with its YAML.
	if format > 1 || line.Table != "revisions" || len(line.Row) == 0 {
		return nil
	}
	var yaml string
	if err := json.Unmarshal(line.Row[len(line.Row)-1], &yaml); err != nil {
		return err
	}
	resolved, err := stored.ResolveFormat1(fmt.Sprintf("revision %.20s", line.Row[0]), yaml)
	if err != nil {
		return err
	}
	cell, err := json.Marshal(resolved)
	if err != nil {
		return err
	}
	line.Row = append(line.Row, cell)
	return nil
}

func decodeRow(line backupLine[json.RawMessage]) ([]any, error) {
	index := slices.IndexFunc(backupTables, func(table backupTable) bool { return table.name == line.Table })
	if index < 0 || len(backupTables[index].columns) != len(line.Row) {
		return nil, fmt.Errorf("it has an unknown row for the table %.40q", line.Table)
	}
	row := make([]any, len(line.Row))
	for i, column := range backupTables[index].columns {
		cell := column.kind.newCell()
		if err := json.Unmarshal(line.Row[i], cell); err != nil {
			return nil, err
		}
		row[i] = cellValue(cell)
	}
	return row, nil
}
