package testenv

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

// Postgres is a running server.
type Postgres struct {
	Address string

	installation
	dataDir  string // within the installation's root
	settings []string
	process  *Process
}

// StartPostgres starts a server for one test, with the default durability.
func StartPostgres(t testing.TB, flavor Flavor) *Postgres {
	t.Helper()
	p := newPostgres(t, flavor)
	t.Cleanup(p.remove)
	return p
}

func newPostgres(t testing.TB, flavor Flavor, settings ...string) *Postgres {
	t.Helper()
	if flavor == Timescale {
		SkipIfShort(t, "a third database")
	}
	installed, found := findPostgres(flavor)
	if !found {
		Missing(t, "%s is not installed", flavor)
	}
	settings = append(settings,
		"listen_addresses=127.0.0.1", "unix_socket_directories=", "dynamic_shared_memory_type=mmap")
	if flavor == Timescale {
		settings = append(settings, "shared_preload_libraries=timescaledb", "timescaledb.max_background_workers=0")
	}
	p := &Postgres{Address: FreeAddress(), installation: installed, settings: settings}
	p.dataDir = installed.newDataDir(t)
	p.Start(t)
	p.Exec(t, "postgres", "CREATE ROLE owner LOGIN CREATEDB")
	return p
}

// Start starts the server again after Crash.
func (p *Postgres) Start(t testing.TB) {
	t.Helper()
	p.startAndAwait(t, "ready to accept connections")
}

// RestartAsStandby makes the server a read-only standby, with no primary to follow.
func (p *Postgres) RestartAsStandby(t testing.TB) {
	t.Helper()
	p.process.End(syscall.SIGINT)
	Check(t, os.WriteFile(p.root+p.dataDir+"/standby.signal", nil, 0o600))
	if isSuperuser() {
		Check(t, os.Chown(p.root+p.dataDir+"/standby.signal", nobody, nobody))
	}
	p.startAndAwait(t, "ready to accept read-only connections")
}

func (p *Postgres) startAndAwait(t testing.TB, message string) {
	t.Helper()
	args := []string{"-D", p.dataDir, "-p", portOf(t, p.Address)}
	for _, setting := range p.settings {
		args = append(args, "-c", setting)
	}
	p.process = Must(start(p.command("postgres", args...)))
	p.process.Await(t, message)
}

// Crash is what pg_ctl stop -m immediate does.
func (p *Postgres) Crash() { p.process.End(syscall.SIGQUIT) }

func (p *Postgres) remove() {
	p.Crash()
	_ = os.RemoveAll(p.root + p.dataDir) // It is in a temporary folder.
}

// URL names a database of the server, as a user.
func (p *Postgres) URL(user, database string) string {
	return fmt.Sprintf("postgres://%s@%s/%s?sslmode=disable", user, p.Address, database)
}

// Exec runs a statement as the superuser.
func (p *Postgres) Exec(t testing.TB, database, statement string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	conn, err := pgx.Connect(ctx, p.URL("postgres", database))
	Check(t, err)
	_, err = conn.Exec(ctx, statement)
	Check(t, errors.Join(err, conn.Close(ctx)))
}

// NewDatabase returns the URL of an empty database, for an owner who is no superuser.
func (p *Postgres) NewDatabase(t testing.TB) string {
	t.Helper()
	return p.copyDatabase(t, "template1")
}

func (p *Postgres) copyDatabase(t testing.TB, template string) string {
	t.Helper()
	name := "t" + strings.ToLower(rand.Text()[:10])
	p.Exec(t, "postgres", "CREATE DATABASE "+name+" OWNER owner TEMPLATE "+template)
	return p.URL("owner", name)
}
