package testenv

import (
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

// Slurm is a real cluster of one node with 32 CPUs, and its accounting. Its servers listen on fixed ports of every
// address, so they get a network of their own, which has only a loopback device.
type Slurm struct {
	t   testing.TB
	dir string
	// networkPID is the process that holds the network.
	networkPID int
}

// StartSlurm starts a cluster in which root may submit jobs for some accounts.
func StartSlurm(t testing.TB, accounts ...string) *Slurm {
	t.Helper()
	for _, name := range []string{"slurmctld", "slurmd", "slurmdbd", "sacct", "mariadbd", "munged", "ip", "nsenter"} {
		SlowProgram(t, name)
	}
	if os.Geteuid() != 0 {
		Missing(t, "Slurm needs root")
	}
	holder := exec.Command("sleep", "infinity")
	holder.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET}
	s := &Slurm{t: t, dir: t.TempDir()}
	s.networkPID = Start(t, holder).Process.Pid
	s.Run("ip", "link", "set", "lo", "up")
	// getaddrinfo takes a host whose only address is 127.0.0.1 for one without IPv4.
	s.Run("ip", "address", "add", "127.0.0.2/8", "dev", "lo")
	s.writeConfig()
	s.startAccounting()
	s.Run("sacctmgr", "--immediate", "add", "cluster", "test")
	s.Run("sacctmgr", "--immediate", "add", "account", strings.Join(accounts, ","))
	s.Run("sacctmgr", "--immediate", "add", "user", "root", "account="+strings.Join(accounts, ","))
	Start(t, s.Command("slurmctld", "-D"))
	Start(t, s.Command("slurmd", "-D", "-N", "node"))
	s.Await("idle", "sinfo", "--noheader", "--format=%T")
	return s
}

func (s *Slurm) path(name string) string { return filepath.Join(s.dir, name) }

func (s *Slurm) writeConfig() {
	host, _, _ := strings.Cut(Must(os.Hostname()), ".")
	both := []string{"SlurmUser=root", "AuthInfo=socket=" + s.path("munge")}
	files := map[string][]string{
		"key": {rand.Text(), rand.Text()},
		"slurmdbd.conf": append([]string{
			"DbdHost=localhost", "PidFile=" + s.path("dbd.pid"),
			"StorageType=accounting_storage/mysql", "StorageHost=127.0.0.1", "StorageUser=root",
		}, both...),
		"slurm.conf": append([]string{
			"ClusterName=test", "SlurmctldHost=" + host + "(127.0.0.1)",
			"AccountingStorageType=accounting_storage/slurmdbd", "AccountingStoragePass=" + s.path("munge"),
			"StateSaveLocation=" + s.t.TempDir(), "SlurmctldPidFile=" + s.path("controller.pid"),
			"SlurmdSpoolDir=" + s.t.TempDir(), "SlurmdPidFile=" + s.path("node.pid"),
			// Jobs share the node by CPUs, of which it claims more than it has, and need no cgroups.
			"SelectType=select/cons_tres", "SelectTypeParameters=CR_CPU", "SlurmdParameters=config_overrides",
			"ProctrackType=proctrack/linuxproc",
			// By default, a job whose start time is changed can wait a minute to be looked at.
			"SchedulerParameters=sched_interval=1,batch_sched_delay=0",
			"NodeName=node NodeAddr=127.0.0.1 CPUs=32", "PartitionName=batch Nodes=node Default=YES",
		}, both...),
	}
	for name, lines := range files {
		Check(s.t, os.WriteFile(s.path(name), []byte(strings.Join(lines, "\n")+"\n"), 0o600))
	}
}

func (s *Slurm) startAccounting() {
	Start(s.t, s.Command("munged", "--foreground", "--force", "--socket", s.path("munge"), "--key-file", s.path("key"),
		"--pid-file", s.path("munge.pid"), "--seed-file", s.path("seed")))
	database := []string{"--no-defaults", "--user=root", "--datadir=" + s.path("mariadb")}
	s.Run("mariadb-install-db", database...)
	database = append(database, "--skip-grant-tables", "--socket="+s.path("mariadb.sock"))
	Start(s.t, s.Command("mariadbd", database...)).Await(s.t, "ready for connections")
	Start(s.t, s.Command("slurmdbd", "-D"))
	s.Await("root", "sacctmgr", "--noheader", "list", "account")
}

// Command returns one that runs in the cluster's network, with its config.
func (s *Slurm) Command(program string, args ...string) *exec.Cmd {
	enter := []string{"--net", "--target", strconv.Itoa(s.networkPID), program}
	cmd := exec.Command("nsenter", append(enter, args...)...)
	cmd.Dir = s.dir
	cmd.Env = append(os.Environ(), "SLURM_CONF="+s.path("slurm.conf"))
	return cmd
}

// Run runs a command to its end, and returns what it printed, trimmed.
func (s *Slurm) Run(program string, args ...string) string {
	s.t.Helper()
	out, err := s.Command(program, args...).CombinedOutput()
	if err != nil {
		s.t.Fatalf("%s %q: %v\n%s", program, args, err, out)
	}
	return strings.TrimSpace(string(out))
}

// Await repeats a command until it succeeds and prints a text.
func (s *Slurm) Await(text, program string, args ...string) {
	s.t.Helper()
	Eventually(s.t, func() error {
		out, err := s.Command(program, args...).CombinedOutput()
		if err != nil || !strings.Contains(string(out), text) {
			return fmt.Errorf("%s %q has not printed %q, but: %s", program, args, text, out)
		}
		return nil
	})
}
