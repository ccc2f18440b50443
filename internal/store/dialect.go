package store

import "github.com/pressly/goose/v3"

// dialect is what sets one kind of database apart.
type dialect struct {
	// folder holds its migrations and its own queries.
	folder string
	goose  goose.Dialect
	// hasReports is true if it has the report schema.
	hasReports bool
	// hasRowLocks is true if writers can run side by side.
	hasRowLocks bool
	// canEvict is true if one client can end another's transactions.
	canEvict bool
}

var (
	sqliteDialect   = dialect{folder: "sqlite", goose: goose.DialectSQLite3}
	postgresDialect = dialect{
		folder: "postgres", goose: goose.DialectPostgres,
		hasReports: true, hasRowLocks: true, canEvict: true,
	}
)
