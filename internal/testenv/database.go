package testenv

import (
	"path/filepath"
	"sync"
	"testing"
)

// Flavor is a kind of database.
type Flavor string

// The kinds of database.
const (
	SQLite     Flavor = "sqlite"
	PostgreSQL Flavor = "postgresql"
	Timescale  Flavor = "timescale"
)

// EachDatabase runs a test on every kind of database, at the same time.
func EachDatabase(t *testing.T, test func(t *testing.T, flavor Flavor)) {
	for _, flavor := range []Flavor{SQLite, PostgreSQL, Timescale} {
		t.Run(string(flavor), func(t *testing.T) {
			t.Parallel()
			test(t, flavor)
		})
	}
}

// shared has the servers that all tests of a package use.
var shared struct {
	sync.Mutex
	servers map[Flavor]*Postgres
}

// NewDatabase returns the location of a database that poolmeter has not yet created. TestMain must call StopShared.
func NewDatabase(t testing.TB, flavor Flavor) string {
	t.Helper()
	if flavor == SQLite {
		return filepath.Join(t.TempDir(), "ledger.db")
	}
	return SharedPostgres(t, flavor).NewDatabase(t)
}

// SharedPostgres returns a server that lasts until StopShared.
func SharedPostgres(t testing.TB, flavor Flavor) *Postgres {
	t.Helper()
	shared.Lock()
	defer shared.Unlock()
	if shared.servers == nil {
		shared.servers = map[Flavor]*Postgres{}
	}
	if shared.servers[flavor] == nil {
		shared.servers[flavor] = newPostgres(t, flavor, "fsync=off", "full_page_writes=off")
	}
	return shared.servers[flavor]
}

// StopShared stops the shared servers.
func StopShared() {
	for _, server := range shared.servers {
		server.remove()
	}
}
