package scheduler_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"poolmeter/catalog"
	"poolmeter/scheduler"
)

func shares(allocations []scheduler.Allocation) string {
	var texts []string
	for _, a := range allocations {
		texts = append(texts, fmt.Sprint(a.Queue.Name, "=", a.CU))
	}
	return strings.Join(texts, " ")
}

func queue(name string, least, most catalog.CU, priority int) catalog.Queue {
	return catalog.Queue{Name: catalog.NameOf(name), Default: catalog.Policy{MinCU: least, MaxCU: most, Priority: priority}}
}

func TestAllocate(t *testing.T) {
	type (
		queues = []catalog.Queue
		use    = map[catalog.Key]catalog.MilliCU
	)
	lowAndHigh := queues{queue("a", 0, 100, 1), queue("b", 0, 100, 2)}
	for _, c := range []struct {
		name   string
		queues queues
		size   catalog.CU
		used   use
		want   string
	}{
		{"DLI: room for both", queues{queue("a", 32, 64, 5), queue("b", 64, 128, 10)}, 192, nil, "a=64 b=128"},
		{"DLI: room for the minimums", queues{queue("a", 32, 64, 5), queue("b", 64, 128, 10)}, 96, nil, "a=32 b=64"},
		{"DLI: the rest by priority", queues{queue("a", 32, 64, 5), queue("b", 64, 128, 10)}, 128, nil, "a=32 b=96"},
		{"DLI: equal priorities", queues{queue("a", 32, 64, 5), queue("b", 64, 128, 5)}, 128, nil, "a=48 b=80"},
		{"odd CUs by name, whatever its case", queues{queue("C", 0, 9, 1), queue("b", 0, 9, 1), queue("a", 0, 1, 1)}, 8, nil, "C=3 b=4 a=1"},
		{"no maximum", queues{queue("a", 0, catalog.Unlimited, 1), queue("b", 0, 4, 1)}, 30, nil, "a=26 b=4"},
		{"use comes before priority", lowAndHigh, 100, use{"a": 40_000}, "a=50 b=50"},
		{"headroom is rounded up", lowAndHigh, 100, use{"a": 40_001}, "a=51 b=49"},
		{"an idle queue wants 4", lowAndHigh, 100, use{"a": 0}, "a=4 b=96"},
		{"wants go by priority", lowAndHigh, 100, use{"a": 80_000, "b": 64_000}, "a=20 b=80"},
		{"a pool smaller than the minimums", queues{queue("a", 16, 32, 1), queue("b", 16, 32, 2)}, 20, nil, "a=4 b=16"},
	} {
		pool := &catalog.Pool{Queues: c.queues, Headroom: catalog.Headroom{Percent: 25, MinCU: 4}}
		same(t, c.name, shares(scheduler.Allocate(pool, 0, c.size, c.used)), c.want)
	}
}

// deal hands out one CU at a time to queues that are in order of name.
func deal(pool *catalog.Pool, size catalog.CU, used map[catalog.Key]catalog.MilliCU) []catalog.CU {
	given := make([]catalog.CU, len(pool.Queues))
	for pass := range 3 {
		for priority := 3; priority > 0; priority-- {
			for before := size + 1; size < before; {
				before = size
				for i, q := range pool.Queues {
					use, busy := used[q.Name.Key]
					has := given[i].Milli()
					wants := [3]bool{given[i] < q.Default.MinCU, busy && (4*has < 5*use || has < use+4000), true}[pass]
					if wants && size > 0 && q.Default.Priority == priority && given[i] < q.Default.MaxCU {
						given[i], size = given[i]+1, size-1
					}
				}
			}
		}
	}
	return given
}

func TestAllocationKeepsItsBounds(t *testing.T) {
	for seed := range uint64(3000) {
		r := rand.New(rand.NewPCG(seed, 0))
		pool, used := &catalog.Pool{Headroom: catalog.Headroom{Percent: 25, MinCU: 4}}, map[catalog.Key]catalog.MilliCU{}
		var minimums, maximums, total catalog.CU
		for i := range r.IntN(7) {
			least := catalog.CU(r.IntN(16))
			q := queue(fmt.Sprint("q", i), least, least+catalog.CU(r.IntN(50)), 1+r.IntN(3))
			pool.Queues, minimums, maximums = append(pool.Queues, q), minimums+least, maximums+q.Default.MaxCU
			if r.IntN(3) > 0 {
				used[q.Name.Key] = catalog.MilliCU(r.IntN(60_000))
			}
		}
		size := minimums + catalog.CU(r.IntN(150))
		dealt := deal(pool, size, used)
		for i, a := range scheduler.Allocate(pool, 0, size, used) {
			if total += a.CU; a.CU < a.Policy.MinCU || a.CU > a.Policy.MaxCU || a.CU != dealt[i] {
				t.Fatalf("seed %d: %s gets %d under %+v, want %d", seed, a.Queue.Name, a.CU, a.Policy, dealt[i])
			}
		}
		if total != min(size, maximums) {
			t.Fatalf("seed %d: %d of %d CUs given, with maximums of %d", seed, total, size, maximums)
		}
	}
}
