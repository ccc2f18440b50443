package yamlfile_test

import (
	"reflect"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"poolmeter/catalog"
	"poolmeter/catalog/yamlfile"
	"poolmeter/internal/refusal"
	"poolmeter/internal/testenv"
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

func edited(source string, edit func(*yamlfile.Editor)) (string, error) {
	editor := yamlfile.Edit(source)
	edit(editor)
	return editor.Text()
}

func field(key string, value yamlfile.Value) yamlfile.Field {
	return yamlfile.Field{Key: key, Value: value}
}

func TestAnEditKeepsTheRestOfTheFile(t *testing.T) {
	pool := yamlfile.InPool("ETL")
	queue := pool.Item("queues", "reports")
	policy := queue.Policy(catalog.TimedPolicy{Period: catalog.Period{StartMinute: 0, EndMinute: 9 * 60}})
	otherPolicy := yamlfile.Fields(field("period", yamlfile.Text("1-2")), field("min_cu", yamlfile.Value{}))
	price := yamlfile.Fields(field("from", yamlfile.Literal("2026-03-01")), field("days", yamlfile.Texts("mon")))

	for name, test := range map[string]struct {
		edit          func(*yamlfile.Editor)
		before, after string // the only text that changes
	}{
		"set": {
			edit:   func(e *yamlfile.Editor) { e.Set(pool.Key("max_cu"), yamlfile.Whole(128)) },
			before: "max_cu: 64",
			after:  "max_cu: 128",
		},
		"remove nothing": {
			edit: func(e *yamlfile.Editor) { e.Remove(pool.Key("subscription").Key("until")) },
		},
		"remove a key": {
			edit:   func(e *yamlfile.Editor) { e.Remove(queue.Key("max_cu")) },
			before: "        max_cu: 32\n",
		},
		"remove an item": {
			edit:   func(e *yamlfile.Editor) { e.Remove(policy) },
			before: "\n          - {period: \"00-09\", max_cu: 16}",
			after:  " []",
		},
		"replace an item": {
			edit:   func(e *yamlfile.Editor) { e.Set(policy, otherPolicy) },
			before: `{period: "00-09", max_cu: 16}`,
			after:  "{period: 1-2}",
		},
		"add a list": {
			edit:   func(e *yamlfile.Editor) { e.Add(pool.Key("prices"), price) },
			before: "16}\n",
			after:  "16}\n    prices:\n      - {from: 2026-03-01, days: [mon]}\n",
		},
	} {
		got := testenv.Must(edited(commented, test.edit))
		testenv.Equal(t, name, got, strings.Replace(commented, test.before, test.after, 1))
	}
}

func TestAnEditOfWhatIsSharedChangesOnePool(t *testing.T) {
	const shared = noPools + `pools:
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
	before := testenv.Must(check(shared))
	newQueue := yamlfile.Fields(field("name", yamlfile.Text("r")), field("max_cu", yamlfile.Whole(1)))
	for _, target := range before.Pools {
		pool := yamlfile.InPool(target.Name.Text)
		queue := pool.Item("queues", "q")
		for name, edit := range map[string]func(*yamlfile.Editor){
			"set a key":         func(e *yamlfile.Editor) { e.Set(pool.Key("min_cu"), yamlfile.Whole(32)) },
			"remove a key":      func(e *yamlfile.Editor) { e.Remove(pool.Key("min_cu")) },
			"set a queue's key": func(e *yamlfile.Editor) { e.Set(queue.Key("max_cu"), yamlfile.Whole(8)) },
			"remove a queue":    func(e *yamlfile.Editor) { e.Remove(queue) },
			"add a queue":       func(e *yamlfile.Editor) { e.Add(pool.Key("queues"), newQueue) },
			"remove the pool":   func(e *yamlfile.Editor) { e.Remove(pool) },
		} {
			text := testenv.Must(edited(shared, edit))
			if strings.Contains(text, "!!") {
				t.Errorf("%s of pool %s writes a tag:\n%s", name, target.Name, text)
			}
			after := testenv.Must(check(text))
			var changed []string
			for _, old := range before.Pools {
				if !reflect.DeepEqual(old, after.Pool(old.Name.Key)) {
					changed = append(changed, old.Name.Text)
				}
			}
			testenv.Equal(t, name+": the pools that changed", changed, []string{target.Name.Text})
		}
	}
}

func TestUsersTextStaysAString(t *testing.T) {
	texts := []string{
		"null", "~", "<<", "*a", "&a b", "a: b", "a, b}", "[a]", "# a", "!!int 1", "007", "a\nb: c", "'", "- a", "数据",
	}
	for _, text := range texts {
		for _, source := range []string{commented, queuesPool("max_cu: 16")} {
			written := testenv.Must(edited(source, func(e *yamlfile.Editor) {
				e.Set(yamlfile.InPool("etl").Key("driver"), yamlfile.Literal(text))
			}))
			var file struct{ Pools []struct{ Driver string } }
			testenv.Check(t, yaml.Unmarshal([]byte(written), &file))
			testenv.Equal(t, "the driver", file.Pools[0].Driver, text)
		}
	}
}

func TestAnEditOfWhatIsNotThereIsRefused(t *testing.T) {
	for want, edit := range map[string]func(*yamlfile.Editor){
		`the catalog has no pools "x"`: func(e *yamlfile.Editor) {
			e.Set(yamlfile.InPool("x").Key("max_cu"), yamlfile.Whole(1))
		},
		`the catalog has no pools "etl" plans "p"`: func(e *yamlfile.Editor) {
			e.Remove(yamlfile.InPool("etl").Item("plans", "p"))
		},
		`currency is not a list`: func(e *yamlfile.Editor) {
			e.Add(yamlfile.Location{}.Key("currency"), yamlfile.Text("a"))
		},
	} {
		_, err := edited(commented, edit)
		_, isRefusal := refusal.As(err)
		if !isRefusal || err.Error() != want {
			t.Errorf("got %v, want a refusal with %s", err, want)
		}
	}
}
