package ledger_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"testing"

	"poolmeter/catalog/civil"
	. "poolmeter/internal/ledger/ledgertest"
	"poolmeter/internal/testenv"
)

func TestMain(m *testing.M) {
	defer testenv.StopShared()
	m.Run()
}

// eachSeed runs a property on every kind of database. SEEDS sets how many, for a longer search.
func eachSeed(t *testing.T, property func(t *testing.T, flavor testenv.Flavor, r *rand.Rand)) {
	testenv.EachDatabase(t, func(t *testing.T, flavor testenv.Flavor) {
		seeds := 2
		if flavor == testenv.SQLite {
			seeds = 5
		}
		if more, err := strconv.Atoi(os.Getenv("SEEDS")); err == nil {
			seeds = more
		}
		for seed := range seeds {
			t.Run(fmt.Sprint(seed), func(t *testing.T) { property(t, flavor, rand.New(rand.NewPCG(uint64(seed), uint64(len(flavor))))) })
		}
	})
}

// A world is three days around the end of October 2026, in which New York's clocks go back.
var (
	worldSpan   = civil.Span{From: At("2026-10-30T12:00:00Z"), To: At("2026-11-02T12:00:00Z")}
	worldMonths = []string{"2026-10", "2026-11"}
)

const worldOver = "2026-11-05T00:00:00Z"

type fact struct {
	at  civil.Instant
	row string
}

type revision struct {
	at   civil.Instant
	yaml string
}

type world struct {
	catalog   func() string // makes another
	revisions []revision    // in order
	facts     []fact        // in order, and no two for the same series and time
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func newWorld(r *rand.Rand) world {
	zones := []string{"UTC", "America/New_York", "Asia/Kolkata", "Asia/Kathmandu", "Pacific/Auckland"}
	accountZone, poolZone := pick(r, zones...), pick(r, zones...)
	catalog := func() string {
		return fmt.Sprintf(`
currency: USD
timezone: %s
accounts: [{name: one, tax_percent: 6, scan_price: %s}, {name: two}]
pools:
  - name: q
    account: %s
    timezone: %s
    sizing: queues
    max_cu: 128
    on_demand_price: %s
    subscription: {cu: %d, price: 28.5}
    prices: [{from: 2026-10-31, until: 2026-10-31, on_demand_price: %s}]
    hold: %s
    idle: %s
    queues:
      - {name: a, team: %s, max_cu: 32, policies: [{period: 22-06, max_cu: %d}]}
      - {name: b, team: x, max_cu: 16}
  - name: p
    account: one
    sizing: plans
    on_demand_price: 0.077399
    subscription: {cu: 10, price: 37.15}
    hold: %s
    plans: [{name: peak, elastic_cu: %d}]
    schedules:
      - {name: late, plan: peak, from: 2026-01-01, period: "%s"}
      - {name: noon, plan: peak, from: 2026-01-01, period: "11:00-12:00", disabled: %t}
`, accountZone, pick(r, "0.0048", "0.01"), pick(r, "one", "one", "two"), poolZone, pick(r, "0.057", "0.06"), pick(r, 16, 32), pick(r, "0.05", "0.07"),
			pick(r, "5m", "90m", "24h"), pick(r, "keep", "by-usage", "by-max"), pick(r, "x", "y"), pick(r, 48, 96),
			pick(r, "5m", "3h"), pick(r, 10, 20), pick(r, "23:00-01:30", "22:10-23:50"), r.IntN(3) == 0)
	}
	sometime := func() civil.Instant { return worldSpan.From.Add(r.Int64N(worldSpan.Seconds())) }
	w := world{catalog: catalog, revisions: []revision{{worldSpan.From.Add(r.Int64N(7200)), catalog()}}}
	for range r.IntN(4) {
		w.revisions = append(w.revisions, revision{max(sometime(), worldSpan.From+7200), catalog()})
	}
	slices.SortFunc(w.revisions, func(a, b revision) int { return cmp.Compare(a.at, b.at) })

	for _, series := range []string{"q,a,%d,", "q,b,%d,", "q,unlisted,%d,", "q,,%d,", "q,,,%d", "p,,%d,", "p,,,%d"} {
		for t := worldSpan.From; t < worldSpan.To; t += civil.Minute * civil.Instant(pick(r, 1, 1, 2, 7, 45, 300)) {
			at := t.Add(r.Int64N(civil.Minute))
			w.facts = append(w.facts, fact{at, at.String() + "," + fmt.Sprintf(series, pick(r, 0, 8, 10, 14, 30, 30, 64))})
		}
	}
	slices.SortFunc(w.facts, func(a, b fact) int { return cmp.Compare(a.at, b.at) })
	return w
}

func rows(facts []fact) []string {
	var list []string
	for _, f := range facts {
		list = append(list, f.row)
	}
	return list
}

// afresh returns a ledger that got the whole world at once and has rated nothing, so that its invoices come straight from the facts.
func (w world) afresh(t *testing.T) *Fixture {
	f := New(t, testenv.SQLite, worldOver)
	for _, r := range w.revisions {
		testenv.Check(t, f.TryApply(r.yaml, r.at))
	}
	f.MustImport(rows(w.facts)...)
	return f
}
