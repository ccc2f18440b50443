package store

import (
	"bytes"
	"context"
	"encoding/binary"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"poolmeter/catalog/civil"
)

// bulkOrder lists the statements that the server gets for many rows at once, in the order in which it gets them.
// Each has a pool as its first argument, and a twin named ...InBulk: a COPY, one that takes each argument as an array,
// or one that takes an array of the pools whose other arguments are the same.
var bulkOrder = []string{
	"DeleteHeads", "AddBlock", "PutHead", "DeleteMinutes", "DeleteRuns", "DeleteTallies", "DeleteDaySums", "AddTally", "AddMinutes", "AddDaySum", "PutStale",
}

// maxBulkBytes bounds the memory of the rows that wait.
const maxBulkBytes = 4 << 20

// bulk holds rows until a statement needs to see them.
type bulk struct {
	rows  [][][]any // by position in bulkOrder
	bytes int
	// reached has each pool's last position. A row that would have to run before that must wait for the next round.
	reached map[string]int
}

// takes reports whether a row can join those that wait.
func (b *bulk) takes(position int, args []any) bool {
	last, seen := b.reached[args[0].(string)]
	return b.bytes < maxBulkBytes && (!seen || position > last || position == last && bulkOrder[position] != "PutStale")
}

func (b *bulk) add(position int, args []any) {
	if b.rows == nil {
		b.rows, b.reached = make([][][]any, len(bulkOrder)), map[string]int{}
	}
	b.rows[position], b.reached[args[0].(string)] = append(b.rows[position], args), position
	if name := bulkOrder[position]; name == "AddMinutes" || name == "AddDaySum" {
		// The next day's rows need not wait, since these three add to different tables.
		b.reached[args[0].(string)] = slices.Index(bulkOrder, "AddTally")
	}
	for _, arg := range args {
		switch arg := arg.(type) {
		case []byte:
			b.bytes += len(arg)
		case []int64:
			b.bytes += 8 * len(arg)
		default:
			b.bytes += 32
		}
	}
}

func (b *bulk) send(ctx context.Context, tx pgx.Tx, queries map[string]string) (err error) {
	waiting := b.rows
	*b = bulk{}
	for position, rows := range waiting {
		switch statement := queries[bulkOrder[position]+"InBulk"]; {
		case len(rows) == 0 || err != nil:
		case strings.HasPrefix(statement, "COPY"):
			_, err = tx.Conn().PgConn().CopyFrom(ctx, bytes.NewReader(copyData(rows)), statement)
		case strings.Contains(statement, "unnest"):
			_, err = tx.Exec(ctx, statement, columnsOf(rows)...)
		default:
			err = sendByTimes(ctx, tx, statement, rows)
		}
	}
	return err
}

// sendByTimes groups rows of a pool and some times by those times, so that the planner can leave out a hypertable's other chunks.
func sendByTimes(ctx context.Context, tx pgx.Tx, statement string, rows [][]any) error {
	pools := map[[4]civil.Instant][]string{}
	for _, row := range rows {
		var times [4]civil.Instant
		for i, arg := range row[1:] {
			times[i] = arg.(civil.Instant)
		}
		pools[times] = append(pools[times], row[0].(string))
	}
	var batch pgx.Batch
	for times, keys := range pools {
		args := []any{keys}
		for _, t := range times[:len(rows[0])-1] {
			args = append(args, t.Time())
		}
		batch.Queue(statement, args...)
	}
	return tx.SendBatch(ctx, &batch).Close()
}

func columnsOf(rows [][]any) []any {
	columns := make([]any, len(rows[0]))
	for i, first := range rows[0] {
		switch first.(type) {
		case string:
			columns[i] = column(rows, i, func(text string) string { return text })
		case civil.Instant:
			columns[i] = column(rows, i, civil.Instant.Time)
		default:
			columns[i] = column(rows, i, func(packed []byte) []byte { return packed })
		}
	}
	return columns
}

func column[From, To any](rows [][]any, i int, convert func(From) To) []To {
	values := make([]To, len(rows))
	for j, row := range rows {
		values[j] = convert(row[i].(From))
	}
	return values
}

// copyData encodes rows in COPY's binary format. pgx's own encoder takes each element of an array through an interface,
// which cost a sixth of an import.
func copyData(rows [][]any) []byte {
	data := []byte("PGCOPY\n\xff\r\n\x00\x00\x00\x00\x00\x00\x00\x00\x00")
	for _, row := range rows {
		data = binary.BigEndian.AppendUint16(data, uint16(len(row)))
		for _, value := range row {
			data = appendValue(data, value)
		}
	}
	return append(data, 0xff, 0xff)
}

var postgresEpoch = civil.FromTime(time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC))

func appendValue(data []byte, value any) []byte {
	switch value := value.(type) {
	case string:
		return appendBytes(data, value)
	case []byte:
		return appendBytes(data, value)
	case bool:
		return appendBool(data, value)
	case civil.Instant:
		return appendBigint(data, int64(value-postgresEpoch)*1_000_000)
	case []int64:
		return appendArray(data, pgtype.Int8OID, value, appendBigint)
	case []bool:
		return appendArray(data, pgtype.BoolOID, value, appendBool)
	case []string:
		return appendArray(data, pgtype.TextOID, value, appendBytes)
	}
	return appendBigint(data, value.(int64))
}

func appendBytes[T string | []byte](data []byte, value T) []byte {
	return append(binary.BigEndian.AppendUint32(data, uint32(len(value))), value...)
}

func appendBool(data []byte, value bool) []byte {
	if value {
		return appendBytes(data, "\x01")
	}
	return appendBytes(data, "\x00")
}

func appendBigint(data []byte, value int64) []byte {
	return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint32(data, 8), uint64(value))
}

func appendArray[T any](data []byte, elementType uint32, values []T, appendOne func([]byte, T) []byte) []byte {
	start := len(data)
	// The size in bytes, one dimension, no nulls, the type, the length, and the first index.
	for _, word := range []uint32{0, 1, 0, elementType, uint32(len(values)), 1} {
		data = binary.BigEndian.AppendUint32(data, word)
	}
	for _, value := range values {
		data = appendOne(data, value)
	}
	binary.BigEndian.PutUint32(data[start:], uint32(len(data)-start-4))
	return data
}
