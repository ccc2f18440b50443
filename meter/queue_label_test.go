package meter

import (
	"strings"
	"testing"
)

func TestALostQueueLabel(t *testing.T) {
	renamed := answer("etl: 4 4 4 4 4 4")
	renamed.Series[0].ExportedQueue = "a"
	mended := answer("etl/a: 4 4 4 4 4 4")
	mended.Series[0].ExportedQueue = "a"
	for name, c := range map[string]struct {
		answer Answer
		lost   string // after each minute
	}{
		"all queues lose it":        {answer("etl/a: 4 4", "etl: . . 4 4 4 4"), "..xxxx"},
		"and get it back":           {answer("etl/a: 4 4 . . 4 4", "etl: . . 4 4"), "..xx.."},
		"one exporter of two":       {answer("etl/a: 4 4 . . . 4", "etl/b: 2 2 2 2 2 2", "etl: . . 4 4 4"), "..xxx."},
		"exported_queue from first": {renamed, "xxxxxx"},
		"copied back to queue":      {mended, "......"},
		"never any queue":           {answer("etl: 4 4 4 4 4 4"), "......"},
		"a total beside the queues": {answer("etl/a: 4 4 4 4 4 4", "etl: 5 5 5 5 5 5"), "......"},
		"an idle pool's total":      {answer("etl/a: 4 4", "etl: 4 4 0 0 0 0"), "......"},
	} {
		for _, size := range []int{1, 2, 6} {
			var stored storedHour
			var fault *Fault
			for from := 0; from < 6; from += size {
				batch := Screen(&Source{}, Used, minutes(from, from+size), c.answer, history)
				check := batch.LabelCheck(etl, fault, HasQueueUsage([]Block{stored.Block}))
				stored.add(batch.Of(etl, nil, nil).Facts([]Block{stored.Block}, Provenance{Origin: firstSource}))
				if check != nil {
					fault = check.Run([]Block{stored.Block})
				}
				if want := strings.HasSuffix(c.lost[:from+size], "x"); (fault != nil) != want {
					t.Errorf("%s, %d minutes at a time: after minute %d the fault is %+v", name, size, from+size, fault)
				}
			}
		}
	}
}
