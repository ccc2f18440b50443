package catalog

import (
	"strings"
	"testing"
)

const commented = `# Our pools.
currency: USD
timezone: UTC

pools:
  # The busy one.
  - name: etl          # since March
    sizing: queues
    max_cu: 64 # agreed with finance
    on_demand_price: 0.0570

    queues:
      - name: Reports
        max_cu: 32
        policies:
          - {period: "00-09", max_cu: 16}
`

func TestAnEditKeepsTheRestOfTheFile(t *testing.T) {
	queue := InPool("ETL").Item("queues", "reports")
	for name, c := range map[string]struct {
		edit     func(*Editor)
		old, new string
	}{
		"set":            {func(e *Editor) { e.Set(InPool("etl").Key("max_cu"), Whole(128)) }, "max_cu: 64", "max_cu: 128"},
		"remove nothing": {func(e *Editor) { e.Remove(InPool("etl").Key("subscription").Key("until")) }, "", ""},
		"remove a key":   {func(e *Editor) { e.Remove(queue.Key("max_cu")) }, "        max_cu: 32\n", ""},
		"remove an item": {func(e *Editor) { e.Remove(queue.Policy(Period{0, 540})) }, "\n          - {period: \"00-09\", max_cu: 16}", " []"},
		"replace an item": {func(e *Editor) {
			e.Set(queue.Policy(Period{0, 540}), Fields(Field{"period", Text("1-2")}, Field{"min_cu", Value{}}))
		}, `{period: "00-09", max_cu: 16}`, "{period: 1-2}"},
		"add a list": {func(e *Editor) {
			e.Add(InPool("etl").Key("prices"), Fields(Field{"from", Literal("2026-03-01")}, Field{"days", Texts("mon")}))
		}, "16}\n", "16}\n    prices:\n      - {from: 2026-03-01, days: [mon]}\n"},
	} {
		e := Edit(commented)
		c.edit(e)
		if got, want := must(e.Text()), strings.Replace(commented, c.old, c.new, 1); got != want {
			t.Errorf("%s: got\n%s\nwant\n%s", name, got, want)
		}
	}
}

func TestAnEditOfWhatIsSharedChangesOnePool(t *testing.T) {
	const shared = head + `pools:
  - &base
    name: a
    sizing: queues
    min_cu: &least 16
    max_cu: 64
    on_demand_price: 1
    queues: &queues
      - &queue {name: q, max_cu: 32}
  - <<: *base
    name: b
  - {<<: [*base], name: c, min_cu: *least, queues: *queues}
  - name: d
    <<: *base
    queues:
      - *queue # the same
`
	edits := []func(*Editor, Location){
		func(e *Editor, pool Location) { e.Set(pool.Key("min_cu"), Whole(32)) },
		func(e *Editor, pool Location) { e.Remove(pool.Key("min_cu")) },
		func(e *Editor, pool Location) { e.Set(pool.Item("queues", "q").Key("max_cu"), Whole(8)) },
		func(e *Editor, pool Location) { e.Remove(pool.Item("queues", "q")) },
		func(e *Editor, pool Location) {
			e.Add(pool.Key("queues"), Fields(Field{"name", Text("r")}, Field{"max_cu", Whole(1)}))
		},
		func(e *Editor, pool Location) { e.Remove(pool) },
	}
	before := must(check(shared))
	for i, edit := range edits {
		for _, edited := range before.Pools {
			e := Edit(shared)
			edit(e, InPool(edited.Name.Text))
			text := must(e.Text())
			after := must(check(text)).poolsByKey()
			for _, pool := range before.Pools {
				if samePool(pool, after[pool.Name.Key]) == (pool == edited) || strings.Contains(text, "!!") {
					t.Errorf("edit %d of pool %s is wrong for pool %s:\n%s", i, edited.Name, pool.Name, text)
				}
			}
		}
	}
}

func TestUsersTextStaysAString(t *testing.T) {
	for _, text := range []string{"null", "~", "<<", "*a", "&a b", "a: b", "a, b}", "[a]", "# a", "!!int 1", "007", "a\nb: c", "'", "- a", "数据"} {
		for _, source := range []string{commented, byQueues("max_cu: 16")} {
			e := Edit(source)
			e.Set(InPool("etl").Key("driver"), Literal(text))
			pool := entryOf(must(parseTree(must(e.Text()))), "pools").value.Content[0]
			if got := entryOf(pool, "driver").value; got.Value != text || isNull(got) {
				t.Errorf("%q became %q", text, got.Value)
			}
		}
	}
}

func TestAnEditOfWhatIsNotThereFails(t *testing.T) {
	for want, edit := range map[string]func(*Editor){
		`the catalog has no pools "x"`:             func(e *Editor) { e.Set(InPool("x").Key("max_cu"), Whole(1)) },
		`the catalog has no pools "etl" plans "p"`: func(e *Editor) { e.Remove(InPool("etl").Item("plans", "p")) },
		`currency is not a list`:                   func(e *Editor) { e.Add(Location{}.Key("currency"), Text("a")) },
	} {
		e := Edit(commented)
		edit(e)
		if _, err := e.Text(); err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
