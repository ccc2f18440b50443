package rating_test

import (
	"slices"
	"testing"

	"poolmeter/catalog/civil"
	"poolmeter/scheduler"
)

func TestAMemoChangesNoRunEvenOfAChangedPlan(t *testing.T) {
	t.Parallel()
	var memo scheduler.RunMemo // All scenarios share it.
	eachScenario(t, func(t *testing.T, s *scenario) {
		d := newDice(uint64(s.now), 4)
		whole := s.load(t).Plan
		end := civil.Instant(d.instant(s.from, s.now))
		for range 40 {
			plan := whole
			plan.Stops = pick(d, whole.Stops, whole.Stops, nil)
			end += pick[civil.Instant](d, -600, -1, 1, 60, 170, 1440) * civil.Minute
			span := civil.Span{From: end - pick[civil.Instant](d, 0, 1, 26, 52, 53, 100)*civil.Hour, To: end}
			want := plan.Runs(span)
			plan.Memo = &memo
			if got := plan.Runs(span); !slices.Equal(got, want) {
				t.Fatalf("in %v, the memo gives\n%+v\nand the plan\n%+v", span, got, want)
			}
		}
	})
}
