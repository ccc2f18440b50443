package catalog

import (
	"strings"
	"testing"
	"time"

	"poolmeter/catalog/civil"
)

const head = "currency: USD\ntimezone: UTC\n"

// byQueues and byPlans return a catalog with one pool on line 4. Each further argument is a line, from line 5 on.
func byQueues(lines ...string) string {
	return head + "pools:\n  - {name: etl, sizing: queues, on_demand_price: 1,\n    " + strings.Join(lines, "\n    ") + "}\n"
}

func byPlans(lines ...string) string {
	return head + "pools:\n  - {name: grp, sizing: plans, on_demand_price: 1,\n    " + strings.Join(lines, "\n    ") + "}\n"
}

// withSchedules puts each schedule on a line of its own, from line 6 on.
func withSchedules(schedules ...string) string {
	return byPlans("subscription: {cu: 10, price: 1}, plans: [{name: peak, elastic_cu: 20}], schedules: [", strings.Join(schedules, ",\n    ")+"]")
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// at reads a time of 2026 in UTC, such as "03-02 10:20".
func at(text string) civil.Instant {
	return civil.FromTime(must(time.Parse("2006-01-02 15:04", "2026-"+text)))
}

func check(text string) (*Catalog, error) {
	document, err := Read("c.yaml", strings.NewReader(text))
	if err != nil {
		return nil, err
	}
	return document.Check(at("03-01 00:00"))
}

func revision(when, text string) Revision { return Revision{at(when), must(check(text))} }

// wantProblems checks that err lists just these problems, in order. Each want is the start of one, from its line number on.
func wantProblems(t *testing.T, err error, wants ...string) {
	t.Helper()
	var got []string
	if err != nil {
		got = strings.Split(err.Error(), "\nc.yaml, line ")[1:]
	}
	ok := len(got) == len(wants) && (err == nil) == (len(wants) == 0)
	for i := 0; ok && i < len(wants); i++ {
		ok = strings.HasPrefix(got[i], wants[i])
	}
	if !ok {
		t.Errorf("got %v\nwant:\n%s", err, strings.Join(wants, "\n"))
	}
}
