package main

import (
	"compress/gzip"
	"encoding/csv"
	"errors"
	"io"
	"os"
	"strings"
	"testing"

	. "poolmeter/internal/ledger/ledgertest"
	"poolmeter/internal/testenv"
)

// inProcess runs a command without the cost of starting one.
func inProcess(b *testing.B, now string, args ...string) string {
	var out strings.Builder
	a := &app{stdout: &out, stderr: io.Discard, clock: NewClock(At(now)).Now}
	root := a.root()
	root.SetArgs(args)
	testenv.Check(b, errors.Join(root.ExecuteContext(b.Context()), a.close()))
	return out.String()
}

func BenchmarkBillAgainstReadingTheFile(b *testing.B) {
	const trace, catalogFile = "../../../shared/traces/helios-earth.csv.gz", "../../../shared/cases/core/real-helios/2-catalog.yaml"
	if _, err := os.Stat(trace); err != nil {
		b.Skip("the Helios trace is not beside the checkout")
	}
	for b.Loop() {
		best := testenv.Fastest(9, func() {
			if out := inProcess(b, "2026-01-01T00:00:00Z", "bill", "-f", catalogFile, "--month", "2020-05", trace); !strings.Contains(out, "19,695.55") {
				b.Fatal(out)
			}
		}, func() {
			file := testenv.Must(os.Open(trace))
			defer file.Close()
			for rows := csv.NewReader(testenv.Must(gzip.NewReader(file))); ; {
				if _, err := rows.Read(); err != nil {
					return
				}
			}
		})
		b.ReportMetric(float64(best[0].Milliseconds()), "bill-ms")
		b.ReportMetric(float64(best[0])/float64(best[1]), "x-reading")
	}
}
