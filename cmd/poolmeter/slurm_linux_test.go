package main

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"poolmeter/internal/testenv"
)

// slurmManual returns the block of code in the manual for Slurm that holds a text.
func slurmManual(t *testing.T, text string) string {
	for i, block := range strings.Split(testenv.ReadFile(t, "../../docs/slurm.md"), "```") {
		if i%2 == 1 && strings.Contains(block, text) {
			_, code, _ := strings.Cut(block, "\n")
			return code
		}
	}
	t.Fatalf("the manual has no code with %q", text)
	return ""
}

// startBillingSeconds makes a ledger with a pool in which a CU costs 1.00 a second.
func startBillingSeconds(t *testing.T, pool, since string) {
	t.Setenv("POOLMETER_DB", filepath.Join(t.TempDir(), "ledger.db"))
	catalog := "{currency: USD, timezone: UTC, pools: [{name: " + pool + ", sizing: usage, on_demand_price: 3600}]}"
	testenv.Run(t, "poolmeter", "apply", "-f", testenv.WriteFile(t, "catalog.yaml", catalog), "--at", since)
}

// amountsBy looks from an hour ahead, since a running minute is not billed yet.
func amountsBy(t *testing.T, dimension, since string) map[string]string {
	later := time.Now().Add(time.Hour).UTC().Format(time.RFC3339)
	out := testenv.Run(t, "env", "NOW="+later, "poolmeter", "cost", "--from", since, "--by", dimension, "-o", "json")
	var rows []map[string]json.RawMessage
	testenv.Check(t, json.Unmarshal([]byte(out), &rows))
	amounts := map[string]string{}
	for _, row := range rows {
		amounts[strings.Trim(string(row[dimension]), `"`)] = strings.Trim(string(row["amount"]), `"`)
	}
	return amounts
}

func TestTheManualsScriptBillsARealSlurmsCPUTime(t *testing.T) {
	yesterday := time.Now().UTC().AddDate(0, 0, -1).Format(time.DateOnly)
	startBillingSeconds(t, "hpc", yesterday)
	slurm := testenv.StartSlurm(t, "physics", "biology")
	script := strings.ReplaceAll(slurmManual(t, "#!/bin/sh"), "poolmeterctl", "poolmeter")
	importSince := func(since string) { slurm.Run("sh", "-c", script, "poolmeter-sacct", since) }
	submit := func(account, command string, flags ...string) string {
		usual := []string{"--parsable", "--output=/dev/null", "--account", account, "--wrap", command}
		return slurm.Run("sbatch", append(usual, flags...)...)
	}
	await := func(state, job string) { slurm.Await(state, "sacct", "-X", "-n", "-o", "State", "-j", job) }

	importSince("") // There is no job yet.
	array := submit("physics", "sleep 2", "--array=1-3", "-c2")
	steps := submit("biology", "srun -n1 sleep 1; srun -n2 sleep 1", "-n2", "--job-name", "a|b\nc")
	held := submit("physics", "true", "--hold")
	requeued := submit("physics", "sleep 600", "-c3")
	suspended := submit("physics", "sleep 600", "-c4")
	running := submit("biology", "sleep 600", "-c5")
	t.Cleanup(func() { _ = slurm.Command("scancel", "--user=root").Run() }) // For a test that fails early.
	for _, job := range []string{requeued, suspended, running} {
		await("RUNNING", job)
	}
	for _, job := range []string{array + "_1", array + "_2", array + "_3", steps} {
		await("COMPLETED", job)
	}
	importSince("")

	slurm.Run("scontrol", "requeue", requeued)
	slurm.Run("scontrol", "suspend", suspended)
	slurm.Await("PENDING", "squeue", "--format=%T", "--job", requeued)
	// The node refuses a job that comes back in the second in which it was ended, and Slurm then holds it.
	time.Sleep(2 * time.Second)
	slurm.Run("scontrol", "update", "job="+requeued, "StartTime=now")
	slurm.Await("RUNNING", "squeue", "--format=%T", "--job", requeued)
	time.Sleep(2 * time.Second) // The suspension must last.
	importSince("3 seconds ago")
	slurm.Run("scontrol", "resume", suspended)
	importSince("1 second ago")

	slurm.Run("scancel", held, requeued, suspended, running)
	for _, job := range []string{requeued, suspended, running} {
		await("CANCELLED", job)
	}
	want := cpuSecondsByAccount(slurm, yesterday)
	for _, since := range []string{"5 minutes ago", "", "1 second ago"} {
		importSince(since)
		testenv.Equal(t, "CPU seconds", amountsBy(t, "team", yesterday), want)
	}
}

func cpuSecondsByAccount(slurm *testenv.Slurm, since string) map[string]string {
	seconds := map[string]int{}
	for line := range strings.Lines(slurm.Run("sacct", "-aDXPn", "-S", since, "-o", "Account,CPUTimeRAW")) {
		account, text, _ := strings.Cut(strings.TrimSpace(line), "|")
		seconds[account] += testenv.Must(strconv.Atoi(text))
	}
	amounts := map[string]string{}
	for account, sum := range seconds {
		amounts[account] = fmt.Sprintf("%d.00", sum)
	}
	return amounts
}

func TestTheManualsTimerIsValid(t *testing.T) {
	analyze := testenv.Program(t, "systemd-analyze")
	// systemd-analyze wants the unit's program to exist.
	service := strings.Replace(slurmManual(t, "[Service]"), "/usr/local/sbin/poolmeter-sacct", "/bin/true", 1)
	testenv.Run(t, analyze, "verify", testenv.WriteFile(t, "poolmeter-sacct.service", service),
		testenv.WriteFile(t, "poolmeter-sacct.timer", slurmManual(t, "[Timer]")))
}

func TestTheManualsMappingBillsYARNsVcoreSeconds(t *testing.T) {
	testenv.Program(t, "jq")
	startBillingSeconds(t, "yarn", "2026-03-01")
	_, mapping, _ := strings.Cut(slurmManual(t, "apps.json"), "\n") // The first line fetches the file.
	apps := testenv.WriteFile(t, "apps.json", `{"apps": {"app": [
		{"id": "application_1772400000000_0001", "user": "u1", "queue": "root.etl", "state": "FINISHED",
			"startedTime": 1772442000250, "finishedTime": 1772442800900, "vcoreSeconds": 900},
		{"id": "application_1772400000000_0002", "user": "u2", "queue": "root.adhoc", "state": "KILLED",
			"startedTime": 1772442000100, "finishedTime": 1772442000700, "vcoreSeconds": 2}]}}`)
	testenv.Run(t, "sh", "-c", strings.Replace(mapping, "apps.json", `"$1"`, 1), "sh", apps)
	testenv.Equal(t, "vcore-seconds", amountsBy(t, "user", "2026-03-01"), map[string]string{"u1": "900.00", "u2": "2.00"})
}
