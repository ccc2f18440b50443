package kubernetes

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"syscall"
	"testing"

	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger/control"
	"poolmeter/internal/testenv"
)

// The cases share one control plane, which is slow to start.
// They take turns, since one of them stops its controllers.
func TestOnARealControlPlane(t *testing.T) {
	plane := startControlPlane(t)
	for name, test := range map[string]func(*testing.T, *controlPlane){
		"quotas follow a day of policies":                followsPolicies,
		"quotas follow a run":                            followsARun,
		"quotas follow a boost, across restarts":         followsABoost,
		"pods are refused or metered":                    refusesOrMeters,
		"a steady load settles":                          settles,
		"a restart in mid-change converges":              convergesAfterACrash,
		"nothing grows until the shrink is in force":     waitsForTheController,
		"an outside edit pauses":                         pausesOnAnEdit,
		"a write that races an edit loses":               losesToAnEdit,
		"queues come and go":                             addsAndRemovesQueues,
		"a new config is no outside change":              followsTheConfig,
		"a foreign quota is left alone":                  leavesAForeignQuota,
		"a namespace must opt in":                        needsOptingIn,
		"a namespace that does not exist stops no other": skipsAnAbsentNamespace,
		"a pod stuck terminating is not metered":         leavesOutStuckPods,
		"a dry run warns and meters":                     rehearses,
		"the account can do no more than it needs to":    hasFewRights,
	} {
		t.Run(name, func(t *testing.T) { test(t, plane) })
	}
}

// shifts gives b the larger part of 32 CUs, but a from 09:00 to 18:00. From 22:00 the pool is 48.
const shifts = `sizing: queues, min_cu: 16, max_cu: 64, queues: [
  {name: a, max_cu: 8, policies: [{period: "09-18", max_cu: 24}]},
  {name: b, max_cu: 24, policies: [{period: "09-18", max_cu: 8}, {period: "22-24", max_cu: 40}]}]`

func followsPolicies(t *testing.T, p *controlPlane) {
	w := p.world(t, "00:00", shifts, "a", "b")
	w.pass("00:00")
	testenv.Equal(t, "at first", w.limits("a", "b"), "8/32Gi 24/96Gi")
	var changes []string
	for hour := 1; hour < 24; hour++ {
		for _, clock := range []string{fmt.Sprintf("%02d:59:59", hour-1), fmt.Sprintf("%02d:00", hour)} {
			if writes := w.pass(clock); writes != "" {
				// A write is sent again if the controller touched the quota in between.
				first, last := writes[0], writes[len(writes)-1]
				changes = append(changes, fmt.Sprintf("%s from %c to %c: %s", clock, first, last, w.limits("a", "b")))
			}
		}
	}
	testenv.Equal(t, "changes, the lower quota first", changes, []string{
		"09:00 from b to a: 24/96Gi 8/32Gi",
		"18:00 from a to b: 8/32Gi 24/96Gi",
		"22:00 from b to b: 8/32Gi 40/160Gi",
	})
	var history []string
	for _, resize := range testenv.Must(control.Resizes(t.Context(), w.Ledger, "etl", civil.Since(on2March("01:00")))) {
		history = append(history, fmt.Sprint(resize.FromCU, resize.ToCU, " ", resize.Result))
	}
	testenv.Equal(t, "history", history, []string{"32 32 applied", "32 32 applied", "32 48 applied"})
	testenv.Equal(t, "the size is assumed", w.status().Pools[0].Assumed, true)
}

func followsARun(t *testing.T, p *controlPlane) {
	w := p.world(t, "07:00", `sizing: plans, subscription: {cu: 10, price: 1}, queues: [{name: a}],
	  plans: [{name: peak, elastic_cu: 20}],
	  schedules: [{name: noon, plan: peak, from: 2026-03-01, period: "11:10-12:10"}]`, "a")
	for _, step := range [][2]string{{"11:09:59", "10/40Gi"}, {"11:10", "30/120Gi"}, {"12:09:59", "30/120Gi"}} {
		w.pass(step[0])
		testenv.Equal(t, step[0], w.limits("a"), step[1])
	}
	w.awaitUse("a", "0 CPU and 0")
	testenv.Check(t, w.createPod("a", "long", asking("22", "1Gi")))
	w.awaitUse("a", "22 CPU and 1Gi")
	w.pass("12:10")
	testenv.Equal(t, "after the run", w.limits("a"), "10/40Gi")
	w.pass("12:11")
	testenv.Equal(t, "pods after the run", w.kubectl("a", "get", "pods", "-o", "name"), "pod/long\n")
	w.finishPod("a", "long")
	w.awaitUse("a", "0 CPU and 0")
	w.pass("12:12")
	var lines []string
	for _, line := range w.Show("2026-03")[0].Lines[1:] {
		lines = append(lines, line.Kind+" "+line.Quantity)
	}
	testenv.Equal(t, "billed", lines, []string{"elastic 20.000000", "scale-in 0.200000"})
}

func refusesOrMeters(t *testing.T, p *controlPlane) {
	w := p.world(t, "01:00", shifts, "a", "b")
	w.pass("01:00")
	w.awaitUse("a", "0 CPU and 0")
	w.awaitUse("b", "0 CPU and 0")
	contains(t, "too much CPU", w.createPod("a", "big", asking("8001m", "1Gi")), "exceeded quota")
	contains(t, "too much memory", w.createPod("a", "big", asking("1", "33Gi")), "exceeded quota")
	testenv.Check(t, w.createPod("a", "busy", asking("2500m", "1Gi")))
	testenv.Check(t, w.createPod("b", "roomy", asking("1", "25Gi")))
	w.awaitUse("a", "2500m CPU and 1Gi")
	w.awaitUse("b", "1 CPU and 25Gi")
	w.pass("01:01")
	w.finishPod("a", "busy")
	w.awaitUse("a", "0 CPU and 0")
	w.pass("01:01:20")
	w.pass("01:02")
	w.pass("01:30")
	testenv.Equal(t, "the first minute, though asked for twice", w.metered("01:00"), "map[a:2.5 b:6.25]")
	testenv.Equal(t, "once the pod has finished", w.metered("01:01"), "map[a:0 b:6.25]")
	testenv.Equal(t, "while the daemon was away", w.metered("01:15"), "map[]")
	testenv.Equal(t, "when it is back", w.metered("01:29"), "map[a:0 b:6.25]")
	testenv.Equal(t, "missing minutes, past the hold", w.Show("2026-03")[0].Coverage[0].MissingMinutes, 23)
}

func settles(t *testing.T, p *controlPlane) {
	const pool = "sizing: queues, min_cu: 32, max_cu: 32, queues: [{name: a, max_cu: 32}, {name: b, max_cu: 32}]"
	w := p.world(t, "01:00", pool, "a", "b")
	w.pass("01:00")
	w.awaitUse("a", "0 CPU and 0")
	testenv.Check(t, w.createPod("a", "steady", asking("16", "1Gi")))
	w.awaitUse("a", "16 CPU and 1Gi")
	w.pass("01:01")
	testenv.Equal(t, "with a busy", w.limits("a", "b"), "24/96Gi 8/32Gi")
	for minute := 2; minute < 20; minute++ {
		testenv.Equal(t, fmt.Sprint("writes in minute ", minute), w.pass(fmt.Sprintf("01:%02d", minute)), "")
	}
}

func convergesAfterACrash(t *testing.T, p *controlPlane) {
	for _, c := range []struct{ back, want string }{{"09:01", "24/96Gi 8/32Gi"}, {"18:00", "8/32Gi 24/96Gi"}} {
		w := p.world(t, "08:59", shifts, "a", "b")
		w.pass("08:59")
		w.awaitUse("b", "0 CPU and 0")
		life, crash := context.WithCancel(t.Context())
		w.around = func(send func() (*http.Response, error)) (*http.Response, error) {
			defer crash()
			return send()
		}
		w.passUntil(life, "09:00")
		testenv.Equal(t, "in mid-change", w.limits("a", "b"), "8/32Gi 8/32Gi")
		w.around = nil
		w.restart()
		w.pass(c.back)
		testenv.Equal(t, "back at "+c.back, w.limits("a", "b"), c.want)
		testenv.Equal(t, "trouble", w.trouble(), "")
	}
}

func waitsForTheController(t *testing.T, p *controlPlane) {
	w := p.world(t, "08:59", shifts, "a", "b")
	w.pass("08:59")
	w.awaitUse("b", "0 CPU and 0")
	testenv.Check(t, p.ControllerManager.Process.Signal(syscall.SIGSTOP))
	w.pass("09:00")
	testenv.Check(t, p.ControllerManager.Process.Signal(syscall.SIGCONT))
	testenv.Equal(t, "without the controller", w.limits("a", "b"), "8/32Gi 8/32Gi")
	contains(t, "the error", w.driven().Error, "has not put its lower quota in force")
	w.pass("09:01")
	testenv.Equal(t, "with it", w.limits("a", "b")+w.driven().Error, "24/96Gi 8/32Gi")
}

func patch(hard string) []string {
	return []string{"patch", "resourcequota", "poolmeter", "-p", `{"spec":{"hard":{` + hard + `}}}`}
}

func pausesOnAnEdit(t *testing.T, p *controlPlane) {
	for to, edit := range map[string][]string{
		"50 CPU and 32Gi":        patch(`"requests.cpu":"50"`),
		"8 CPU and 32Gi, pods 3": patch(`"pods":"3"`),
		"none":                   {"delete", "resourcequota", "poolmeter"},
	} {
		w := p.world(t, "08:57", shifts, "a", "b")
		w.pass("08:57")
		w.kubectl("a", patch(`"requests.memory":"34359738368"`)...)
		w.pass("08:58")
		testenv.Equal(t, "after the same amount in other words", w.driven().Paused, "")
		w.kubectl("a", edit...)
		testenv.Equal(t, "writes while paused", w.pass("08:59")+w.pass("09:00"), "")
		contains(t, "the cause", w.driven().Paused, "was changed from 8 CPU and 32Gi to "+to)
		testenv.Equal(t, "metered while paused", w.metered("08:59"), "map[a:0 b:0]")
		testenv.Must(control.ResumeDriver(t.Context(), w.Ledger, "etl"))
		w.pass("09:01")
		testenv.Equal(t, "after resuming", w.limits("a", "b")+w.trouble(), "24/96Gi 8/32Gi")
	}
}

func losesToAnEdit(t *testing.T, p *controlPlane) {
	w := p.world(t, "08:59", shifts, "a", "b")
	w.pass("08:59")
	race := func(args ...string) {
		w.around = func(send func() (*http.Response, error)) (*http.Response, error) {
			w.around = nil
			if _, err := p.TryKubectl("", args...); err != nil {
				t.Error(err)
			}
			return send()
		}
	}
	race("-n", w.prefix+"b", "label", "resourcequota", "poolmeter", "note=kept")
	w.pass("09:00")
	testenv.Equal(t, "after a harmless change", w.limits("a", "b"), "24/96Gi 8/32Gi")
	testenv.Equal(t, "its label", w.quota("b").Labels["note"], "kept")
	race(append(patch(`"requests.cpu":"50"`), "-n", w.prefix+"a")...)
	w.pass("18:00")
	w.pass("18:01")
	testenv.Equal(t, "after an edit", w.limits("a", "b"), "50/96Gi 8/32Gi")
	contains(t, "the pause", w.driven().Paused, "to 50 CPU and 96Gi")
}

func addsAndRemovesQueues(t *testing.T, p *controlPlane) {
	const pool = "sizing: queues, min_cu: 32, max_cu: 32, queues: "
	w := p.world(t, "01:00", pool+"[{name: a, max_cu: 32}]", "a", "b")
	w.pass("01:20:30")
	testenv.Equal(t, "with one queue", w.limits("a", "b"), "32/128Gi none")
	w.apply(pool + "[{name: a, max_cu: 32}, {name: b, max_cu: 32}]")
	w.pass("01:20:31")
	testenv.Equal(t, "with a new one", w.limits("a", "b"), "16/64Gi 16/64Gi")
	w.apply(pool + "[{name: a, max_cu: 32}]")
	w.pass("01:21")
	testenv.Equal(t, "with it removed", w.limits("a", "b"), "32/128Gi 16/64Gi")
	testenv.Equal(t, "still metered", w.metered("01:20"), "map[a:0 b:0]")
	w.apply(pool + "[{name: a, max_cu: 32}, {name: kube-system, max_cu: 32}]")
	for _, clock := range []string{"01:22", "01:23", "01:24"} {
		w.pass(clock)
		testenv.Equal(t, "with a queue that the config lacks", w.limits("a", "b"), "18/72Gi 16/64Gi")
		contains(t, "the error", w.driven().Error, `queue "kube-system" has no namespace`)
	}
	_, cautions := w.rehearse()
	contains(t, "cautions", cautions, `queue "kube-system" has no namespace`)
	w.apply(pool + "[{name: a, max_cu: 32}]")
	w.pass("01:25")
	testenv.Equal(t, "without it again", w.limits("a", "b")+w.trouble(), "32/128Gi 16/64Gi")
	testenv.Check(t, w.TryApply("{currency: USD, timezone: UTC}", w.Now()))
	w.pass("02:00")
	testenv.Equal(t, "with the pool removed", w.limits("a", "b"), "32/128Gi 16/64Gi")
}

func followsTheConfig(t *testing.T, p *controlPlane) {
	w := p.world(t, "01:00", shifts, "a", "b", "c")
	delete(w.config.Namespaces["ETL"], "c")
	w.restart()
	w.pass("01:00")
	w.config.CPUPerCU = "250m"
	w.config.MemoryPerCU = "8G"
	w.config.Namespaces["ETL"]["b"] = w.prefix + "c"
	w.restart()
	w.pass("01:01")
	testenv.Equal(t, "quotas", w.limits("a", "b", "c")+w.trouble(), "2/62500000Ki 24/96Gi 6/187500000Ki")
}

func leavesAForeignQuota(t *testing.T, p *controlPlane) {
	w := p.world(t, "01:00", shifts, "a", "b")
	w.kubectl("a", "create", "quota", "poolmeter", "--hard=requests.cpu=3,requests.memory=3Gi")
	w.kubectl("b", "create", "quota", "theirs", "--hard=pods=3")
	_, cautions := w.rehearse()
	contains(t, "cautions", cautions, "was not made by poolmeter")
	testenv.Equal(t, "writes", w.pass("01:00"), "b")
	contains(t, "the error", w.driven().Error, "was not made by poolmeter")
	w.kubectl("a", "delete", "quota", "poolmeter")
	w.pass("01:01")
	testenv.Equal(t, "once it is gone", w.limits("a", "b"), "8/32Gi 24/96Gi")
	theirs := w.kubectl("b", "get", "quota", "theirs", "-o", "jsonpath={.spec.hard}")
	testenv.Equal(t, "a quota of another name", theirs, `{"pods":"3"}`)
	w.kubectl("a", "annotate", "--overwrite", "quota", "poolmeter", "poolmeter/pool=other")
	w.pass("01:02")
	w.pass("09:00")
	testenv.Equal(t, "when a's quota is another pool's", w.limits("a", "b"), "8/32Gi 8/32Gi")
	contains(t, "the error", w.driven().Error, "was not made by poolmeter")
}

func needsOptingIn(t *testing.T, p *controlPlane) {
	w := p.world(t, "01:00", shifts, "a")
	p.Kubectl(t, "create", "namespace", w.prefix+"b")
	w.config.Namespaces["ETL"]["b"] = w.prefix + "b"
	w.restart()
	testenv.Equal(t, "writes", w.pass("01:01"), "a")
	contains(t, "the error", w.driven().Error, "have a RoleBinding")
	testenv.Equal(t, "the other queue is metered", w.metered("01:00"), "map[a:0]")
	testenv.Equal(t, "dropped series", w.status().Feeds[0].Dropped, 1)
	w.optIn("b")
	w.pass("01:02")
	testenv.Equal(t, "once it has", w.limits("a", "b")+w.trouble(), "8/32Gi 24/96Gi")
}

// An account with rights in the whole cluster gets "not found" where the shipped one is forbidden.
func skipsAnAbsentNamespace(t *testing.T, p *controlPlane) {
	w := p.world(t, "08:59", shifts, "a")
	w.config.Kubeconfig = p.AdminKubeconfig
	w.config.Namespaces["ETL"]["b"] = w.prefix + "b"
	w.restart()
	testenv.Equal(t, "writes", w.pass("08:59"), "a")
	w.pass("09:00")
	testenv.Equal(t, "on the hour", w.limits("a"), "24/96Gi")
	contains(t, "the error", w.driven().Error, "b: it must exist")
}

func leavesOutStuckPods(t *testing.T, p *controlPlane) {
	w := p.world(t, "01:00", shifts, "a", "b")
	testenv.Check(t, w.createPod("a", "running", asking("1", "1Gi")))
	// No kubelet confirms their end, and the finalizer keeps the garbage collector from it.
	const onALostNode = "---\n{apiVersion: v1, kind: Pod, metadata: {name: %s, finalizers: [test/keep]}, " +
		"spec: {nodeName: lost, %s}}"
	testenv.Check(t, w.create("a", fmt.Sprintf(onALostNode, "stuck", asking("4", "1Gi"))))
	testenv.Check(t, w.create("a", fmt.Sprintf(onALostNode, "stopping", asking("2", "1Gi"))))
	w.kubectl("a", "delete", "pod", "stuck", "--grace-period=1", "--wait=false")
	w.kubectl("a", "delete", "pod", "stopping", "--grace-period=3600", "--wait=false")

	// Kubernetes stamps the pods with the real time.
	config := w.config
	config.Now = nil
	cluster := testenv.Must(New(config, ""))
	testenv.Eventually(t, func() error {
		if used := testenv.Must(cluster.readUse(t.Context()))[0]; used != 3000 {
			return fmt.Errorf("the pods add up to %s CUs", used)
		}
		return nil
	})
	// A quota comes to the same.
	w.pass("01:00")
	w.awaitUse("a", "3 CPU and 2Gi")
}

func rehearses(t *testing.T, p *controlPlane) {
	w := p.world(t, "01:00", shifts, "a", "b")
	w.dryRun = true
	w.restart()
	const bare = "containers: [{name: main, image: none}]"
	const sidecar = "{name: side, image: none, restartPolicy: Always, resources: {requests: {cpu: 1, memory: 1Gi}}}"
	pods := map[string]string{
		"bare":     bare,
		"cpu-only": "containers: [{name: main, image: none, resources: {requests: {cpu: 0}}}]",
		"init":     "initContainers: [{name: setup, image: none}], " + asking("0", "0"),
		"limits":   "containers: [{name: main, image: none, resources: {limits: {cpu: 1, memory: 1Gi}}}]",
		"whole":    "resources: {requests: {cpu: 1, memory: 1Gi}}, " + bare,
		"sidecar":  "initContainers: [" + sidecar + "], " + asking("1", "1Gi"),
	}
	for name, spec := range pods {
		testenv.Check(t, w.createPod("b", name, spec))
	}
	testenv.Check(t, w.createPod("b", "done", asking("5", "1Gi")))
	w.finishPod("b", "done")
	testenv.Check(t, w.createPod("a", "bare", bare))
	testenv.Check(t, w.createPod("a", "large", asking("9", "1Gi")))
	testenv.Check(t, w.create("a", "---\n{apiVersion: v1, kind: LimitRange, metadata: {name: defaults}, "+
		"spec: {limits: [{type: Container, default: {cpu: 1, memory: 1Gi}}]}}"))

	writes, cautions := w.rehearse()
	report := strings.Join(append(writes, cautions...), "\n")
	testenv.Equal(t, "the dry run", strings.ReplaceAll(report, w.prefix, ""),
		`queue a in namespace a: none → 8 CPU and 32Gi
queue b in namespace b: none → 24 CPU and 96Gi
namespace a: its pods request 9 CPU and 1Gi, over its quota of 8 CPU and 32Gi; `+
			`they keep running, but new ones will be refused
pod b/bare has no cpu request in container main, so the quota will refuse new pods like it
pod b/cpu-only has no memory request in container main, so the quota will refuse new pods like it
pod b/init has no cpu request in container setup, so the quota will refuse new pods like it`)
	testenv.Equal(t, "writes", w.pass("01:01"), "")
	testenv.Equal(t, "metered from the pods", w.metered("01:00"), "map[a:9 b:4]")

	// Kubernetes itself says whether the sums and the warnings were right.
	w.dryRun = false
	w.restart()
	w.pass("01:02")
	w.awaitUse("a", "9 CPU and 1Gi")
	w.awaitUse("b", "4 CPU and 4Gi")
	for name, spec := range pods {
		err := w.createPod("b", name+"-again", spec)
		warned := strings.Contains(fmt.Sprint(cautions), "b/"+name+" ")
		testenv.Equal(t, fmt.Sprintf("%s is refused (%v)", name, err), err != nil, warned)
	}
	w.finishPod("a", "large")
	w.awaitUse("a", "0 CPU and 0")
	testenv.Check(t, w.createPod("a", "bare-again", bare))
}

func hasFewRights(t *testing.T, p *controlPlane) {
	w := p.world(t, "01:00", shifts, "a")
	for action, want := range map[string]string{
		"update resourcequotas/poolmeter":      "yes",
		"delete resourcequotas/poolmeter":      "no",
		"update resourcequotas/theirs":         "no",
		"delete pods":                          "no",
		"create pods --subresource=eviction":   "no",
		"get secrets":                          "no",
		"create resourcequotas -n kube-system": "no",
	} {
		args := append([]string{"auth", "can-i", "--as", account, "-n", w.prefix + "a"}, strings.Fields(action)...)
		got, _ := p.TryKubectl("", args...) // "no" exits 1.
		testenv.Equal(t, action, got, want+"\n")
	}
}
