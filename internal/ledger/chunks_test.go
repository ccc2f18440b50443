package ledger_test

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger/ingest"
	. "poolmeter/internal/ledger/ledgertest"
	"poolmeter/internal/ledger/upkeep"
	"poolmeter/internal/store"
	"poolmeter/internal/testenv"
	"poolmeter/meter"
)

type seriesName struct {
	pool, queue string
	kind        meter.Kind
}

// slot is the place of one value.
type slot struct {
	seriesName
	at civil.Instant
}

// row prints a value as a usage file has it.
func (s slot) row(cu catalog.MilliCU) string {
	if s.kind == meter.Actual {
		return fmt.Sprintf("%s,%s,%s,,%d", s.at, s.pool, s.queue, cu/1000)
	}
	return fmt.Sprintf("%s,%s,%s,%d,", s.at, s.pool, s.queue, cu/1000)
}

var mixedSeries = []seriesName{
	{pool: "q", queue: "a", kind: meter.Used},
	{pool: "q", queue: "b", kind: meter.Used},
	{pool: "q", kind: meter.Actual},
	{pool: "p", kind: meter.Used},
	{pool: "p", kind: meter.Actual},
}

// The ways in, by precedence.
const (
	byFile = iota
	byPoll
	byStream
)

// mixer sends facts to a ledger by every way in, and keeps in plain maps what it should then hold.
type mixer struct {
	*Fixture
	t       *testing.T
	r       *rand.Rand
	sources []*meter.Source
	values  map[slot]catalog.MilliCU
	ranks   map[slot]int
	// lastStreamed has the time of each series' newest streamed value.
	lastStreamed map[seriesName]civil.Instant
	// scrapes are the streamed samples that make up a minute's usage.
	scrapes map[slot]map[civil.Instant]catalog.MilliCU
}

func (m *mixer) value() catalog.MilliCU {
	return 1000 * pick[catalog.MilliCU](m.r, 0, 8, 10, 14, 30, 64)
}

func (m *mixer) expect(s slot, cu catalog.MilliCU, rank int) {
	if old, known := m.ranks[s]; !known || rank <= old {
		m.values[s] = cu
		m.ranks[s] = rank
	}
}

// recent returns whole minutes that are over, mostly the last few.
func (m *mixer) recent() civil.Span {
	maxAgeSeconds := pick[int64](m.r, 1, 1, 20*civil.Minute, 4*civil.Hour)
	to := m.Now().Add(-m.r.Int64N(maxAgeSeconds)).Floor(civil.Minute)
	minutes := pick[int64](m.r, 1, 2, 11, 70, 190)
	return civil.Span{From: to.Add(-minutes * civil.Minute), To: to}
}

// someSlots returns a few slots of each series, in order.
func (m *mixer) someSlots() (slots []slot) {
	for _, name := range mixedSeries {
		span := m.recent()
		for t := span.From; t < span.To; t += civil.Minute * pick[civil.Instant](m.r, 1, 3, 25) {
			second := pick[civil.Instant](m.r, 0, 59)
			if name.kind == meter.Used {
				second = 0 // Only a reading can lie within a minute.
			}
			slots = append(slots, slot{seriesName: name, at: t + second})
		}
	}
	return slots
}

func (m *mixer) importFile() {
	var list []string
	for _, s := range m.someSlots() {
		cu := m.value()
		list = append(list, s.row(cu))
		m.expect(s, cu, byFile)
	}
	m.MustImport(list...)
}

// poll answers for every series and minute, so that none ends.
func (m *mixer) poll() {
	fetched := ingest.Fetched{Source: m.sources[0], Kind: pick(m.r, meter.Used, meter.Actual), Span: m.recent()}
	for _, name := range mixedSeries {
		if name.kind != fetched.Kind {
			continue
		}
		raw := meter.RawSeries{Pool: name.pool, Queue: name.queue}
		for t := fetched.Span.From; t < fetched.Span.To; t += civil.Minute {
			cu := m.value()
			raw.Points = append(raw.Points, meter.RawPoint{At: t, CU: cu})
			m.expect(slot{seriesName: name, at: t}, cu, byPoll)
		}
		fetched.Answer.Series = append(fetched.Answer.Series, raw)
	}
	_, err := ingest.Record(m.t.Context(), m.Ledger, fetched, m.sources)
	testenv.Check(m.t, err)
}

func (m *mixer) stream() {
	var all []meter.Streamed
	for _, s := range m.someSlots() {
		cu := m.value()
		sent := s.at
		if s.kind == meter.Used {
			sent += 1 + civil.Instant(m.r.IntN(60))
		}
		samples := []meter.StreamedSample{{Millis: int64(sent) * 1000, CU: cu}}
		all = append(all, meter.Streamed{Kind: s.kind, Pool: s.pool, Queue: s.queue, Replica: 1, Samples: samples})
		counts := sent > m.lastStreamed[s.seriesName]
		if s.kind == meter.Used && m.lastStreamed[s.seriesName] <= s.at+civil.Minute {
			cu = m.addScrape(s, sent, cu)
			counts = true
		}
		// A late value only fills a gap.
		if _, known := m.values[s]; !known || counts {
			m.expect(s, cu, byStream)
		}
		m.lastStreamed[s.seriesName] = max(m.lastStreamed[s.seriesName], sent)
	}
	testenv.Check(m.t, ingest.Receive(m.t.Context(), m.Ledger, m.sources[1], all, m.sources))
}

// addScrape returns the minute's mean.
func (m *mixer) addScrape(s slot, sent civil.Instant, cu catalog.MilliCU) catalog.MilliCU {
	if m.scrapes[s] == nil {
		m.scrapes[s] = map[civil.Instant]catalog.MilliCU{}
	}
	if _, repeated := m.scrapes[s][sent]; !repeated {
		m.scrapes[s][sent] = cu
	}
	var sum catalog.MilliCU
	for _, scraped := range m.scrapes[s] {
		sum += scraped
	}
	return sum / catalog.MilliCU(len(m.scrapes[s]))
}

// pack has a deadline, since it would never end on an hour that has both a block and chunks.
func (m *mixer) pack() {
	ctx, cancel := context.WithTimeout(m.t.Context(), 30*time.Second)
	defer cancel()
	testenv.Check(m.t, ingest.PackFinishedHours(ctx, m.Ledger))
}

func (m *mixer) wantedRows(span civil.Span) (list []string) {
	for s, cu := range m.values {
		if span.Contains(s.at) {
			list = append(list, s.row(cu))
		}
	}
	slices.Sort(list)
	return list
}

// compare reads a span, alone or in a batch. A fact that is stored twice shows twice.
func (m *mixer) compare(span civil.Span) {
	var got []string
	testenv.Check(m.t, m.Store.Read(m.t.Context(), func(tx *store.Tx) error {
		read := tx.FactsIn
		if m.r.IntN(2) == 0 {
			read = tx.FactBatch([]store.Need{{Pool: "q", Span: span}, {Pool: "p", Span: span.Widen(civil.Hour)}}).FactsIn
		}
		for _, pool := range []string{"q", "p"} {
			for _, block := range testenv.Must(read(nil, catalog.Key(pool), span)).Blocks {
				got = append(got, rowsOfBlock(pool, block.Within(span))...)
			}
		}
		return nil
	}))
	slices.Sort(got)
	testenv.Equal(m.t, "facts", strings.Join(got, "\n"), strings.Join(m.wantedRows(span), "\n"))
}

func rowsOfBlock(pool string, block meter.Block) []string {
	var list []string
	for _, series := range block.Series {
		name := seriesName{pool: pool, queue: series.Queue.Text, kind: series.Kind}
		for _, point := range series.Points {
			list = append(list, slot{seriesName: name, at: point.At}.row(point.CU))
		}
	}
	return list
}

func TestChunksAndBlocksHoldWhatAPlainMapDoes(t *testing.T) {
	eachSeed(t, func(t *testing.T, flavor testenv.Flavor, r *rand.Rand) {
		m := &mixer{
			Fixture:      newWorld(r).newLedgerWithoutFacts(t, flavor),
			t:            t,
			r:            r,
			sources:      []*meter.Source{{Name: catalog.NameOf("polled")}, {Name: catalog.NameOf("pushed")}},
			values:       map[slot]catalog.MilliCU{},
			ranks:        map[slot]int{},
			lastStreamed: map[seriesName]civil.Instant{},
			scrapes:      map[slot]map[civil.Instant]catalog.MilliCU{},
		}
		m.Clock.Set(worldSpan.From.Add(r.Int64N(2 * civil.Day)))
		for range 80 {
			m.Clock.Set(m.Now().Add(pick[int64](r, 0, 17, 60, 60, 600, 2000)))
			pick(r, m.importFile, m.poll, m.poll, m.stream, m.stream, m.pack, m.MustRate)()
			m.compare(m.recent())
		}
		m.compare(civil.Always)
		m.MustVerify()

		// A restored ledger has the same facts, and has rated nothing.
		var backup bytes.Buffer
		testenv.Must(upkeep.Backup(t.Context(), m.Ledger, &backup))
		restored := New(t, testenv.SQLite, worldOver)
		testenv.Must(upkeep.Restore(t.Context(), restored.Ledger, &backup))
		want := restored.JSON(worldMonths...)
		m.Clock.Set(At(worldOver))
		testenv.Equal(t, "invoices, partly rated", m.JSON(worldMonths...), want)
		m.pack()
		m.MustRate()
		m.compare(civil.Always)
		testenv.Equal(t, "invoices, packed and rated", m.JSON(worldMonths...), want)
		m.MustVerify()
		var chunks int
		testenv.Check(t, m.DB().QueryRowContext(t.Context(), "SELECT count(*) FROM heads").Scan(&chunks))
		testenv.Equal(t, "chunks left", chunks, 0)
	})
}
