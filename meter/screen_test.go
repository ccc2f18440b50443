package meter

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
)

// answer reads series such as "etl/a: 4 . NaN".
func answer(series ...string) (a Answer) {
	for _, text := range series {
		labels, values, _ := strings.Cut(text, ":")
		var raw RawSeries
		raw.Pool, raw.Queue, _ = strings.Cut(labels, "/")
		for _, point := range points(values, 0) {
			raw.Points = append(raw.Points, RawPoint{point.At, point.CU})
		}
		a.Series = append(a.Series, raw)
	}
	return a
}

// poll stores an answer's first six minutes, in batches of a size.
func (s *storedHour) poll(source Source, a Answer, size int) (last *Batch) {
	for from := 0; from < 6; from += size {
		last = Screen(&source, Used, minutes(from, from+size), a, history)
		if last.Concerns(etl) {
			s.add(last.Of(etl, nil, nil).Facts([]Block{s.Block}, Provenance{Origin: firstSource}))
		}
	}
	return last
}

func TestScreening(t *testing.T) {
	repeating := answer("etl/a: 4 4")
	repeating.LookbackSeconds = 5 * civil.Minute
	for name, c := range map[string]struct {
		source           Source
		answer           Answer
		want             string
		dropped, doubled int64
	}{
		"replicas are never summed": {
			answer: answer("etl/a: 64 64 .", "ETL/A: 64 60 64"),
			want:   "64 64 64 64 64 -", doubled: 1,
		},
		"bad values": {
			answer: answer("etl/a: NaN NaN", "etl/b: 2 2"),
			want:   "2 2 2 2 - -", dropped: 1,
		},
		"a bad value ends nothing": {
			answer: answer("etl/a: 4 NaN 5"),
			want:   "4 4 5 5 5 -", dropped: 1,
		},
		"bad labels": {
			answer: answer("elt/a: 1", "/a: 1", "etl/(idle): 1", "etl/b: 2"),
			want:   "2 2 2 - - -", dropped: 3,
		},
		"a queue leaves": {
			answer: answer("etl/a: 4", "etl/b: 2 2"),
			want:   "6 2 2 2 - -",
		},
		"the pool leaves": {
			answer: answer("etl/a: 4"),
			want:   "4 4 4 - - -",
		},
		"no hold on a lookback": {
			answer: repeating,
			want:   "4 4 - - - -",
		},
		"absent: zero": {
			source: Source{AbsentIsZero: true},
			answer: answer("etl/a: 4 . . 5"),
			want:   "4 0 0 5 0 0",
		},
		"another source's pool": {
			source: Source{Pools: map[catalog.Key]bool{"x": true}},
			answer: answer("etl/a: 4"),
			want:   "- - - - - -",
		},
	} {
		for _, size := range []int{1, 2, 6} {
			var stored storedHour
			batch := stored.poll(c.source, c.answer, size)
			if got := stored.used(6); got != c.want {
				t.Errorf("%s, %d minutes at a time: got %s, want %s", name, size, got, c.want)
			}
			countsRight := batch.Dropped == c.dropped && batch.Doubled == c.doubled
			warnsRight := (batch.Warning != "") == (c.dropped+c.doubled > 0)
			if size == 6 && (!countsRight || !warnsRight) {
				t.Errorf("%s: dropped %d, doubled %d, warning %q", name, batch.Dropped, batch.Doubled, batch.Warning)
			}
		}
	}
}

// quarters reads series such as "etl/a: 4 4 . 0", with four points to a minute, from a source like Prometheus.
func quarters(series ...string) Answer {
	a := answer(series...)
	a.PointsPerMinute = 4
	a.LookbackSeconds = 5 * civil.Minute
	for _, raw := range a.Series {
		for i, point := range raw.Points {
			raw.Points[i].At = noon + (point.At-noon)/4
		}
	}
	return a
}

func TestAPolledMinuteIsItsMean(t *testing.T) {
	const idle, steady = " . . . .", " 8 8 8 8"
	for name, c := range map[string]struct {
		answer Answer
		want   string
	}{
		"a short job":               {quarters("etl/a: 60 60 0 0"), "30 - - - - -"},
		"whose series is then gone": {quarters("etl/a: . 60 60 . . 60 60 ."), "30 30 - - - -"},
		"a pod takes over":          {quarters("etl/a: 8 8 8 .", "etl/a: . . 8 8"), "8 - - - - -"},
		"one bad scrape":            {quarters("etl/a: 8 NaN 8 8"), "8 - - - - -"},
		"an outage within the hold": {
			quarters("etl/a:" + steady + " 8 . . ." + idle + idle + steady + steady), "8 2 8 8 8 8",
		},
		"an outage beyond it": {quarters("etl/a:" + steady + idle + idle + idle + idle + steady), "8 - - - - 8"},
	} {
		for _, size := range []int{1, 2, 6} {
			var stored storedHour
			stored.poll(Source{}, c.answer, size)
			if got := stored.used(6); got != c.want {
				t.Errorf("%s, %d minutes at a time: got %s, want %s", name, size, got, c.want)
			}
		}
	}
}

func TestASourceNeverCutsShortAFilesSample(t *testing.T) {
	live := answer("etl/a: 4", "etl/b: 0 0")
	for _, value := range []string{"4", "9"} {
		imported := Split([]Series{used("a", value, file)})
		for _, size := range []int{1, 6} {
			var fileFirst, fileLast storedHour
			fileFirst.add(imported)
			fileFirst.poll(Source{}, live, size)
			fileLast.poll(Source{}, live, size)
			merged := fileLast.add(imported)
			want := strings.Repeat(value+" ", 3) + "0"
			if fileFirst.used(4) != want || fileLast.used(4) != want || merged.Changed[Used].Empty() {
				t.Errorf("%d minutes at a time: got %s and %s, changed in %v; want %s",
					size, fileFirst.used(4), fileLast.used(4), merged.Changed, want)
			}
		}
	}
}

func TestQueuesOverTheLimitAreDropped(t *testing.T) {
	var series []string
	for i := range catalog.MaxQueuesPerPool + 1 {
		series = append(series, fmt.Sprintf("etl/q%d: 1", i))
	}
	batch := Screen(&Source{}, Used, minutes(0, 1), answer(append(series, "etl: 1")...), history)
	if batch.Dropped != 1 || !strings.Contains(batch.Warning, `"q10000" is over the limit of 10000 queues`) {
		t.Errorf("dropped %d: %s", batch.Dropped, batch.Warning)
	}
}

// clockPoller reads as many CUs as minutes have passed since noon.
type clockPoller struct{ Poller }

func (clockPoller) Poll(_ context.Context, _ Kind, span civil.Span) (Answer, error) {
	point := RawPoint{At: span.From, CU: catalog.CU((span.From - noon) / civil.Minute).Milli()}
	return Answer{Series: []RawSeries{{Points: []RawPoint{point}}}}, nil
}

func TestAMinuteIsReadAtItsEnd(t *testing.T) {
	for _, c := range []struct {
		kind                      Kind
		delay, shift, read, isDue int64 // minutes
	}{
		{kind: Used, read: 1, isDue: 1},
		{kind: Used, delay: 5, read: 1, isDue: 6},
		{kind: Used, shift: 2, read: 3, isDue: 3},
		{kind: Used, delay: 5, shift: 2, read: 3, isDue: 6},
		{kind: Actual, delay: 5, shift: 2, read: 0, isDue: 0},
	} {
		source := Source{Poller: clockPoller{}, DelaySeconds: c.delay * civil.Minute, ShiftSeconds: c.shift * civil.Minute}
		got := must(source.Fetch(t.Context(), c.kind, minutes(0, 1))).Series[0].Points[0]
		if got != (RawPoint{noon, catalog.CU(c.read).Milli()}) || source.DueAfter(c.kind) != c.isDue*civil.Minute {
			t.Errorf("%+v: got %+v, due after %d s", c, got, source.DueAfter(c.kind))
		}
	}
}
