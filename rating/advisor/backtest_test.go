package advisor_test

import (
	"flag"
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"poolmeter/catalog/civil"
	. "poolmeter/internal/ledger/ledgertest"
	"poolmeter/internal/ledger/revisions"
	"poolmeter/internal/testenv"
	"poolmeter/rating/advisor"
)

var allBacktests = flag.Bool("backtests", false, "run the slow back-tests too")

// backtest takes advice from windows of some days, and follows each through as many days after it.
type backtest struct {
	first          civil.Date
	days, stepDays civil.Date
	windows        int
	// windowOnly hides the use before each window. That after it is in the ledger, and must be ignored.
	windowOnly bool
}

type backtestResult struct {
	windows, held int
	// medianCover is in percent, and medianCost is over that of perfect foresight.
	medianCover, medianCost *big.Rat
}

func (b backtest) run(t *testing.T, f *Fixture) backtestResult {
	result := backtestResult{windows: b.windows}
	var covers, costs []*big.Rat
	for i := range civil.Date(b.windows) {
		start := b.first + i*b.stepDays
		window := civil.UTC.Dates(start, start+b.days-1)
		sequel := civil.UTC.Dates(start+b.days, start+2*b.days-1)
		outcome := simulate(t, f, b.advisedCatalog(t, f, window), sequel).Simulated
		records := recordsInMemory(t, f, sequel)
		foresight := testenv.Must(advisor.CostWithForesight(&records, sequel))
		if outcome.Shortfall.Covers(advisor.DefaultCoverPercent) {
			result.held++
		}
		covers = append(covers, outcome.Shortfall.CoveredPercent())
		costs = append(costs, new(big.Rat).Quo(outcome.Cost.Rat(), foresight.Rat()))
	}
	result.medianCover = median(covers)
	result.medianCost = median(costs)
	return result
}

func (b backtest) advisedCatalog(t *testing.T, f *Fixture, window civil.Span) string {
	if !b.windowOnly {
		return recommendedCatalog(advise(t, f, window))
	}
	records := recordsInMemory(t, f, window)
	return recommendedCatalog(&advisor.Review{
		Pools:    testenv.Must(advisor.Advise(&records, requestFor(window))),
		Now:      f.Now(),
		BaseYAML: testenv.Must(revisions.YAML(t.Context(), f.Ledger, 1)),
	})
}

func recommendedCatalog(review *advisor.Review) string {
	return testenv.Must(review.Catalog(review.Pools[0].Recommended()))
}

func median(values []*big.Rat) *big.Rat {
	slices.SortFunc(values, (*big.Rat).Cmp)
	sum := new(big.Rat).Add(values[(len(values)-1)/2], values[len(values)/2])
	return sum.Quo(sum, big.NewRat(2, 1))
}

func (r backtestResult) want(t *testing.T, leastHeld int, mostCost string) {
	t.Helper()
	got := fmt.Sprintf("the cover held in %d of %d at %s times foresight", r.held, r.windows, r.medianCost.FloatString(3))
	t.Log(got)
	if most, _ := new(big.Rat).SetString(mostCost); r.held < leastHeld || r.medianCost.Cmp(most) > 0 {
		t.Errorf("%s, want %d at %s", got, leastHeld, mostCost)
	}
}

// officeHours is 200 CUs by day from Monday to Friday, and else 100.
func officeHours(at civil.Instant) int {
	t := at.Time()
	if t.Weekday()%6 != 0 && t.Hour() >= 9 && t.Hour() < 18 {
		return 200
	}
	return 100
}

func TestTheCoverHoldsOnSyntheticUse(t *testing.T) {
	t.Parallel()
	first := civil.NewDate(2025, 9, 1)
	span := civil.UTC.Dates(first, first+12*7-1)
	random := rand.New(rand.NewPCG(1, 18))
	noisy := func(cu int) int { return cu * (950 + random.IntN(100)) / 1000 }
	week := func(at civil.Instant) int { return int((at - span.From) / (7 * civil.Day)) }
	burstsUntil := span.From
	for _, c := range []struct {
		name        string
		stepSeconds civil.Instant
		days        civil.Date
		use         func(civil.Instant) int
		mostCost    string
	}{
		{name: "flat", stepSeconds: 600, days: 28, mostCost: "1.1", use: func(civil.Instant) int { return noisy(500) }},
		{name: "short", stepSeconds: 600, days: 9, mostCost: "1.15", use: func(at civil.Instant) int {
			return noisy(officeHours(at))
		}},
		{name: "growing", stepSeconds: 600, days: 28, mostCost: "1.25", use: func(at civil.Instant) int {
			return noisy(officeHours(at) * (100 + 4*week(at)) / 100)
		}},
		{name: "shrinking", stepSeconds: 600, days: 28, mostCost: "1.25", use: func(at civil.Instant) int {
			return noisy(officeHours(at) * (200 - 5*week(at)) / 100)
		}},
		{name: "bursty", stepSeconds: 60, days: 28, mostCost: "1.2", use: func(at civil.Instant) int {
			if random.IntN(2000) == 0 {
				burstsUntil = at + 5*civil.Minute
			}
			if at < burstsUntil {
				return 600
			}
			return noisy(officeHours(at))
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			f := ledgerWithUse(t, plansPoolKeys, span, c.stepSeconds, c.use)
			test := backtest{first: first, days: c.days, stepDays: 9, windows: 4, windowOnly: true}
			test.run(t, f).want(t, 4, c.mostCost)
			if *allBacktests {
				test.windowOnly = false
				test.run(t, f).want(t, 4, c.mostCost)
			}
		})
	}
}

func catalogWithPool(keys string) string {
	return "currency: USD\ntimezone: UTC\npools: [{name: p, hold: 1h, on_demand_price: 0.077399, " + keys + "}]\n"
}

// ledgerWithUse has a pool p, in which queue a has all the use.
func ledgerWithUse(
	t *testing.T, poolKeys string, span civil.Span, stepSeconds civil.Instant, use func(civil.Instant) int,
) *Fixture {
	f := New(t, testenv.SQLite, now)
	f.MustApply(catalogWithPool(poolKeys), "2025-01-01T00:00:00Z")
	f.MustImport(rowsOfUse(span, stepSeconds, use)...)
	return f
}

func rowsOfUse(span civil.Span, stepSeconds civil.Instant, use func(civil.Instant) int) []string {
	var rows []string
	for at := span.From; at < span.To; at += stepSeconds {
		rows = append(rows, fmt.Sprintf("%s,p,a,%d,", at, use(at)))
	}
	return rows
}
