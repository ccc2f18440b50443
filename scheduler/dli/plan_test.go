package dli_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/cloud/dlitest"
	"poolmeter/internal/testenv"
	"poolmeter/scheduler"
	"poolmeter/scheduler/dli"
)

// randomPool draws settings with no slack in the minimums, so that the order of writes matters.
// It returns them as DLI has them, after a queue that never changes, and as the catalog has them.
func randomPool(r *rand.Rand) (*dlitest.Pool, *catalog.Pool) {
	minCU := 64 + 16*r.IntN(2)
	maxCU := minCU + 16*r.IntN(4)
	atDLI := &dlitest.Pool{Name: "etl", MinCU: minCU, MaxCU: maxCU, CurrentCU: 256}
	atDLI.Queues = []*dlitest.Queue{allDay("unlisted", 16, 32)}
	inCatalog := &catalog.Pool{Sizing: catalog.ByQueues, MinCU: catalog.CU(minCU), MaxCU: catalog.CU(maxCU)}
	fromHour := r.IntN(24)
	toHour := fromHour + 1 + r.IntN(22)
	periods := [][2]int{{0, 24}, {fromHour, (toHour-1)%24 + 1}}
	unclaimed := [2]int{minCU - 16, minCU - 16} // by period
	for _, name := range []string{"a", "b", "c"} {
		queue := &dlitest.Queue{Name: name}
		for i, hours := range periods {
			least := unclaimed[i]
			if name != "c" {
				least = r.IntN(least + 1)
			}
			unclaimed[i] -= least
			policy := dlitest.Between(hours[0], hours[1], least, least+r.IntN(maxCU-least+1), 1+r.IntN(3))
			policy.InheritsMax = r.IntN(6) == 0
			queue.Policies = append(queue.Policies, policy)
		}
		atDLI.Queues = append(atDLI.Queues, queue)
		period := catalog.Period{StartMinute: fromHour * 60, EndMinute: toHour * 60}
		inCatalog.Queues = append(inCatalog.Queues, catalog.Queue{
			Name:     catalog.NameOf(name),
			Default:  catalogPolicy(queue.Policies[0]),
			Policies: []catalog.TimedPolicy{{Period: period, Policy: catalogPolicy(queue.Policies[1])}},
		})
	}
	return atDLI, inCatalog
}

func catalogPolicy(p dlitest.Policy) catalog.Policy {
	return catalog.Policy{MinCU: catalog.CU(p.MinCU), MaxCU: catalog.CU(p.MaxCU), Priority: p.Priority}
}

func TestAnySettingsBecomeAnyOthersByValidSteps(t *testing.T) {
	const now civil.Instant = 1_772_409_600
	cloud := dlitest.Start(t, func() civil.Instant { return now })
	driver := testenv.Must(dli.New(cloud.API(), cloud.Dir))
	inTwoSteps := 0
	for seed := range uint64(150) {
		r := rand.New(rand.NewPCG(seed, 0))
		pool, _ := randomPool(r)
		_, upcoming := randomPool(r)
		testenv.Check(t, pool.Check())
		cloud.Pools = []*dlitest.Pool{pool}
		cloud.Writes = nil
		cloud.AfterWrite = func(p *dlitest.Pool) { p.Scaling = r.IntN(2) == 0 }
		desired := &scheduler.Desired{Pool: catalog.NameOf("etl"), Upcoming: upcoming}
		target := testenv.Must(driver.Target(desired))
		observe := func() scheduler.Settings { return testenv.Must(driver.Observe(t.Context(), desired)).Settings }
		state := scheduler.Driven{Applied: observe()}
		for passes := 0; ; passes++ {
			observed := state.See(observe(), target, now)
			if state.Paused != "" || len(cloud.Refused) > 0 || passes > 8 {
				t.Fatalf("seed %d, after %v: paused %q, refused %v", seed, cloud.Writes, state.Paused, cloud.Refused)
			}
			if len(scheduler.Differences(observed, target)) == 0 {
				break
			}
			pool.Scaling = false
			intent := scheduler.Intent{Desired: desired, Observed: observed, Target: target}
			testenv.Check(t, driver.Write(t.Context(), intent))
		}
		what := fmt.Sprint("seed ", seed)
		testenv.Equal(t, what, []int{pool.MinCU, pool.MaxCU}, []int{int(upcoming.MinCU), int(upcoming.MaxCU)})
		testenv.Equal(t, what, pool.Queues[0], allDay("unlisted", 16, 32))
		for i, queue := range upcoming.Queues {
			for hour, p := range testenv.Must(pool.Queues[i+1].Day()) {
				if catalogPolicy(p) != queue.PolicyAt(civil.WallHour(hour)) || p.InheritsMax {
					t.Fatalf("%s: queue %s has %v in hour %d", what, queue.Name, p, hour)
				}
			}
		}
		if len(slices.Compact(slices.Sorted(slices.Values(cloud.Writes)))) < len(cloud.Writes) {
			inTwoSteps++
		}
	}
	testenv.Equal(t, "some queues had to be written twice", inTwoSteps > 10, true)
}

func TestAChangeBetweenReadAndWriteIsNotOverwritten(t *testing.T) {
	w := newWorld(t)
	w.apply(grown)
	desired := w.driven().Desired
	observed := testenv.Must(w.driver.Observe(t.Context(), desired))
	w.pool.MaxCU = 144
	err := w.driver.Write(t.Context(), scheduler.Intent{Desired: desired, Observed: observed.Settings})
	testenv.Equal(t, "error and writes", fmt.Sprint(err, w.cloud.Writes),
		"the pool's settings changed after they were read, so nothing was written []")
}
