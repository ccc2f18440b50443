package catalog

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"poolmeter/catalog/civil"
)

const sample = `currency: EUR
timezone: Europe/Berlin
accounts:
  - {name: Büro, currency: JPY, timezone: Asia/Tokyo, tax_percent: 10}
pools:
  - name: etl
    account: BÜRO
    sizing: queues
    max_cu: 128
    on_demand_price: 12345678.0000000001
    subscription: {cu: 32, price: 28.5}
    queues:
      - {name: 007, min_cu: 8, max_cu: 32, policies: [{period: 22-06, priority: 5}]}
  - name: grp
    sizing: plans
    on_demand_price: 0.07
    subscription: {cu: 10, price: 37}
    plans: [{name: peak, elastic_cu: 20}]
    schedules: [{name: noon, plan: peak, from: 2026-03-01, period: 11:00-12:10, days: [mon]}]
`

func TestDefaults(t *testing.T) {
	c := must(check(sample))
	want := &Pool{
		Name: NameOf("etl"), Account: "büro", Zone: must(civil.LoadZone("Asia/Tokyo")), Sizing: ByQueues,
		OnDemandPrice: 12345678_0000000001, // A float would lose the last digit.
		Subscription:  Subscription{CU: 32, Price: 28_5000000000, Until: civil.NoEnd},
		HoldSeconds:   300, Idle: IdleKeep, Headroom: Headroom{Percent: 25, MinCU: 4}, MinCU: 32, MaxCU: 128, StepCU: 16,
		Queues: []Queue{{
			Name: NameOf("007"), Purpose: Compute, Default: Policy{8, 32, 1},
			Policies: []TimedPolicy{{Period{22 * 60, 30 * 60}, Policy{8, 32, 5}}},
		}},
	}
	if diff := cmp.Diff(want, c.Pools[0], cmp.Comparer(func(a, b *civil.Zone) bool { return a == b })); diff != "" {
		t.Error(diff)
	}
	grp := c.Pools[1]
	got := fmt.Sprint(grp.Account, " ", grp.Zone, grp.Limits, c.Accounts[0].Currency.Digits(), c.Accounts[1].Currency.Digits())
	if want := "default Europe/Berlin {1000 5 5 20} 0 2"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestEverySpellingGivesTheSameCatalog(t *testing.T) {
	edit := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(sample) }
	want := must(check(sample))
	for name, text := range map[string]string{
		"BOM":     "\ufeff" + sample,
		"UTF-16":  must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sample)),
		"CRLF":    edit("\n", "\r\n"),
		"CR":      edit("\n", "\r"),
		"quoting": edit("128", `"128"`, "28.5", "'28.50'", "2026-03-01", `"2026/3/1"`, "22-06", `"22:00 - 06:00"`),
		"case":    edit("EUR", "eur", "sizing: plans", "sizing: Plans", "mon", "Monday"),
		"accents": edit("Büro", "Bu\u0308ro"),
		"markers": "---\n" + sample + "...\n---\n",
		"merges":  edit("{cu: 32,", "&s {cu: 32,", "{cu: 10,", "{<<: *s, cu: 10,"),
	} {
		if got, err := check(text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got another catalog, or the error %v", name, err)
		}
	}
}

func aliasBomb() string {
	text := "a0: &a0 [x, x]\n"
	for i := 1; i < 70; i++ {
		text += fmt.Sprintf("a%d: &a%d [*a%d, *a%d]\n", i, i, i-1, i-1)
	}
	return text
}

func TestBrokenFilesAndLimits(t *testing.T) {
	for name, c := range map[string][2]string{
		"empty":         {"# nothing\n", "the file is empty"},
		"two documents": {head + "---\n" + head, "line 3: a second YAML document"},
		"tab":           {head + "pools:\n\t- name: a", "line 4 is indented with a tab"},
		"a list":        {"- a", "expected keys with values"},
		"size":          {strings.Repeat("#", MaxFileBytes+1), "over the limit of 16 MiB"},
		"aliases":       {aliasBomb(), "over the limit of 4000000 values"},
		"endless alias": {"&a {<<: *a}", "over the limit of 4000000 values"},
		"queues":        {byQueues("max_cu: 64, queues: [" + strings.Repeat("a,", 10_001) + "]"), "queues has 10001 entries, over the limit of 10000"},
		"name":          {head + "accounts: [{name: " + strings.Repeat("é", 201) + "}]", "longer than the limit of 200 characters"},
		"exponent":      {byQueues("max_cu: 1e999999999"), "is not a number"},
		"Latin-1":       {head + "accounts: [{name: B\xfcro}]", "save the file as UTF-8"},
		"problems":      {head + "pools: [" + strings.Repeat("a,", 2000) + "]", "The check stopped at 1000 problems."},
	} {
		if _, err := check(c[0]); err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%s: got %.300v, want %s", name, err, c[1])
		}
	}
}

func FuzzCatalog(f *testing.F) {
	for _, seed := range []string{sample, head, "---", "&a {<<: *a}", "{<<: [a, [b]]}", head + "pools: [a, [b], ~]",
		byQueues("max_cu: 64, subscription: {cu: 16, price: 1, until: 9999-12-31}, prices: [{from: 1901-01-01, on_demand_price: 2}]")} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		c, err := check(text)
		if refusal, ok := err.(*Refusal); ok && refusal.Problems[0].Line < 1 { //nolint:errorlint // Check returns it bare.
			t.Fatalf("a problem has no line: %v", err)
		}
		if err != nil {
			return
		}
		for _, pool := range NewHistory(Revision{civil.Dawn, c}).Pools() {
			if len(pool.Life) != 1 || pool.Life[0].From != civil.Dawn {
				t.Fatalf("pool %s lives in %v", pool.Name, pool.Life)
			}
		}
	})
}

func FuzzPeriod(f *testing.F) {
	for _, seed := range []string{"00-09", "09:00-24:00", "22-06", "22-00", "0-24", "23:50 ~ 0:50", "24-00", "9-9"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		period, err := parsePeriod(text)
		if err != nil {
			return
		}
		again, err := parsePeriod(period.String())
		if minutes := period.EndMinute - period.StartMinute; minutes < 1 || minutes > minutesPerDay || err != nil || again != period {
			t.Fatalf("%q gives %#v, which reads back as %#v, %v", text, period, again, err)
		}
	})
}

func TestADenseFileIsRefusedBeforeItIsParsed(t *testing.T) {
	if _, err := Read("c.yaml", strings.NewReader("pools: ["+strings.Repeat("1,", maxEntries))); err == nil || !strings.Contains(err.Error(), "1500000 lines and entries") {
		t.Errorf("got %v", err)
	}
}
