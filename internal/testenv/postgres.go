package testenv

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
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
		shared.servers[flavor] = newPostgres(t, flavor, "fsync=off")
	}
	return shared.servers[flavor]
}

// StopShared stops the shared servers.
func StopShared() {
	for _, server := range shared.servers {
		server.remove()
	}
}

// Postgres is a running server.
type Postgres struct {
	Address string

	root, bin, data string // bin and data lie within root
	settings        []string
	process         *Process
}

// StartPostgres starts a server for one test, with the default durability.
func StartPostgres(t testing.TB, flavor Flavor) *Postgres {
	t.Helper()
	p := newPostgres(t, flavor)
	t.Cleanup(p.remove)
	return p
}

// findPostgres looks on this system, and in the Debian tree that POOLMETER_TEST_CHROOT names, which takes root.
func findPostgres(flavor Flavor) (root, bin string) {
	for _, root := range []string{"", os.Getenv("POOLMETER_TEST_CHROOT")} {
		bins, _ := filepath.Glob(root + "/usr/lib/postgresql/*/bin/initdb")
		if path, err := exec.LookPath("initdb"); err == nil && root == "" {
			bins = append(bins, path)
		}
		for _, initdb := range bins {
			bin := filepath.Dir(initdb)
			if _, err := os.Stat(bin + "/../lib/timescaledb.so"); (err == nil || flavor != Timescale) && (root == "" || os.Geteuid() == 0) {
				return root, strings.TrimPrefix(bin, root)
			}
		}
	}
	return "", ""
}

func newPostgres(t testing.TB, flavor Flavor, settings ...string) *Postgres {
	t.Helper()
	p := &Postgres{Address: FreeAddress(), settings: append(settings, "listen_addresses=127.0.0.1", "unix_socket_directories=", "dynamic_shared_memory_type=mmap")}
	if p.root, p.bin = findPostgres(flavor); p.bin == "" {
		Missing(t, "%s is not installed", flavor)
	}
	if flavor == Timescale {
		p.settings = append(p.settings, "shared_preload_libraries=timescaledb", "timescaledb.max_background_workers=0")
	}
	data := Must(os.MkdirTemp(p.root+"/tmp", "poolmeter-pg-"))
	if p.data = strings.TrimPrefix(data, p.root); os.Geteuid() == 0 {
		Check(t, os.Chown(data, nobody, nobody))
	}
	if out, err := p.command("initdb", "-D", p.data, "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync").CombinedOutput(); err != nil {
		t.Fatalf("initdb: %v\n%s", err, out)
	}
	p.Start(t)
	p.Exec(t, "postgres", "CREATE ROLE owner LOGIN CREATEDB")
	return p
}

// nobody runs the server where the tests run as root, which PostgreSQL refuses.
const nobody = 65534

func (p *Postgres) command(program string, args ...string) *exec.Cmd {
	cmd := &exec.Cmd{Path: p.bin + "/" + program, Args: append([]string{p.bin + "/" + program}, args...), Dir: "/", Env: []string{"LC_ALL=C"}}
	if os.Geteuid() == 0 {
		cmd.SysProcAttr = &syscall.SysProcAttr{Chroot: p.root, Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	return cmd
}

// Start starts the server again after Crash.
func (p *Postgres) Start(t testing.TB) {
	t.Helper()
	_, port, _ := net.SplitHostPort(p.Address)
	args := []string{"-D", p.data, "-p", port}
	for _, setting := range p.settings {
		args = append(args, "-c", setting)
	}
	p.process = Must(start(p.command("postgres", args...)))
	p.process.Await(t, "ready to accept connections")
}

// Crash is what pg_ctl stop -m immediate does.
func (p *Postgres) Crash() { p.process.End(syscall.SIGQUIT) }

func (p *Postgres) remove() {
	p.Crash()
	_ = os.RemoveAll(p.root + p.data) // It is in a temporary folder.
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
	name := "t" + strings.ToLower(rand.Text()[:10])
	p.Exec(t, "postgres", "CREATE DATABASE "+name+" OWNER owner")
	return p.URL("owner", name)
}
