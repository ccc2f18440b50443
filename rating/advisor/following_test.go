package advisor_test

import (
	"math/big"
	"regexp"
	"testing"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	. "poolmeter/internal/ledger/ledgertest"
	"poolmeter/internal/ledger/revisions"
	"poolmeter/internal/testenv"
	"poolmeter/rating/advisor"
)

func writablePieces(advice *advisor.Advice) []*advisor.Piece {
	var pieces []*advisor.Piece
	for _, topic := range allTopics {
		if piece := advice.Piece(topic); piece != nil && piece.Writable() {
			pieces = append(pieces, piece)
		}
	}
	return pieces
}

func TestWrittenCatalogsApplyAndCostWhatWasPromised(t *testing.T) {
	t.Parallel()
	written := map[advisor.Topic]bool{}
	eachSeed(t, *advisor.Seeds/2, func(t *testing.T, seed uint64) {
		f, _ := randomLedger(t, seed, 0)
		review := advise(t, f, twoWeeks)
		advice := review.Pools[0]
		for _, piece := range writablePieces(advice) {
			written[piece.Topic] = true
			text := testenv.Must(review.Catalog(piece))
			dryRun := revisions.ApplyRequest{Document: readCatalog(text), DryRun: true, Base: &review.BaseRevision}
			testenv.Must(revisions.Apply(t.Context(), f.Ledger, dryRun))
			switch piece.Topic {
			case advisor.OnSubscription:
				checkWrittenSubscription(t, f, text, advice.Subscription)
			case advisor.OnSchedules:
				checkWrittenReshaping(t, f, text, advice.Schedules)
			case advisor.OnPolicies:
				checkWrittenReshaping(t, f, text, advice.Policies)
			case advisor.OnPackage:
				t.Error("advice on a package is never written")
			}
		}
		if advice.Schedules != nil {
			checkSchedules(t, f, review)
		}
	})
	testenv.Equal(t, "topics written", len(written), len(allTopics))
}

func checkWrittenSubscription(t *testing.T, f *Fixture, text string, advice *advisor.Subscription) {
	t.Helper()
	switch {
	case advice.KeptMinCU > 0:
		pool := testenv.Must(readCatalog(text).Check(f.Now(), nil)).Pool("p")
		testenv.Equal(t, "min_cu", pool.MinCU, max(advice.KeptMinCU, advice.ToCU))
	case advice.Sizing == catalog.ByQueues && advice.UsefulCU == nil:
		cost := dollars(ratedCost(t, f, text, twoWeeks))
		testenv.Equal(t, "the cost with the subscription", cost.String(), advice.Best.Cost.String())
	}
}

func checkWrittenReshaping(t *testing.T, f *Fixture, text string, advice *advisor.Reshaping) {
	t.Helper()
	cost := dollars(ratedCost(t, f, text, advice.HeldOut.Span))
	testenv.Equal(t, "the cost with the "+string(advice.Topic), cost.String(), advice.HeldOut.Proposed.Cost.String())
}

// checkSchedules applies the advice, after which there must be nothing more to change.
func checkSchedules(t *testing.T, f *Fixture, review *advisor.Review) {
	t.Helper()
	advice := review.Pools[0]
	if latest := advice.Schedules.HeldOut.Proposed; !latest.Shortfall.Covers(advice.CoverPercent) {
		t.Errorf("%+v covers too little", latest)
	}
	earlier := advice.Schedules.Fitted.Proposed
	if bound := advice.Schedules.Foresight; earlier.Cost.Minor.Cmp(bound.Minor) < 0 {
		t.Errorf("%+v costs less than the lower bound of %s", earlier, bound)
	}
	testenv.Check(t, f.TryApply(testenv.Must(review.Catalog(&advice.Schedules.Piece)), f.Now()))
	testenv.Equal(t, "keep, once followed", advise(t, f, twoWeeks).Pools[0].Schedules.Keep, true)
}

// Between two pieces of advice the catalog changes: by the first of them, and for some seeds in its price too.
func TestFollowingAdviceTwiceNeverCostsMoreThanOnce(t *testing.T) {
	t.Parallel()
	followedTwice := 0
	eachSeed(t, *advisor.Seeds/2, func(t *testing.T, seed uint64) {
		f, _ := randomLedger(t, seed, 0)
		review := advise(t, f, twoWeeks)
		first := review.Pools[0].Piece(advisor.OnPolicies)
		if first == nil {
			first = review.Pools[0].Piece(advisor.OnSchedules)
		}
		once := testenv.Must(review.Catalog(first))
		if seed%3 == 0 {
			once = regexp.MustCompile(`, price: \d+`).ReplaceAllString(once, ", price: 90")
		}
		testenv.Check(t, f.TryApply(once, f.Now()))
		before := ratedCost(t, f, once, twoWeeks)

		review = advise(t, f, twoWeeks)
		for _, piece := range writablePieces(review.Pools[0]) {
			followedTwice++
			after := ratedCost(t, f, testenv.Must(review.Catalog(piece)), twoWeeks)
			if after.Cmp(before) >= 0 {
				t.Errorf("the %s raise the cost from %s to %s", piece.Topic, dollars(before), dollars(after))
			}
			if piece.Topic == advisor.OnSubscription {
				saved := dollars(before).Minus(dollars(after)).Rat()
				saved.Mul(saved, big.NewRat(730*civil.Hour, twoWeeks.Seconds()))
				testenv.Equal(t, "the monthly saving", piece.MonthlySaving.String(), dollars(saved).String())
			}
		}
	})
	if followedTwice == 0 {
		t.Error("no seed had advice to follow a second time")
	}
}
