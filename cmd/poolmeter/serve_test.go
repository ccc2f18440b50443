package main

import (
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"poolmeter/internal/testenv"
)

func TestOnlyTheHealthPathsAnswerWithoutAToken(t *testing.T) {
	t.Parallel()
	sh := newShell(t, testenv.NewDatabase(t, testenv.SQLite))
	read, ingest, admin := sh.token("read"), sh.token("ingest"), sh.token("admin")
	daemon := sh.serve()
	for _, c := range []struct {
		path, token string
		status      int
	}{
		{"/-/healthy", "", 200}, {"/-/ready", "", 200}, {"/metrics", "", 401}, {"/metrics", "pm_wrong", 401}, {"/nothing", "", 401}, {"/", "", 401},
		{"/metrics", read, 200}, {"/metrics", admin, 200}, {"/metrics", ingest, 403},
	} {
		testenv.Equal(t, c.path+" with "+c.token, daemon.get(c.path, c.token).status, c.status)
	}
	sh.run("token", "revoke", "read")
	testenv.Equal(t, "a revoked token", daemon.get("/metrics", read).status, 401)
}

func TestSystemdHearsOfReadinessWatchdogReloadAndStop(t *testing.T) {
	t.Parallel()
	dir := testenv.Must(os.MkdirTemp("", "notify")) // A socket's path must be short.
	defer os.RemoveAll(dir)
	socket := testenv.Must(net.ListenPacket("unixgram", filepath.Join(dir, "socket")))
	defer socket.Close()
	messages := make(chan string, 10_000)
	go func() {
		for buffer := make([]byte, 500); ; {
			n, _, err := socket.ReadFrom(buffer)
			if err != nil {
				return
			}
			messages <- string(buffer[:n])
		}
	}()
	await := func(prefix string) {
		for !strings.HasPrefix(<-messages, prefix) {
			continue
		}
	}
	sh := newShell(t, testenv.NewDatabase(t, testenv.SQLite))
	config := testenv.WriteFile(t, "config.yaml", string(testenv.Must(os.ReadFile("../../deploy/poolmeter.yaml"))))
	daemon := sh.with("NOTIFY_SOCKET="+socket.LocalAddr().String(), "WATCHDOG_USEC=300000").serve("--config", config)
	await("READY=1")
	await("WATCHDOG=1")

	reload := func(text string) {
		testenv.Check(t, os.WriteFile(config, []byte(text), 0o600))
		testenv.Check(t, daemon.Process.Process.Signal(syscall.SIGHUP))
		await("RELOADING=1")
	}
	hasSource := func() bool { return strings.Contains(sh.run("status"), "main") }
	reload(strings.Replace(string(testenv.Must(os.ReadFile("../../examples/poolmeter.yaml"))), "127.0.0.1:9090", testenv.FreeAddress(), 1))
	awaitEqual(t, "the new source is in use", true, hasSource)
	reload("sources: [{name: other}]")
	await("READY=1\nSTATUS=serving with the old config")
	daemon.Await(t, `the new config is refused, and the old one stays in force" err="`+config)
	testenv.Equal(t, "the old source is still in use", hasSource(), true)

	testenv.Equal(t, "exit code", daemon.End(syscall.SIGTERM), 0)
	await("STOPPING=1")
}

func TestTLS(t *testing.T) {
	t.Parallel()
	donor := httptest.NewTLSServer(nil) // It lends its certificate, and a client that trusts it.
	defer donor.Close()
	certificate := donor.TLS.Certificates[0]
	file := func(kind string, der []byte) string {
		return testenv.WriteFile(t, "file.pem", string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der})))
	}
	daemon := newShell(t, testenv.NewDatabase(t, testenv.SQLite)).serve("--web-config", testenv.WriteFile(t, "web.yaml", fmt.Sprintf(
		"tls_server_config: {cert_file: %q, key_file: %q}",
		file("CERTIFICATE", certificate.Certificate[0]), file("PRIVATE KEY", testenv.Must(x509.MarshalPKCS8PrivateKey(certificate.PrivateKey))))))
	response, err := donor.Client().Get(strings.Replace(daemon.url, "http", "https", 1) + "/-/ready")
	testenv.Check(t, err)
	defer response.Body.Close()
	testenv.Equal(t, "over TLS", response.StatusCode, http.StatusOK)
	testenv.Equal(t, "in plain text", daemon.get("/-/ready", "").status, http.StatusBadRequest)
}

func TestTheDatabaseFilesArePrivateAndStayTheServices(t *testing.T) {
	t.Parallel()
	database, owner := testenv.NewDatabase(t, testenv.SQLite), os.Geteuid()
	if owner == 0 {
		owner = 65534
		testenv.Check(t, os.Chown(filepath.Dir(database), owner, owner))
	}
	newShell(t, database).serve().Await(t, "leading")
	for _, suffix := range []string{"", "-wal", "-shm"} {
		info := testenv.Must(os.Stat(database + suffix))
		testenv.Equal(t, "mode and owner of "+info.Name(), fmt.Sprint(info.Mode(), info.Sys().(*syscall.Stat_t).Uid), fmt.Sprint("-rw------- ", owner))
	}
}
