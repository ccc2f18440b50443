// Package ledgertest sets up a ledger on a real database and a clock that the test moves.
package ledgertest

import (
	"database/sql"
	"encoding/json"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"poolmeter/catalog/civil"
	"poolmeter/catalog/yamlfile"
	"poolmeter/exporter/report"
	"poolmeter/internal/ledger"
	"poolmeter/internal/ledger/billing"
	"poolmeter/internal/ledger/ingest"
	"poolmeter/internal/ledger/ratecache"
	"poolmeter/internal/ledger/revisions"
	"poolmeter/internal/ledger/upkeep"
	"poolmeter/internal/store"
	"poolmeter/internal/testenv"
	"poolmeter/meter"
	"poolmeter/meter/usagefile"
	"poolmeter/rating/invoice"
	schema "poolmeter/sql"
)

// At reads a time such as 2026-03-01T00:00:00Z.
func At(text string) civil.Instant {
	return civil.FromTime(testenv.Must(time.Parse(time.RFC3339, text)))
}

// Month reads a month such as 2026-03.
func Month(text string) civil.Month { return testenv.Must(civil.ParseMonth(text)) }

// Clock stands still until it is set.
type Clock struct{ seconds atomic.Int64 }

// NewClock returns a clock at a time.
func NewClock(t civil.Instant) *Clock {
	c := &Clock{}
	c.Set(t)
	return c
}

// Set moves the clock.
func (c *Clock) Set(t civil.Instant) { c.seconds.Store(int64(t)) }

// Now implements ledger.Clock.
func (c *Clock) Now() civil.Instant { return civil.Instant(c.seconds.Load()) }

// Fixture is a ledger whose helpers end the test on an error.
type Fixture struct {
	*ledger.Ledger
	Store    *store.Store
	Clock    *Clock
	Location string

	t testing.TB
}

var emptyLedger = testenv.Template{Prepare: func(t testing.TB, location string) {
	s, err := store.Open(t.Context(), location, store.Options{Create: true})
	testenv.Check(t, err)
	testenv.Check(t, s.Close())
}}

// New creates a ledger in a new database.
func New(t testing.TB, flavor testenv.Flavor, now string) *Fixture {
	t.Helper()
	return Open(t, emptyLedger.Copy(t, flavor), NewClock(At(now)), store.Options{})
}

// Open opens a ledger as another process would.
func Open(t testing.TB, location string, clock *Clock, options store.Options) *Fixture {
	t.Helper()
	options.Create = true
	s, err := store.Open(t.Context(), location, options)
	testenv.Check(t, err)
	t.Cleanup(func() { testenv.Check(t, s.Close()) })
	return &Fixture{Ledger: ledger.New(s, clock.Now), Store: s, Clock: clock, Location: location, t: t}
}

// TryApply applies a catalog from a time on, until the next revision.
func (f *Fixture) TryApply(yaml string, at civil.Instant) error {
	document, err := yamlfile.Read("catalog.yaml", strings.NewReader(yaml))
	if err != nil {
		return err
	}
	request := revisions.ApplyRequest{Document: document, At: &at, Author: "test", AllowRemove: true, Whole: true}
	_, err = revisions.Apply(f.t.Context(), f.Ledger, request)
	return err
}

// MustApply is TryApply for a catalog that keeps the rules.
func (f *Fixture) MustApply(yaml, at string) {
	f.t.Helper()
	testenv.Check(f.t, f.TryApply(yaml, At(at)))
}

// Header is the first row of a usage file.
const Header = "time,pool,queue,used_cu,actual_cu\n"

// TryImport imports a file's text.
func (f *Fixture) TryImport(csv string) (*meter.Imported, error) {
	history, err := f.Catalog(f.t.Context())
	if err != nil {
		return nil, err
	}
	files := usagefile.New(history, f.Now(), usagefile.Options{})
	defer files.Close()
	if err := files.Read("usage.csv", strings.NewReader(csv)); err != nil {
		return nil, err
	}
	imported, _, err := ingest.Import(f.t.Context(), f.Ledger, ingest.ImportRequest{Files: files, Author: "test"})
	return imported, err
}

// MustImport imports rows under Header.
func (f *Fixture) MustImport(rows ...string) *meter.Imported {
	f.t.Helper()
	imported, err := f.TryImport(Header + strings.Join(rows, "\n"))
	testenv.Check(f.t, err)
	return imported
}

// MustRate brings the rated hours up to now.
func (f *Fixture) MustRate() {
	f.t.Helper()
	testenv.Check(f.t, ratecache.RateAll(f.t.Context(), f.Ledger))
}

// MustClose closes a month for all accounts, and returns the new invoices with their detail.
func (f *Fixture) MustClose(month string) []*invoice.Invoice {
	f.t.Helper()
	request := billing.CloseRequest{Month: Month(month), Author: "test", Force: true}
	issued, _, err := billing.Close(f.t.Context(), f.Ledger, request)
	testenv.Check(f.t, err)
	return issued
}

// Show returns a month's invoices as users get them.
func (f *Fixture) Show(month string) report.Invoices {
	f.t.Helper()
	invoices, err := billing.Invoices(f.t.Context(), f.Ledger, billing.InvoiceQuery{Month: Month(month)})
	testenv.Check(f.t, err)
	return report.NewInvoices(invoices)
}

// JSON returns the invoices of some months, for comparing.
func (f *Fixture) JSON(months ...string) string {
	f.t.Helper()
	var all report.Invoices
	for _, month := range months {
		all = append(all, f.Show(month)...)
	}
	return string(testenv.Must(json.MarshalIndent(all, "", " ")))
}

// MustVerify fails the test if anything stored differs from what the facts give.
func (f *Fixture) MustVerify() {
	f.t.Helper()
	verified, err := upkeep.Verify(f.t.Context(), f.Ledger)
	testenv.Check(f.t, err)
	if verified.Count > 0 {
		f.t.Fatalf("verify: %s", strings.Join(verified.Differences, "\n"))
	}
}

// DB connects to the database directly.
func (f *Fixture) DB() *sql.DB {
	if strings.Contains(f.Location, "://") {
		return f.connect("pgx", f.Location+"&search_path=poolmeter")
	}
	return f.connect("sqlite", f.Location)
}

// SQL runs a statement that the ledger does not know of.
func (f *Fixture) SQL(statement string) error {
	_, err := f.DB().ExecContext(f.t.Context(), statement)
	return err
}

// Reader connects as a new role that has only the shipped grants.
func (f *Fixture) Reader(flavor testenv.Flavor) *sql.DB {
	server := testenv.SharedPostgres(f.t, flavor)
	database := strings.TrimPrefix(testenv.Must(url.Parse(f.Location)).Path, "/")
	role := "reader_" + database
	server.Exec(f.t, database, "CREATE ROLE "+role+" LOGIN")
	grants := testenv.WriteFile(f.t, "grants.sql", schema.Grants)
	testenv.Run(f.t, testenv.Program(f.t, "psql"), "-X", "-v", "role="+role, "-f", grants, f.Location)
	return f.connect("pgx", server.URL(role, database))
}

func (f *Fixture) connect(driver, location string) *sql.DB {
	db := testenv.Must(sql.Open(driver, location))
	f.t.Cleanup(func() { testenv.Check(f.t, db.Close()) })
	return db
}
