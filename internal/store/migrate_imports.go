package store

import (
	"cmp"
	"context"
	"database/sql"
	"maps"
	"slices"
	"strings"

	"github.com/pressly/goose/v3"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/meter"
)

// Format 1 kept no list of imports. But each fact has the file and the author that it came from, and the second in
// which it was stored. So one pass over the facts finds every import that brought a new or a corrected value.

const numberImportsVersion = 11

func numberImportsOnSQLite() goose.ProviderOption {
	return goMigration(numberImportsVersion, func(ctx context.Context, tx *sql.Tx) error {
		return numberFormat1Imports(runnerIn(ctx, tx))
	})
}

func numberImportsOnPostgres() goose.ProviderOption {
	return goMigration(numberImportsVersion, func(ctx context.Context, tx *sql.Tx) error {
		return numberFormat1Imports(withTimestamps{runnerIn(ctx, tx)})
	})
}

// withTimestamps lets database/sql write times to PostgreSQL.
type withTimestamps struct{ sqlRunner }

func (c withTimestamps) exec(s statement, args []any) error {
	for i, arg := range args {
		if instant, ok := arg.(civil.Instant); ok {
			args[i] = instant.Time()
		}
	}
	return c.sqlRunner.exec(s, args)
}

// format1Imports gathers the imports of a database.
type format1Imports struct {
	conn runner
	// names has the origins that are files or pushes, each as "FILE, from AUTHOR".
	names map[meter.OriginID]string
	found map[meter.Provenance]*meter.Import
}

func numberFormat1Imports(conn runner) error {
	imports := format1Imports{conn: conn, names: map[meter.OriginID]string{}, found: map[meter.Provenance]*meter.Import{}}
	if err := imports.readOrigins(); err != nil || len(imports.names) == 0 {
		return err
	}
	for _, blocks := range []string{
		`SELECT pool, hour, packed FROM blocks ORDER BY pool, hour`,
		`SELECT pool, starts, packed FROM heads`,
		`SELECT pool, hour, packed FROM replaced_blocks`,
	} {
		if err := conn.query(statement{text: blocks}, nil, imports.readBlock); err != nil {
			return err
		}
	}
	const scans = `SELECT account, ran_at, origin, recorded_at FROM scans
		UNION ALL SELECT account, ran_at, origin, recorded_at FROM replaced_scans`
	if err := conn.query(statement{text: scans}, nil, imports.readScan); err != nil {
		return err
	}
	return imports.store()
}

func (f format1Imports) readOrigins() error {
	const origins = `SELECT id, name FROM origins WHERE NOT live`
	return f.conn.query(statement{text: origins}, nil, func(scan scanner) error {
		var origin Origin
		err := scan(&origin.ID, &origin.Name)
		f.names[origin.ID] = origin.Name
		return err
	})
}

// of returns the import that facts came from, or nil for a live source.
func (f format1Imports) of(from meter.Provenance) *meter.Import {
	name, isImport := f.names[from.Origin]
	if isImport && f.found[from] == nil {
		im := &meter.Import{From: from, File: name}
		const separator = ", from "
		if at := strings.LastIndex(name, separator); at >= 0 {
			im.File = name[:at]
			im.Author = name[at+len(separator):]
		}
		f.found[from] = im
	}
	return f.found[from]
}

func (f format1Imports) readBlock(scan scanner) error {
	var pool catalog.Key
	var start civil.Instant
	var packed []byte
	if err := scan(&pool, &start, &packed); err != nil {
		return err
	}
	block, err := unpackBlock(start.Floor(civil.Hour), packed)
	if IsDamage(err) {
		return nil // It must not keep the ledger from opening, and verify reports it.
	}
	for from, part := range block.ImportedParts() {
		if im := f.of(from); im != nil {
			im.AddBlock(pool, part)
		}
	}
	return err
}

func (f format1Imports) readScan(scan scanner) error {
	var account catalog.Key
	var at civil.Instant
	var from meter.Provenance
	if err := scan(&account, &at, &from.Origin, &from.Recorded); err != nil {
		return err
	}
	if im := f.of(from); im != nil {
		im.AddScan(account, at)
	}
	return nil
}

func (f format1Imports) store() error {
	const insert = `INSERT INTO imports (number, origin, recorded_at, file, author, value_count, extent)
		VALUES ($1, $2, $3, $4, $5, $6, $7)`
	inOrder := slices.SortedFunc(maps.Values(f.found), func(a, b *meter.Import) int {
		return cmp.Or(cmp.Compare(a.From.Recorded, b.From.Recorded), cmp.Compare(a.From.Origin, b.From.Origin))
	})
	for i, im := range inOrder {
		im.Number = int64(i + 1)
		row, err := importRow(*im)
		if err != nil {
			return err
		}
		if err := f.conn.exec(statement{text: insert}, plainArguments(row)); err != nil {
			return err
		}
	}
	return nil
}
