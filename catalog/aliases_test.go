package catalog_test

import (
	"strings"
	"testing"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/testenv"
)

// pools returns a catalog with a pool on each line from line 4 on. Each argument follows a "name:".
func pools(names ...string) string {
	text := noPools + "pools:\n"
	for _, name := range names {
		text += "  - {sizing: queues, on_demand_price: 1, max_cu: 64, name: " + name + "}\n"
	}
	return text
}

// queues returns a catalog with a queue on each line from line 6 on. Each argument follows a "name:".
func queues(names ...string) string {
	lines := []string{"max_cu: 64, queues: ["}
	for _, name := range names {
		lines = append(lines, "{max_cu: 16, name: "+name+"},")
	}
	return queuesPool(append(lines, "]")...)
}

func TestANameBelongsToOnePoolOrQueue(t *testing.T) {
	runRules(t,
		rule("its own name", pools("a, formerly: [A, b]")),
		rule("listed", pools("a", "b, formerly: [A]"), `5: pool "b": formerly has "A", which also names pool "a"`),
		rule("claimed twice", queues("a, formerly: [x]", "b, formerly: [x]"),
			`7: pool "etl", queue "b": formerly has "x", which also names queue "a"`),
		rule("reserved", queues("a, formerly: [(idle)]"), `6: pool "etl", queue "a": formerly: "(idle)" is reserved`),
	)
}

func TestRulesOfRenaming(t *testing.T) {
	run := func(name string, s succession, want ...string) {
		t.Run(name, func(t *testing.T) { wantProblems(t, s.check(), want...) })
	}
	renamed := pools("new, formerly: [old]")
	run("needs no removal", succession{before: pools("old"), applied: renamed})
	run("and back", succession{before: renamed, applied: pools("old")})
	run("a former name before the rename", succession{before: pools("old"), applied: pools("old"), after: renamed})
	run("a name reused", succession{before: renamed, applied: pools("new", "old")},
		`4: pool "new": formerly makes "new" and "old" names of one pool, but this catalog lists both`)
	run("a merger", succession{before: queues("a", "b"), applied: queues("c, formerly: [a, b]")},
		`6: pool "etl", queue "c": formerly makes "a" and "b" names of one queue, but the revision of 2026-03-01`)
	run("another sizing", succession{before: withSchedules(), applied: pools("new, formerly: [grp]")},
		`4: pool "new": "grp" has sizing: plans and "new" has sizing: queues`)
}

func TestReplacingTheOnlyRevisionWithAFormerlyNeedsConsent(t *testing.T) {
	before := catalog.NewHistory(revision("03-01 00:00", queues("a")), revision("03-02 00:00", queues("b, formerly: [a]")))
	applied := revision("03-02 00:00", queues("b"))
	check := func(rules catalog.Succession) error {
		return read(queues("b")).Refuse(testenv.Must(rules.Check(before, before.With(applied), applied)))
	}
	wantProblems(t, check(catalog.Succession{}),
		`6: pool "etl", queue "b": it would lose what is on record under the name "a"`)
	wantProblems(t, check(catalog.Succession{AllowRemove: true}))
}

func TestARenameIsNoEditAndActsAtOnce(t *testing.T) {
	before := catalog.NewHistory(revision("03-01 00:00", queues("a")))
	text := strings.Replace(queues("b, formerly: [a, z]"), "name: etl", "name: New, formerly: [etl]", 1)
	applied := revision("03-02 10:20", text)
	after := before.With(applied)

	pool := after.Pool("etl")
	testenv.Equal(t, "pools", len(after.Pools()), 1)
	testenv.Equal(t, "its life", pool.Life, civil.Set{civil.Since(at("03-01 00:00"))})
	first := pool.At(at("03-01 00:00")).Pool
	testenv.Equal(t, "the names in the past", first.Name.Text+" "+first.Queues[0].Name.Text, "New b")
	testenv.Equal(t, "other changes", len(catalog.Changes(before, after, applied)), 0)
	var told []string
	for _, change := range catalog.NameChanges(before, after, applied) {
		told = append(told, change.Subject+": "+change.What)
	}
	testenv.Equal(t, "what apply says", told, []string{
		`pool "New": name etl → New`, `pool "New", queue "b": name a → b`, `pool "New", queue "b": also known as z`,
	})
	tried := before.InOwnNames(applied.Catalog).Pools[0]
	testenv.Equal(t, "the names in a what-if", tried.Name.Text+" "+tried.Queues[0].Name.Text, "etl a")
}

func TestAnAccountKeepsItsFirstNameUnderFormerly(t *testing.T) {
	accounts := func(items string) string { return noPools + "accounts: [" + items + "]\n" }
	runRules(t,
		rule("two former names", accounts("{name: c, formerly: [a, b]}"), `3: account "c": formerly takes only`),
		rule("one name twice", accounts("{name: a}, {name: a, formerly: [b]}"), `3: account "a": another account has`),
	)
	renamed := accounts("{name: new, formerly: [old]}")
	wantProblems(t, succession{before: accounts("{name: old}"), applied: renamed}.check())
	for _, lacksIt := range []string{"{name: new}", "{name: new, formerly: [NEW]}"} {
		wantProblems(t, succession{before: renamed, applied: accounts(lacksIt)}.check(),
			`3: account "new": "new" is a name of the account that was first called "old"`)
	}
}

func TestAQueueThatIsRemovedFromBeforeItsRenameKeepsItsName(t *testing.T) {
	history := catalog.NewHistory(
		revision("03-01 00:00", queues("a", "other")),
		revision("03-03 00:00", queues("b, formerly: [a]", "other")),
	).With(revision("03-02 00:00", queues("other")), revision("03-03 00:00", queues("other")))
	current := history.With().CurrentQueueName(catalog.NameOf("etl"), catalog.NameOf("a"))
	testenv.Equal(t, "its name", current.Text, "b")
}
