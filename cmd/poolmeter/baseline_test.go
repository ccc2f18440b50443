package main

import (
	"io"
	"math/big"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"poolmeter/catalog/civil"
	"poolmeter/internal/testenv"
)

// baseline is what users would build instead: a hypertable with a row for each sample.
// Its server is durable, and poolmeter shares it.
type baseline struct {
	b      *testing.B
	server *testenv.Postgres
	conn   *pgx.Conn
}

func newBaseline(b *testing.B) baseline {
	server := testenv.StartPostgres(b, testenv.Timescale)
	conn := testenv.Must(pgx.Connect(b.Context(), server.NewDatabase(b)))
	testenv.Must(conn.Exec(b.Context(), `CREATE EXTENSION timescaledb;
		CREATE TABLE samples (
			time timestamptz, pool text, queue text, used_cu double precision, PRIMARY KEY (pool, queue, time));
		SELECT create_hypertable('samples', 'time', create_default_indexes => false)`))
	return baseline{b, server, conn}
}

func (base baseline) copy(csv io.Reader) {
	testenv.Must(base.conn.PgConn().CopyFrom(base.b.Context(), csv, "COPY samples FROM STDIN (FORMAT csv, HEADER)"))
}

// aggregate sums each queue's use in span, and returns the total.
func (base baseline) aggregate(span civil.Span) (milliCU int64) {
	testenv.Check(base.b, base.conn.QueryRow(base.b.Context(), `SELECT round(1000 * sum(used))::bigint
		FROM (SELECT sum(used_cu) AS used FROM samples WHERE time >= $1 AND time < $2 GROUP BY pool, queue) AS queues`,
		span.From.Time(), span.To.Time()).Scan(&milliCU))
	return milliCU
}

// settle writes out what the last job left in the server's buffers, so that the next does not pay for it.
func (base baseline) settle() { base.server.Exec(base.b, "postgres", "CHECKPOINT") }

// discard empties the table, which the server would otherwise vacuum while poolmeter is being timed.
func (base baseline) discard() { testenv.Must(base.conn.Exec(base.b.Context(), "TRUNCATE samples")) }

// eachLedger runs a benchmark on the baseline's server, and on the embedded database.
func (base baseline) eachLedger(run func(b *testing.B, location string)) {
	base.b.Run("timescale", func(b *testing.B) { run(b, base.server.NewDatabase(b)) })
	base.b.Run("embedded", func(b *testing.B) { run(b, testenv.NewDatabase(b, testenv.SQLite)) })
}

// another returns a new ledger's location, on the same kind of database as the one given.
func (base baseline) another(b *testing.B, location string) string {
	if strings.Contains(location, "://") {
		return base.server.NewDatabase(b)
	}
	return testenv.NewDatabase(b, testenv.SQLite)
}

// sizeBytes is what a ledger or the baseline takes on disk, indexes included.
func sizeBytes(b *testing.B, location string) (bytes int64) {
	if !strings.Contains(location, "://") {
		return testenv.Must(os.Stat(location)).Size()
	}
	conn := testenv.Must(pgx.Connect(b.Context(), location))
	defer conn.Close(b.Context())
	const size = `SELECT sum(pg_total_relation_size(c.oid))::bigint
		FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
		WHERE relkind = 'r' AND (nspname IN ('poolmeter', 'public') OR relname LIKE '\_hyper\_%')`
	testenv.Check(b, conn.QueryRow(b.Context(), size).Scan(&bytes))
	return bytes
}

// usedMilliCU adds up an invoice's used CU-hours as thousandths of a CU in one minute.
func usedMilliCU(invoices string) (milliCU int64) {
	for _, row := range decode[[]invoiceJSON](invoices)[0].Chargeback {
		if hours, ok := new(big.Rat).SetString(row.Used); ok {
			whole, _ := new(big.Int).SetString(hours.Mul(hours, big.NewRat(60000, 1)).FloatString(0), 10)
			milliCU += whole.Int64()
		}
	}
	return milliCU
}

func timed(job func()) time.Duration { return testenv.Fastest(1, job)[0] }

// fastestOf makes three tries of something that times itself.
func fastestOf(try func() time.Duration) time.Duration { return min(try(), try(), try()) }

func ratio(a, b time.Duration) float64 { return float64(a) / float64(b) }
