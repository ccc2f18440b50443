package main

import (
	"errors"
	"os"
	"os/signal"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/spf13/cobra"

	. "poolmeter/internal/ledger/ledgertest"
	"poolmeter/internal/testenv"
)

// withSharedServers stops the test databases once all tests have run.
type withSharedServers struct{ *testing.M }

func (m withSharedServers) Run() int {
	defer testenv.StopShared()
	return m.M.Run()
}

// TestMain puts the test binary on the PATH under the name poolmeter, and under another for benchmarks.
func TestMain(m *testing.M) {
	programs := map[string]func(){"poolmeter": mainForTests, "stepped-leader": steppedLeader}
	testscript.Main(withSharedServers{M: m}, programs)
}

// mainForTests is main with two more variables.
// NOW stops the clock, and FILE_LIMIT fails writes beyond that many bytes, as a full disk would.
func mainForTests() {
	if limitBytes, err := strconv.ParseUint(os.Getenv("FILE_LIMIT"), 10, 64); err == nil {
		signal.Ignore(syscall.SIGXFSZ)
		cobra.CheckErr(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: limitBytes, Max: limitBytes}))
	}
	clock := systemClock
	now := os.Getenv("NOW")
	if now != "" {
		clock = NewClock(At(now)).Now
	}
	os.Exit(run(clock))
}

func TestScripts(t *testing.T) {
	repository := testenv.Must(filepath.Abs("../.."))
	examples := os.DirFS(filepath.Join(repository, "examples"))
	// The catalog in sparse has a few minutes of usage, so that most of its month is missing.
	sparse := os.DirFS(testenv.Must(filepath.Abs("testdata/sparse")))
	testscript.Run(t, testscript.Params{
		Dir:           "testdata/script",
		UpdateScripts: os.Getenv("UPDATE") != "",
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"follow": func(ts *testscript.TestScript, _ bool, args []string) {
				followPage(ts, filepath.Join(repository, args[0]))
			},
		},
		Setup: func(env *testscript.Env) error {
			env.Setenv("NOW", "2026-04-10T00:00:00Z")
			env.Setenv("SUDO_USER", "tester")
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			return errors.Join(
				os.CopyFS(filepath.Join(env.WorkDir, "examples"), examples),
				os.CopyFS(filepath.Join(env.WorkDir, "sparse"), sparse),
			)
		},
	})
}
