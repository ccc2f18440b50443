package main

import (
	"bufio"
	"fmt"
	"io"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"

	"poolmeter/catalog/civil"
	. "poolmeter/internal/ledger/ledgertest"
)

// fleet generates a catalog and usage from a seed.
// A value depends only on its queue and minute, so they can come in any order.
type fleet struct{ pools, queuesPerPool int }

const fleetSeed = 2026

var march = civil.Span{From: At("2026-03-01T00:00:00Z"), To: At("2026-04-01T00:00:00Z")}

func (f fleet) queues() int { return f.pools * f.queuesPerPool }

func (f fleet) samples(span civil.Span) float64 {
	return float64(int64(f.queues()) * span.Seconds() / civil.Minute)
}

func (f fleet) names(queue int) (pool, name string) {
	return fmt.Sprintf("pool-%05d", queue/f.queuesPerPool), fmt.Sprintf("queue-%02d", queue%f.queuesPerPool)
}

func (f fleet) catalog(price int) string {
	var b strings.Builder
	b.WriteString("currency: USD\ntimezone: UTC\npools:\n")
	for q := range f.queues() {
		pool, name := f.names(q)
		if q%f.queuesPerPool == 0 {
			fmt.Fprintf(&b, "- name: %s\n  sizing: queues\n  max_cu: 512\n  on_demand_price: 0.0%d\n", pool, price)
			b.WriteString("  subscription: {cu: 64, price: 28.5}\n  queues:\n")
			fmt.Fprintf(&b, "  - {name: %s, team: t0, max_cu: 32, policies: [{period: 08-20, max_cu: 64}]}\n", name)
		} else {
			fmt.Fprintf(&b, "  - {name: %s, team: t%d, max_cu: 32}\n", name, q%7)
		}
	}
	return b.String()
}

// centiCU has the shapes of real traces: a daily swell, jobs that come and go, idle spells, and noise in every minute.
func (fleet) centiCU(queue int, t civil.Instant) int64 {
	draw := func(periodSeconds civil.Instant, below uint64) int64 {
		random := rand.NewPCG(fleetSeed+uint64(queue)<<20+uint64(periodSeconds), uint64(t/periodSeconds))
		return int64(random.Uint64() % below)
	}
	if draw(90*civil.Minute, 8) == 0 {
		return 0
	}
	intoDay := int64(t+civil.Instant(queue%24)*civil.Hour) % civil.Day
	return 200 + min(intoDay, civil.Day-intoDay)/40 + 100*draw(17*civil.Minute, 14) + draw(civil.Minute, 120)
}

func appendCU(text []byte, centi int64) []byte {
	return append(strconv.AppendInt(text, centi/100, 10), '.', byte('0'+centi/10%10), byte('0'+centi%10))
}

// writeCSV writes a sample for each minute of span, in order of time or shuffled.
func (f fleet) writeCSV(w io.Writer, span civil.Span, shuffled bool) {
	f.writeRows(w, span, civil.Minute, shuffled)
}

func (f fleet) writeInOrder(w io.Writer, span civil.Span) { f.writeCSV(w, span, false) }

func (f fleet) writeRows(w io.Writer, span civil.Span, stepSeconds int64, shuffled bool) {
	var times, labels []string
	for t := span.From; t < span.To; t = t.Add(stepSeconds) {
		times = append(times, t.Time().Format(time.RFC3339))
	}
	for queue := range f.queues() {
		pool, name := f.names(queue)
		labels = append(labels, ","+pool+","+name+",")
	}
	rows := len(times) * len(labels)
	stride := 1
	if shuffled {
		stride = 27_644_437 // A prime visits every row once, far from the one before.
	}
	out := bufio.NewWriterSize(w, 1<<20)
	line := []byte("time,pool,queue,used_cu\n")
	for i := range rows {
		row := i * stride % rows
		step, queue := row/len(labels), row%len(labels)
		line = append(line, times[step]...)
		line = append(line, labels[queue]...)
		line = appendCU(line, f.centiCU(queue, span.From.Add(int64(step)*stepSeconds)))
		line = append(line, '\n')
		_, _ = out.Write(line) // The reader's count shows a failure.
		line = line[:0]
	}
	_ = out.Flush()
}

// piped returns what writeRows writes, without a file.
func (f fleet) piped(span civil.Span, stepSeconds int64, shuffled bool) io.Reader {
	r, w := io.Pipe()
	go func() {
		f.writeRows(w, span, stepSeconds, shuffled)
		_ = w.Close() // It cannot fail.
	}()
	return r
}

// answer is Prometheus' reply to a range query for usage.
func (f fleet) answer(start, end civil.Instant) []byte {
	const usageStepSeconds = 15
	text := []byte(`{"status":"success","data":{"resultType":"matrix","result":[`)
	for queue := range f.queues() {
		pool, name := f.names(queue)
		text = fmt.Appendf(text, `{"metric":{"pool":%q,"queue":%q},"values":[`, pool, name)
		for t := start; t <= end; t += usageStepSeconds {
			text = append(text, '[')
			text = strconv.AppendInt(text, int64(t), 10)
			text = append(text, `,"`...)
			text = appendCU(text, f.centiCU(queue, t.Floor(civil.Minute)))
			text = append(text, `"],`...)
		}
		text = append(text[:len(text)-1], "]},"...)
	}
	return append(text[:len(text)-1], "]}}"...)
}
