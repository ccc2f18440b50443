package usagefile

import (
	"archive/zip"
	"bytes"
	"io"
	"slices"
	"strings"
	"testing"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/refusal"
	"poolmeter/internal/testenv"
	"poolmeter/meter"
)

// wantRefusalIfAny fails for an error that would reach a user as a fault of the server.
func wantRefusalIfAny(t *testing.T, err error) {
	t.Helper()
	if _, isRefusal := refusal.As(err); err != nil && !isRefusal {
		t.Fatalf("this is no refusal: %v", err)
	}
}

func FuzzJobs(f *testing.F) {
	f.Add("job_id,start,end,cu,queue,team,user,label:app\na,2026-03-02 10:00,2026-03-02 11:00,1.5,q,t,u,x\n"+
		"b,2026-03-02 10:00,,2,,,,\nb,2026-03-02 10:00,2026-03-02 10:30:15,2,,,,\n", "", "")
	f.Add("JobID|JobName|Partition|Account|User|Start|End|AllocCPUS|AllocTRES\n"+
		"7|a|b|batch|physics|u1|2026-03-02T10:00:00|2026-03-02T11:00:00|4|cpu=4,gres/gpu=2,mem=4G\n"+
		"7.batch|batch||physics||2026-03-02T10:00:00|2026-03-02T11:00:00|4|cpu=4\n"+
		"8_[1-3]|waits|batch|physics|u1|None|Unknown|4|\n", "gres/gpu", "2026-03-02 14:00")
	f.Add("JobID|Start|End|AllocCPUS|Suspended\n1|2026-03-01T10:00:00|2026-03-02T13:00:00|4|1-02:00:30\n"+
		"2|2026-03-02T10:00:00|Unknown|4|00:10:00\n", "", "")
	f.Fuzz(func(t *testing.T, text, tres, to string) {
		im := New(history, now, Options{Pool: "etl", TRES: tres, To: to})
		got := readInto(im, text)
		wantRefusalIfAny(t, got.err)
		if got.err != nil {
			return
		}
		for _, file := range im.Jobs() {
			for i, job := range file.Jobs {
				inOrder := i == 0 || meter.CompareJobs(file.Jobs[i-1], job) < 0
				inRange := job.CU >= 0 && job.CU <= catalog.MaxCU.Milli()
				inTime := job.From >= civil.Earliest && job.From <= job.To && job.To <= now+civil.Hour
				if !inOrder || !inRange || !inTime || job.ID == "" {
					t.Fatalf("job %d is %+v", i, job)
				}
			}
		}
	})
}

// FuzzWorkbook changes one part within the archive, since a change to the archive only breaks its checksum.
func FuzzWorkbook(f *testing.F) {
	book := saved(newBook(sheetHeader, cells{march(1, 0, 0), "etl", "a", 12.5}, cells{"2026-03-01T08:00Z", "etl", nil, 1}))
	archive := must(zip.NewReader(strings.NewReader(book), int64(len(book))))
	var parts []string
	for i, file := range archive.File {
		parts = append(parts, string(must(io.ReadAll(must(file.Open())))))
		if strings.HasPrefix(file.Name, "xl/") && !strings.Contains(file.Name, "theme") {
			f.Add(uint8(i), parts[i])
		}
	}
	f.Fuzz(func(t *testing.T, index uint8, content string) {
		changed := slices.Clone(parts)
		changed[int(index)%len(parts)] = content
		var packed bytes.Buffer
		writer := zip.NewWriter(&packed)
		for i, file := range archive.File {
			must(io.WriteString(must(writer.CreateHeader(&zip.FileHeader{Name: file.Name})), changed[i]))
		}
		testenv.Check(t, writer.Close())
		wantRefusalIfAny(t, read(Options{}, packed.String()).err)
	})
}

// billRows collects the rows of a bill.
type billRows []meter.BillRow

func (*billRows) StartFile(string)                  {}
func (*billRows) ZoneOf(meter.Resource) *civil.Zone { return civil.UTC }

func (rows *billRows) Add(row meter.BillRow) error {
	*rows = append(*rows, row)
	return nil
}

func FuzzBill(f *testing.F) {
	f.Add("ChargePeriodStart,ChargePeriodEnd,ResourceId,ChargeCategory,BilledCost,BillingCurrency,PricingQuantity\n" +
		"2026-03-01T00:00:00Z,2026-03-01T01:00:00Z,etl,Usage,12.5,USD,8E-7\n" +
		"2026-03-01T00:00:00Z,2026-04-01T00:00:00Z,NULL,Credit,\"-1,200.00\",USD,\n")
	f.Add("ChargePeriodStart;ResourceName;BilledCost\n2026-03-01;etl;1.234,50\n2026-03-02;etl;(3,5)\n")
	f.Add("ChargePeriodStart,ResourceName,BilledCost\n2026-03,etl,$5\n")
	f.Fuzz(func(t *testing.T, text string) {
		var rows billRows
		wantRefusalIfAny(t, ReadBill("bill.csv", strings.NewReader(text), Options{}, &rows))
		for _, row := range rows {
			if row.Empty() {
				t.Fatalf("a row has the period %v", row.Span)
			}
		}
	})
}
