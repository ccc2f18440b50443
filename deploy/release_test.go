//go:build release

// These tests need the output of make dist.

package deploy

import (
	"debug/elf"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"poolmeter/internal/testenv"
)

func checkDemo(t *testing.T, binary string) {
	cmd := exec.Command(binary, "demo", "--listen", "127.0.0.1:0")
	cmd.Dir = t.TempDir()
	cmd.Env = []string{"TMPDIR=" + t.TempDir()}
	demo := testenv.Start(t, cmd)
	demo.Await(t, "Chargeback by team")
	demo.Await(t, "pool planned")
	testenv.Equal(t, "exit code", demo.End(syscall.SIGTERM), 0)
}

func TestThePackageRunsTheDemo(t *testing.T) {
	packages := testenv.Must(filepath.Glob("../dist/*.deb"))
	if len(packages) == 0 {
		t.Fatal("there is no package: run make dist")
	}
	root := t.TempDir()
	testenv.Run(t, testenv.Program(t, "dpkg-deb"), "--extract", packages[len(packages)-1], root)
	for _, file := range []string{
		"lib/systemd/system/poolmeter.service",
		"etc/poolmeter/poolmeter.yaml",
		"usr/share/bash-completion/completions/poolmeter",
		"usr/share/doc/poolmeter/docs/operations.md",
	} {
		_, err := os.Stat(filepath.Join(root, file))
		testenv.Check(t, err)
	}
	binary := testenv.Must(elf.Open(root + "/usr/bin/poolmeter"))
	defer binary.Close()
	testenv.Equal(t, "shared libraries", testenv.Must(binary.ImportedLibraries()), nil)
	checkDemo(t, root+"/usr/bin/poolmeter")
}

func TestAnInstallFromACloneRunsTheDemo(t *testing.T) {
	clone := t.TempDir()
	bin := t.TempDir()
	testenv.Run(t, "git", "clone", "--quiet", "file://"+testenv.Must(filepath.Abs("..")), clone)
	t.Setenv("GOBIN", bin)
	testenv.Run(t, "go", "-C", clone, "install", "./cmd/poolmeter")
	testenv.Check(t, os.RemoveAll(clone))
	checkDemo(t, bin+"/poolmeter")
}

func TestAcceptanceCasesPassOnEveryDatabase(t *testing.T) {
	cases := os.Getenv("POOLMETER_CASES")
	if cases == "" {
		t.Skip("POOLMETER_CASES does not name the folder of acceptance cases")
	}
	testenv.EachDatabase(t, func(t *testing.T, flavor testenv.Flavor) {
		args := []string{cases + "/run", "../dist/poolmeter"}
		folders := []string{"core", "invoices", "advice", "costs", "files", "repair", "late", "jobs", "prices", "exceptions"}
		for _, folder := range folders {
			args = append(args, cases+"/"+folder)
		}
		if flavor != testenv.SQLite {
			// The runner drops databases by force, and only a superuser may end an autovacuum worker.
			args = append(args, "--postgres", testenv.SharedPostgres(t, flavor).URL("postgres", "postgres"))
		}
		out := testenv.Run(t, "python3", args...)
		if !strings.HasSuffix(out, " 0 failed\n") {
			t.Error(out)
		}
	})
}
