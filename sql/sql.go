// Package sql embeds poolmeter's migrations, queries and grants.
package sql

import (
	"embed"
	"io/fs"
	"strings"
)

//go:embed migrations queries
var files embed.FS

// Grants is the psql script that lets a role read the report schema, and nothing else.
//
//go:embed grants.sql
var Grants string

// Migrations returns the goose migrations of a dialect.
func Migrations(dialect string) (fs.FS, error) { return fs.Sub(files, "migrations/"+dialect) }

// Queries returns the shared statements and the dialect's own, by the name in the "-- name:" line above each.
func Queries(dialect string) (map[string]string, error) {
	queries := map[string]string{}
	for _, pattern := range []string{"queries/*.sql", "queries/" + dialect + "/*.sql"} {
		paths, err := fs.Glob(files, pattern)
		if err != nil {
			return nil, err
		}
		for _, path := range paths {
			text, err := files.ReadFile(path)
			if err != nil {
				return nil, err
			}
			for _, section := range strings.Split(string(text), "-- name: ")[1:] {
				name, statement, _ := strings.Cut(section, "\n")
				queries[strings.TrimSpace(name)] = strings.TrimSpace(statement)
			}
		}
	}
	return queries, nil
}
