package testenv

import (
	"net/url"
	"os"
	"strings"
	"sync"
	"testing"
)

// Template hands out copies of a database that is prepared once for each flavor. A copy is much quicker than migrating.
type Template struct {
	// Prepare fills a new database, and closes it.
	Prepare func(t testing.TB, location string)

	lock sync.Mutex
	// These are the SQLite file, and the database's name on each shared server.
	file  []byte
	names map[Flavor]string
}

// Copy returns the location of a new copy. TestMain must call StopShared.
func (tp *Template) Copy(t testing.TB, flavor Flavor) string {
	t.Helper()
	if flavor == SQLite {
		path := NewDatabase(t, flavor)
		Check(t, os.WriteFile(path, tp.preparedFile(t), 0o600))
		return path
	}
	return SharedPostgres(t, flavor).copyDatabase(t, tp.preparedDatabase(t, flavor))
}

func (tp *Template) preparedFile(t testing.TB) []byte {
	tp.lock.Lock()
	defer tp.lock.Unlock()
	if tp.file == nil {
		path := NewDatabase(t, SQLite)
		tp.Prepare(t, path)
		tp.file = Must(os.ReadFile(path))
	}
	return tp.file
}

func (tp *Template) preparedDatabase(t testing.TB, flavor Flavor) string {
	tp.lock.Lock()
	defer tp.lock.Unlock()
	if tp.names == nil {
		tp.names = map[Flavor]string{}
	}
	if tp.names[flavor] == "" {
		location := NewDatabase(t, flavor)
		tp.Prepare(t, location)
		tp.names[flavor] = strings.TrimPrefix(Must(url.Parse(location)).Path, "/")
	}
	return tp.names[flavor]
}
