package meter

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"poolmeter/catalog"
)

// receiver stores what is sent of queue a. Between requests it keeps the replicas only as JSON, as the ledger does.
type receiver struct {
	storedHour
	replicas []byte
}

func (r *receiver) receive(replica uint64, samples ...StreamedSample) {
	replicas := ActiveReplicas{}
	if r.replicas != nil {
		must(0, json.Unmarshal(r.replicas, &replicas))
	}
	series := Streamed{Pool: "etl", Queue: "a", Replica: replica, Samples: samples}
	latest, spare := replicas.Deduplicate(&Source{}, []Streamed{series}, Provenance{Origin: firstSource})
	for _, block := range latest {
		r.Block = Merging{Mode: Superseding, Ranks: ranks}.Merge(r.Block, block).Block
	}
	for _, block := range spare {
		r.Block = Merging{Mode: Filling, Ranks: ranks}.Merge(r.Block, block).Block
	}
	r.replicas = must(json.Marshal(replicas))
}

// scrapes reads samples such as "15:4 30:end", whose times are seconds from noon.
func scrapes(text string) []StreamedSample {
	var samples []StreamedSample
	for word := range strings.FieldsSeq(text) {
		seconds, value, _ := strings.Cut(word, ":")
		millis := int64(noon)*1000 + int64(must(ParseCU(seconds)))
		samples = append(samples, StreamedSample{Millis: millis, CU: points(value, 0)[0].CU})
	}
	return samples
}

func TestASentMinuteIsItsMeanHoweverItArrives(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for name, c := range map[string]struct{ sent, want string }{
		"a short job": {"5:60 20:60 35:0 50:0 65:60 80:60 95:0 110:0", "30 30 30 30 - -"},
		"a job whose series comes and goes": {
			"15:60 30:60 45:end 75:60 90:60 105:end 225:60 240:60 255:end", "30 30 - 30 - -",
		},
		"half up":                     {"10:0.001 20:0.002", "0.002 0.002 0.002 - - -"},
		"one scrape a minute":         {"30:4 90:end 210:5 270:6 330:end", "4 - - 5 6 -"},
		"a marker and then a value":   {"10:8 25:end 40:8 55:8", "6 8 8 8 - -"},
		"and then another marker":     {"10:8 25:end 40:8 55:end", "4 - - - - -"},
		"a marker in the next minute": {"10:8 25:end 40:8 55:8 70:end", "6 - - - - -"},
	} {
		for range 30 {
			var r receiver
			samples := scrapes(c.sent)
			for sent := 0; sent < len(samples); {
				// A request may begin with samples that were sent before.
				from := random.IntN(sent + 1)
				sent += 1 + random.IntN(len(samples)-sent)
				r.receive(1, samples[from:sent]...)
			}
			if got := r.used(6); got != c.want {
				t.Fatalf("%s: got %s, want %s", name, got, c.want)
			}
		}
	}
}

func TestRequestsOfOneMinuteMayOvertakeEachOther(t *testing.T) {
	var r receiver
	for _, sample := range scrapes("50:0 5:60 35:0 5:60 20:60") {
		r.receive(1, sample)
	}
	if got := r.used(1); got != "30" {
		t.Errorf("got %s", got)
	}
}

func TestAStandbyKeepsTheMeanWholeThroughAFailover(t *testing.T) {
	for name, lastWords := range map[string]string{"silent": "", "stale": "80:end"} {
		var r receiver
		first := scrapes("5:60 20:60 35:0 50:0 65:60 " + lastWords)
		for i := range 16 {
			if i < len(first) {
				r.receive(1, first[i])
			}
			cu := []catalog.MilliCU{60_000, 60_000, 0, 0}[i%4]
			r.receive(2, StreamedSample{Millis: (int64(noon) + 9 + 15*int64(i)) * 1000, CU: cu})
		}
		if got := r.used(5); got != "30 30 30 30 30" {
			t.Errorf("the first replica goes %s: got %s", name, got)
		}
	}
}

func TestLabelsThatKeepChangingAreNotAllRemembered(t *testing.T) {
	var r receiver
	for id := range uint64(50) {
		r.receive(id+1, scrapes("5:1")...)
	}
	if count := strings.Count(string(r.replicas), "Replica"); count != 1+maxStandbys {
		t.Errorf("%d replicas are remembered", count)
	}
}

func TestActiveReplicasOfFormat1StayReadable(t *testing.T) {
	// Replica 7 sent its last value at noon, and replica 0 stands for a series that has ended.
	for active, want := range map[string][]uint64{"7": {7, 8}, "0": {8, 7}} {
		r := receiver{replicas: []byte(`{"used a":{"Replica":` + active + `,"Millis":1772452800000}}`)}
		r.receive(8, scrapes("10:1")...)
		r.receive(7, scrapes("15:2")...)
		var replicas ActiveReplicas
		must(0, json.Unmarshal(r.replicas, &replicas))
		a := replicas["used a"]
		got := []uint64{a.ID, a.Standbys[len(a.Standbys)-1].ID}
		if !slices.Equal(got, want) {
			t.Errorf("after replica %s, the active one and the standby are %d", active, got)
		}
	}
}
