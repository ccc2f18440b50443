package costs

import (
	"strings"
	"testing"

	"poolmeter/catalog/civil"
	"poolmeter/internal/refusal"
)

func FuzzRequest(f *testing.F) {
	f.Add("2026-03", "", "", "2026-02", "team,label:app", "team=bi\nkind=scan\nhour=2026-03-01T10:00Z")
	f.Add("", "2026-03-01", "5 March 2026", "", "day", "day=2026-03-02\nmonth=2026-03\nlabel:Cost Center=")
	today := civil.UTC.Date(1798761600)
	f.Fuzz(func(t *testing.T, month, from, to, against, by, where string) {
		request := Request{Month: month, From: from, To: to, Against: against, By: []string{by}}
		if where != "" {
			request.Where = strings.Split(where, "\n")
		}
		query, err := request.Query(today)
		if err != nil {
			if _, isRefusal := refusal.As(err); !isRefusal {
				t.Fatalf("this is no refusal: %v", err)
			}
			return
		}
		if query.Range.From >= query.Range.To {
			t.Fatalf("the range %v has no day", query.Range)
		}
		dimensions := query.By
		for _, filter := range query.Where {
			dimensions = append(dimensions, filter.Dimension)
		}
		// Links and messages name a dimension, and so it must read as itself.
		for _, dimension := range dimensions {
			if again, err := ParseDimension(string(dimension)); err != nil || again != dimension {
				t.Fatalf("the dimension %q reads as %q, %v", dimension, again, err)
			}
		}
	})
}
