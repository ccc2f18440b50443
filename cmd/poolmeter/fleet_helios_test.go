package main

import (
	"bufio"
	"compress/gzip"
	"encoding/csv"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"poolmeter/catalog/civil"
	"poolmeter/internal/testenv"
)

const heliosTrace = "../../../shared/traces/helios-earth.csv.gz"

// heliosFleet is harder than a fleet: its pools are small and of every sizing, and its values have three decimals.
// Each queue follows one of the Helios trace's, from another day on, at another scale, and with noise of 3%.
type heliosFleet struct {
	pools int
	// shapes has the whole CUs in each minute, for each of the trace's queues.
	shapes [][]int64
}

const heliosQueuesPerPool = 5

func newHeliosFleet(b *testing.B, pools int) heliosFleet {
	file, err := os.Open(heliosTrace)
	if err != nil {
		b.Skip("the Helios trace is not beside the checkout")
	}
	defer file.Close()
	rows := testenv.Must(csv.NewReader(testenv.Must(gzip.NewReader(file))).ReadAll())
	byQueue := map[string][]int64{}
	for _, row := range rows[1:] {
		queue, used := row[2], row[3]
		byQueue[queue] = append(byQueue[queue], testenv.Must(strconv.ParseInt(used, 10, 64)))
	}
	f := heliosFleet{pools: pools}
	for _, queue := range slices.Sorted(maps.Keys(byQueue)) {
		f.shapes = append(f.shapes, byQueue[queue])
	}
	return f
}

func (f heliosFleet) layout() fleet { return fleet{pools: f.pools, queuesPerPool: heliosQueuesPerPool} }

func (f heliosFleet) samples(span civil.Span) float64 { return f.layout().samples(span) }

func (f heliosFleet) catalog(price int) string {
	sizings := []string{
		"sizing: queues\n  max_cu: 1024",
		"sizing: plans\n  plans: [{name: peak, elastic_cu: 256}]\n" +
			"  schedules: [{name: days, plan: peak, from: 2020-01-01, period: \"08:00-20:00\"}]",
		"sizing: usage",
	}
	var text strings.Builder
	text.WriteString("currency: USD\ntimezone: UTC\npools:\n")
	for queue := range f.layout().queues() {
		pool, name := f.layout().names(queue)
		sizing := sizings[queue/heliosQueuesPerPool%len(sizings)]
		if queue%heliosQueuesPerPool == 0 {
			fmt.Fprintf(&text, "- name: %s\n  %s\n  on_demand_price: 0.0%d\n", pool, sizing, price)
			text.WriteString("  subscription: {cu: 128, price: 28.5}\n  queues:\n")
		}
		limits := ""
		if strings.HasPrefix(sizing, "sizing: queues") {
			limits = ", max_cu: 64, policies: [{period: 08-20, max_cu: 128}]"
		}
		fmt.Fprintf(&text, "  - {name: %s, team: team-%d%s}\n", name, queue%7, limits)
	}
	return text.String()
}

func (f heliosFleet) milliCU(queue, minute int, random *rand.Rand) int64 {
	shape := f.shapes[queue%len(f.shapes)]
	whole := shape[(minute+queue/len(f.shapes)*24*60)%len(shape)]
	scalePerMille := int64(400 + queue*37%600)
	noisePer100k := 97_000 + random.Int64N(6_001)
	return whole * scalePerMille * noisePer100k / 100_000
}

func (f heliosFleet) writeInOrder(w io.Writer, span civil.Span) {
	var labels []string
	for queue := range f.layout().queues() {
		pool, name := f.layout().names(queue)
		labels = append(labels, ","+pool+","+name+",")
	}
	random := rand.New(rand.NewPCG(fleetSeed, 0))
	out := bufio.NewWriterSize(w, 1<<20)
	line := []byte("time,pool,queue,used_cu\n")
	for minute := range int(span.Seconds() / civil.Minute) {
		at := span.From.Add(int64(minute) * civil.Minute).String()
		for queue, label := range labels {
			milli := f.milliCU(queue, minute, random)
			line = append(append(line, at...), label...)
			line = append(appendCU(line, milli/10), byte('0'+milli%10), '\n')
			_, _ = out.Write(line) // The reader's count shows a failure.
			line = line[:0]
		}
	}
	_ = out.Flush()
}
