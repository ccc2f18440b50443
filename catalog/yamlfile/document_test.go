package yamlfile_test

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/catalog/yamlfile"
	"poolmeter/internal/refusal"
	"poolmeter/internal/testenv"
)

const noPools = "currency: USD\ntimezone: UTC\n"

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

// queuesPool returns a catalog with the pool "etl", on one line and with some more keys.
func queuesPool(keys string) string {
	return noPools + "pools: [{name: etl, sizing: queues, on_demand_price: 1, " + keys + "}]\n"
}

func read(text string) (*yamlfile.Document, error) {
	return yamlfile.Read("c.yaml", strings.NewReader(text))
}

func check(text string) (*catalog.Catalog, error) {
	document, err := read(text)
	if err != nil {
		return nil, err
	}
	return document.Check(civil.Dawn, nil)
}

func TestDefaults(t *testing.T) {
	got := testenv.Must(check(sample))
	wantPool := &catalog.Pool{
		Name:          catalog.NameOf("etl"),
		Account:       "büro",
		Zone:          testenv.Must(civil.LoadZone("Asia/Tokyo")),
		Sizing:        catalog.ByQueues,
		OnDemandPrice: 12345678_0000000001, // A float would lose the last digit.
		Subscription:  catalog.Subscription{CU: 32, Price: 28_5000000000, Until: civil.NoEnd},
		HoldSeconds:   300,
		Idle:          catalog.IdleKeep,
		Headroom:      catalog.Headroom{Percent: 25, MinCU: 4},
		MinCU:         32,
		MaxCU:         128,
		StepCU:        16,
		Queues: []catalog.Queue{{
			Name:    catalog.NameOf("007"),
			Purpose: catalog.Compute,
			Default: catalog.Policy{MinCU: 8, MaxCU: 32, Priority: 1},
			Policies: []catalog.TimedPolicy{{
				Period: catalog.Period{StartMinute: 22 * 60, EndMinute: 30 * 60},
				Policy: catalog.Policy{MinCU: 8, MaxCU: 32, Priority: 5},
			}},
		}},
	}
	sameZone := cmp.Comparer(func(a, b *civil.Zone) bool { return a == b })
	if diff := cmp.Diff(wantPool, got.Pools[0], sameZone); diff != "" {
		t.Error(diff)
	}

	byPlans := got.Pools[1]
	wantLimits := catalog.Limits{ElasticCU: 1000, ElasticRatio: 5 * catalog.DecimalOne, Plans: 5, Schedules: 20}
	testenv.Equal(t, "the account", byPlans.Account, "default")
	testenv.Equal(t, "the zone", byPlans.Zone.String(), "Europe/Berlin")
	testenv.Equal(t, "the limits", byPlans.Limits, wantLimits)
	testenv.Equal(t, "an account's own currency", got.Accounts[0].Currency, catalog.Currency{Code: "JPY", Digits: 0})
	testenv.Equal(t, "the default account's", got.Accounts[1].Currency, catalog.Currency{Code: "EUR", Digits: 2})
}

func TestTheZoneIsKnownBeforeTheCheck(t *testing.T) {
	for text, want := range map[string]string{sample: "Europe/Berlin", "timezone: Mars": "UTC", "- a": "UTC"} {
		testenv.Equal(t, text, testenv.Must(read(text)).Zone().String(), want)
	}
}

func TestACurrencyInUseStaysAsItIs(t *testing.T) {
	const text = "currency: bgn\ntimezone: UTC\naccounts: [{name: a, currency: ISK}]"
	withdrawn := catalog.Currency{Code: "BGN", Digits: 2}
	withOtherDigits := catalog.Currency{Code: "ISK", Digits: 2}
	inUse := catalog.Currencies{"BGN": withdrawn, "ISK": withOtherDigits}

	got, err := testenv.Must(read(text)).Check(civil.Dawn, inUse)
	testenv.Check(t, err)
	testenv.Equal(t, "the catalog's", got.Currency, withdrawn)
	testenv.Equal(t, "the account's", got.Accounts[0].Currency, withOtherDigits)

	_, err = check(text)
	if err == nil || !strings.Contains(err.Error(), `"bgn" is not an ISO 4217`) {
		t.Errorf("without a ledger: got %v", err)
	}
}

func TestEverySpellingGivesTheSameCatalog(t *testing.T) {
	replace := func(oldAndNew ...string) string { return strings.NewReplacer(oldAndNew...).Replace(sample) }
	want := testenv.Must(check(sample))
	for name, text := range map[string]string{
		"BOM":     "\ufeff" + sample,
		"UTF-16":  testenv.Must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sample)),
		"CRLF":    replace("\n", "\r\n"),
		"CR":      replace("\n", "\r"),
		"quoting": replace("128", `"128"`, "28.5", "'28.50'", "2026-03-01", `"2026/3/1"`, "22-06", `"22:00 - 06:00"`),
		"case":    replace("EUR", "eur", "sizing: plans", "sizing: Plans", "mon", "Monday"),
		"accents": replace("Büro", "Bu\u0308ro"),
		"markers": "---\n" + sample + "...\n---\n",
		"merges":  replace("{cu: 32,", "&s {cu: 32,", "{cu: 10,", "{<<: *s, cu: 10,"),
	} {
		got, err := check(text)
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got another catalog, or the error %v", name, err)
		}
	}
}

// doublingAliases returns a short file that would be too large for any memory with its aliases written out.
func doublingAliases() string {
	text := "a0: &a0 [x, x]\n"
	for i := 1; i < 70; i++ {
		text += fmt.Sprintf("a%d: &a%d [*a%d, *a%d]\n", i, i, i-1, i-1)
	}
	return text
}

func TestBrokenFilesAndLimitsAreRefused(t *testing.T) {
	manyQueues := queuesPool("max_cu: 64, queues: [" + strings.Repeat("a,", 10_001) + "]")
	longName := noPools + "accounts: [{name: " + strings.Repeat("é", 201) + "}]"
	for name, test := range map[string]struct{ text, want string }{
		"empty":         {"# nothing\n", "the file is empty"},
		"two documents": {noPools + "---\n" + noPools, "line 3: a second YAML document"},
		"tab":           {noPools + "pools:\n\t- name: a", "line 4 is indented with a tab"},
		"a list":        {"- a", "expected keys with values"},
		"size":          {strings.Repeat("#", yamlfile.MaxFileBytes+1), "over the limit of 96 MiB"},
		"dense":         {"pools: [" + strings.Repeat("1,", 8_000_000), "over the limit of 8000000 lines and entries"},
		"aliases":       {doublingAliases(), "over the limit of 12000000 values"},
		"endless alias": {"&a {<<: *a}", "over the limit of 12000000 values"},
		"queues":        {manyQueues, "queues has 10001 entries, over the limit of 10000"},
		"name":          {longName, "longer than the limit of 200 characters"},
		"exponent":      {queuesPool("max_cu: 1e999999999"), "is not a number"},
		"Latin-1":       {noPools + "accounts: [{name: B\xfcro}]", "save the file as UTF-8"},
		"problems":      {noPools + "pools: [" + strings.Repeat("a,", 2000) + "]", "The check stopped at 1000 problems."},
	} {
		_, err := check(test.text)
		refused, ok := refusal.As(err)
		if !ok || refused.Kind != refusal.Invalid || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: got %.300v, want a refusal with %s", name, err, test.want)
		}
	}
}

func FuzzCatalog(f *testing.F) {
	f.Add(sample)
	f.Add(noPools)
	f.Add("---")
	f.Add("&a {<<: *a}")
	f.Add("{<<: [a, [b]]}")
	f.Add(noPools + "pools: [a, [b], ~]")
	f.Add(queuesPool("max_cu: 64, subscription: {cu: 16, price: 1, until: 9999-12-31}, " +
		"prices: [{from: 1901-01-01, on_demand_price: 2}]"))
	f.Fuzz(func(t *testing.T, text string) {
		checked, err := check(text)
		if list, ok := errors.AsType[*catalog.ProblemList](err); ok && list.Problems[0].Line < 1 {
			t.Fatalf("a problem has no line: %v", err)
		}
		if err != nil {
			return
		}
		for _, pool := range catalog.NewHistory(catalog.Revision{At: civil.Dawn, Catalog: checked}).Pools() {
			if len(pool.Life) != 1 || pool.Life[0].From != civil.Dawn {
				t.Fatalf("pool %s lives in %v", pool.Name, pool.Life)
			}
		}
	})
}
