package ledger_test

import (
	"testing"

	. "poolmeter/internal/ledger/ledgertest"
	"poolmeter/internal/testenv"
)

func TestCausesTellChangesApart(t *testing.T) {
	// 64 CUs on demand at 0.05, of which each of two queues uses 16. July and August both have 744 hours.
	const july = `{currency: USD, timezone: UTC, pools: [{name: etl, sizing: queues, min_cu: 64, max_cu: 64, hold: 24h,
  on_demand_price: 0.05, queues: [{name: a, team: bi, max_cu: 16}, {name: b, team: ml, max_cu: 16}]}]}`
	steady := map[string]int{"a": 16, "b": 16}
	for name, august := range map[string]struct {
		catalog string
		usedCU  map[string]int
		want    []string
	}{
		"use": {
			catalog: july,
			usedCU:  map[string]int{"a": 24, "b": 0},
			want:    []string{"bi|892.80 [{use 297.60}]", "ml|0.00 [{use -595.20}]", "(idle)|1488.00 [{idle 297.60}]"},
		},
		"price": {
			catalog: replaced(july, "0.05", "0.06"),
			usedCU:  steady,
			want:    []string{"bi|714.24 [{price 119.04}]", "ml|714.24 [{price 119.04}]", "(idle)|1428.48 [{price 238.08}]"},
		},
		"idle capacity that the queues bear": {
			catalog: replaced(july, "hold:", "idle: by-usage, hold:"),
			usedCU:  steady,
			want:    []string{"bi|1190.40 [{idle 595.20}]", "ml|1190.40 [{idle 595.20}]", "(idle)|0.00 [{idle -1190.40}]"},
		},
		"a subscription": {
			catalog: replaced(july, "hold:", "subscription: {cu: 32, price: 18.6}, hold:"),
			usedCU:  steady,
			want: []string{
				"bi|446.40 [{capacity-mix -148.80}]",
				"ml|446.40 [{capacity-mix -148.80}]",
				"(idle)|892.80 [{capacity-mix -297.60}]",
			},
		},
		"a queue changes teams, and grows": {
			catalog: replaced(july, "team: ml", "team: bi"),
			usedCU:  map[string]int{"a": 16, "b": 20},
			want: []string{
				"bi|1339.20 [{team-change 595.20} {use 148.80}]",
				"ml|0.00 [{team-change -595.20}]",
				"(idle)|1041.60 [{idle -148.80}]",
			},
		},
		"one queue goes, and another comes": {
			catalog: replaced(july, "name: b, team: ml", "name: c, team: ops"),
			usedCU:  map[string]int{"a": 16, "c": 16},
			want: []string{
				"bi|595.20 []",
				"ml|0.00 [{queue-removed -595.20}]",
				"ops|595.20 [{queue-added 595.20}]",
				"(idle)|1190.40 []",
			},
		},
		"usage goes missing": {
			catalog: july,
			want: []string{
				"bi|0.00 [{use -595.20}]",
				"ml|0.00 [{use -595.20}]",
				"(idle)|0.00 [{idle -1190.40}]",
				"(unmetered)|2380.80 [{unmetered 2380.80}]",
			},
		},
	} {
		f := New(t, testenv.SQLite, "2026-09-10T00:00:00Z")
		f.MustApply(july, "2026-07-01T00:00:00Z")
		f.MustApply(august.catalog, "2026-08-01T00:00:00Z")
		for queue, cu := range steady {
			f.MustImport(daily(queue, cu, "2026-07-01", "2026-08-01")...)
		}
		for queue, cu := range august.usedCU {
			f.MustImport(daily(queue, cu, "2026-08-01", "2026-09-01")...)
		}
		testenv.Equal(t, name, answer(t, f, "month=2026-08 against=2026-07 by=team"), august.want)
	}
}

func TestAShorterMonthAndACreditAreCausesOfTheirOwn(t *testing.T) {
	f := newCostLedger(t, testenv.SQLite)
	creditTwenty(t, f, "2026-04", "bi")
	testenv.Equal(t, "bi", answer(t, f, "month=2026-04 against=2026-03 where=team=bi"),
		[]string{"1052.00 [{use 500.40} {manual -20.00} {month-length 16.00}]"})
}
