package ledger_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"poolmeter/catalog/civil"
	. "poolmeter/internal/ledger/ledgertest"
	"poolmeter/internal/testenv"
)

// eachSeed runs a property on every kind of database. SEEDS sets how many, for a longer search.
func eachSeed(t *testing.T, property func(t *testing.T, flavor testenv.Flavor, r *rand.Rand)) {
	testenv.EachDatabase(t, func(t *testing.T, flavor testenv.Flavor) {
		seeds := 2
		if flavor == testenv.SQLite {
			seeds = 5
		}
		for seed := range testenv.SeedCount("SEEDS", seeds) {
			t.Run(fmt.Sprint(seed), func(t *testing.T) {
				// The flavor's length gives each database other worlds.
				property(t, flavor, rand.New(rand.NewPCG(uint64(seed), uint64(len(flavor)))))
			})
		}
	})
}

// A world is three days around the end of October 2026, in which New York's clocks go back.
var (
	worldSpan   = civil.Span{From: At("2026-10-30T12:00:00Z"), To: At("2026-11-02T12:00:00Z")}
	worldMonths = []string{"2026-10", "2026-11"}

	afterFirstRevision = worldSpan.From + 2*civil.Hour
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

// world is a random catalog with its history, and random facts.
type world struct {
	catalog   func() string // makes another
	revisions []revision    // in order
	facts     []fact        // in order, and no two for the same series and time
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func shuffle[T any](r *rand.Rand, items []T) {
	r.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
}

func newWorld(r *rand.Rand) world {
	zones := []string{"UTC", "America/New_York", "Asia/Kolkata", "Asia/Kathmandu", "Pacific/Auckland"}
	accountZone := pick(r, zones...)
	poolZone := pick(r, zones...)
	w := world{catalog: func() string { return randomCatalog(r, accountZone, poolZone) }}
	w.revisions = randomRevisions(r, w.catalog)
	w.facts = randomFacts(r)
	return w
}

func randomCatalog(r *rand.Rand, accountZone, poolZone string) string {
	top := fmt.Sprintf(`
currency: USD
timezone: %s
accounts: [{name: one, tax_percent: 6, scan_price: %s}, {name: two}]
pools:`, accountZone, pick(r, "0.0048", "0.01"))
	return top + randomPoolByQueues(r, poolZone) + randomPoolByPlans(r)
}

func randomPoolByQueues(r *rand.Rand, zone string) string {
	account := pick(r, "one", "one", "two")
	price := pick(r, "0.057", "0.06")
	subscribedCU := pick(r, 16, 32)
	datedPrice := pick(r, "0.05", "0.07")
	hold := pick(r, "5m", "90m", "24h")
	idle := pick(r, "keep", "by-usage", "by-max")
	team := pick(r, "x", "y")
	nightCU := pick(r, 48, 96)
	return fmt.Sprintf(`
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
      - {name: b, team: x, max_cu: 16}`,
		account, zone, price, subscribedCU, datedPrice, hold, idle, team, nightCU)
}

func randomPoolByPlans(r *rand.Rand) string {
	hold := pick(r, "5m", "3h")
	elasticCU := pick(r, 10, 20)
	latePeriod := pick(r, "23:00-01:30", "22:10-23:50")
	noonDisabled := r.IntN(3) == 0
	return fmt.Sprintf(`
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
`, hold, elasticCU, latePeriod, noonDisabled)
}

func randomRevisions(r *rand.Rand, newCatalog func() string) []revision {
	first := worldSpan.From.Add(r.Int64N(int64(afterFirstRevision - worldSpan.From)))
	revisions := []revision{{at: first, yaml: newCatalog()}}
	for range r.IntN(4) {
		at := worldSpan.From.Add(r.Int64N(worldSpan.Seconds()))
		revisions = append(revisions, revision{at: max(at, afterFirstRevision), yaml: newCatalog()})
	}
	slices.SortFunc(revisions, func(a, b revision) int { return cmp.Compare(a.at, b.at) })
	return revisions
}

func randomFacts(r *rand.Rand) []fact {
	var facts []fact
	// These are the columns pool, queue, used_cu and actual_cu.
	for _, series := range []string{"q,a,%d,", "q,b,%d,", "q,unlisted,%d,", "q,,%d,", "q,,,%d", "p,,%d,", "p,,,%d"} {
		for minute := worldSpan.From; minute < worldSpan.To; {
			at := minute.Add(r.Int64N(civil.Minute))
			cu := pick(r, 0, 8, 10, 14, 30, 30, 64)
			facts = append(facts, fact{at: at, row: at.String() + "," + fmt.Sprintf(series, cu)})
			minute += civil.Minute * pick[civil.Instant](r, 1, 1, 2, 7, 45, 300)
		}
	}
	slices.SortFunc(facts, func(a, b fact) int { return cmp.Compare(a.at, b.at) })
	return facts
}

func rows(facts []fact) []string {
	var list []string
	for _, f := range facts {
		list = append(list, f.row)
	}
	return list
}

func (r revision) apply(t *testing.T, f *Fixture) {
	t.Helper()
	testenv.Check(t, f.TryApply(r.yaml, r.at))
}

// newLedgerWithoutFacts has all the world's revisions.
func (w world) newLedgerWithoutFacts(t *testing.T, flavor testenv.Flavor) *Fixture {
	f := New(t, flavor, worldOver)
	for _, revision := range w.revisions {
		revision.apply(t, f)
	}
	return f
}

// newLedger gets the whole world at once, and rates nothing.
func (w world) newLedger(t *testing.T, flavor testenv.Flavor) *Fixture {
	f := w.newLedgerWithoutFacts(t, flavor)
	f.MustImport(rows(w.facts)...)
	return f
}

// invoicesFromFacts returns the world's invoices as the facts give them, with no stored hour.
func (w world) invoicesFromFacts(t *testing.T) string {
	return w.newLedger(t, testenv.SQLite).JSON(worldMonths...)
}
