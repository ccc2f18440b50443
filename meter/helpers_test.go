package meter

import (
	"fmt"
	"strings"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/catalog/yamlfile"
)

// noon is 2026-03-02T12:00:00Z. Tests count minutes from it.
const noon civil.Instant = 1772452800

const (
	file OriginID = iota + 1
	firstSource
	secondSource
)

var ranks = Precedence{firstSource: 1, secondSource: 2}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func minute(n int) civil.Instant { return noon.Add(int64(n) * civil.Minute) }

func minutes(from, to int) civil.Span { return civil.Span{From: minute(from), To: minute(to)} }

// holding is a revision with the pool "etl", whose changes act at once.
func holding(at civil.Instant, hold string) catalog.Revision {
	text := `{currency: USD, timezone: UTC, pools: [
  {name: etl, sizing: plans, on_demand_price: 1, subscription: {cu: 8, price: 1}, hold: ` + hold + `}]}`
	return catalog.Revision{At: at, Catalog: must(must(yamlfile.Read("c.yaml", strings.NewReader(text))).Check(at, nil))}
}

var (
	history = catalog.NewHistory(holding(civil.Dawn, "3m"))
	etl     = history.Pool("etl")
)

// points reads a word for each minute from noon on: CUs, "." for nothing, "end", "absent" or "NaN".
func points(row string, from OriginID) []Point {
	var read []Point
	for i, word := range strings.Fields(row) {
		if word == "." {
			continue
		}
		cu, special := map[string]catalog.MilliCU{"end": Ended, "absent": Absent, "NaN": Unusable}[word]
		if !special {
			cu = must(ParseCU(word))
		}
		read = append(read, Point{At: minute(i), CU: cu, Provenance: Provenance{Origin: from}})
	}
	return read
}

func used(queue, row string, from OriginID) Series {
	return Series{Used, catalog.NameOf(queue), points(row, from)}
}

// row prints minutes, with "-" for a missing one.
func row(values []catalog.MilliCU) string {
	words := make([]string, len(values))
	for i, cu := range values {
		words[i] = fmt.Sprint(cu)
		if cu == Missing {
			words[i] = "-"
		}
	}
	return strings.Join(words, " ")
}

// storedHour is the facts of the hour from noon.
type storedHour struct{ Block }

func (s *storedHour) add(blocks []Block) (last Merged) {
	for _, block := range blocks {
		last = Merging{Ranks: ranks}.Merge(s.Block, block)
		s.Block = last.Block
	}
	return last
}

func (s *storedHour) used(count int) string {
	return row(Measure(nil, etl, []Block{s.Block}, minutes(0, count)).Used)
}
