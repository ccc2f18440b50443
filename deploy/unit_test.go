package deploy

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"poolmeter/internal/testenv"
)

func TestMain(m *testing.M) {
	defer testenv.StopShared()
	m.Run()
}

func TestTheUnitIsValidAndHardened(t *testing.T) {
	analyze := testenv.Program(t, "systemd-analyze")
	// verify wants the program to exist.
	unit := strings.Replace(string(testenv.Must(os.ReadFile("poolmeter.service"))), "/usr/bin/poolmeter", "/bin/true", 1)
	path := testenv.WriteFile(t, "poolmeter.service", unit)
	testenv.Check(t, os.Chmod(path, 0o644))
	if out, err := exec.Command(analyze, "verify", path).CombinedOutput(); err != nil || len(out) > 0 {
		t.Errorf("verify: %v\n%s", err, out)
	}
	out := testenv.Run(t, analyze, "security", "--offline=true", "--threshold=20", path)
	t.Log(out[strings.LastIndex(out, "Overall"):])
}
