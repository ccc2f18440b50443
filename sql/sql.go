// Package sql embeds poolmeter's migrations and queries.
package sql

import (
	"embed"
	"io/fs"
	"strings"
)

//go:embed migrations queries
var files embed.FS

// Migrations returns the goose migrations of a dialect.
func Migrations(dialect string) (fs.FS, error) { return fs.Sub(files, "migrations/"+dialect) }

// Queries returns the statements of the query files, by the name in the "-- name:" line above each.
func Queries() (map[string]string, error) {
	paths, err := fs.Glob(files, "queries/*.sql")
	if err != nil {
		return nil, err
	}
	queries := map[string]string{}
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
	return queries, nil
}
