package testenv

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const pgBouncerConfig = `[databases]
* = host=127.0.0.1 port=%s user=owner
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %s
unix_socket_dir =
auth_type = any
%s
`

// BehindPgBouncer starts a PgBouncer with some lines of settings, and returns a database's URL through it.
func (p *Postgres) BehindPgBouncer(t testing.TB, databaseURL string, settings ...string) string {
	t.Helper()
	program := SlowProgram(t, "pgbouncer", "/usr/sbin/pgbouncer")
	address := FreeAddress()
	config := fmt.Sprintf(pgBouncerConfig, portOf(t, p.Address), portOf(t, address), strings.Join(settings, "\n"))
	args := []string{filepath.Join(t.TempDir(), "pgbouncer.ini")}
	Check(t, os.WriteFile(args[0], []byte(config), 0o600))
	if isSuperuser() {
		args = append([]string{"--user", "nobody"}, args...)
	}
	Start(t, exec.Command(program, args...)).Await(t, "process up")
	return strings.Replace(databaseURL, p.Address, address, 1)
}

func portOf(t testing.TB, address string) string {
	_, port, err := net.SplitHostPort(address)
	Check(t, err)
	return port
}
