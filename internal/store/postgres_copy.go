package store

import (
	"encoding/binary"
	"io"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"poolmeter/catalog/civil"
)

// This file writes the server's binary format. pgx's own CopyFrom needs another round trip for the columns' types, and
// its arrays take several times their size in garbage.

// copyReader encodes the rows of a COPY as they are read.
type copyReader struct {
	rows [][]any
	// encoded is the last row that was taken, and unread the rest of it.
	encoded, unread []byte
}

func newCopyReader(rows [][]any) io.Reader {
	const header, trailer = "PGCOPY\n\xff\r\n\x00\x00\x00\x00\x00\x00\x00\x00\x00", "\xff\xff"
	return io.MultiReader(strings.NewReader(header), &copyReader{rows: rows}, strings.NewReader(trailer))
}

func (r *copyReader) Read(into []byte) (int, error) {
	filled := 0
	for filled < len(into) && len(r.unread)+len(r.rows) > 0 {
		if len(r.unread) == 0 {
			r.encoded = appendRow(r.encoded[:0], r.rows[0])
			r.unread = r.encoded
			r.rows = r.rows[1:]
		}
		count := copy(into[filled:], r.unread)
		r.unread = r.unread[count:]
		filled += count
	}
	if filled == 0 && len(into) > 0 {
		return 0, io.EOF
	}
	return filled, nil
}

func appendRow(data []byte, row []any) []byte {
	data = binary.BigEndian.AppendUint16(data, uint16(len(row)))
	for _, value := range row {
		data = appendValue(data, value)
	}
	return data
}

// columnsOf returns an array for each column, which must hold text, times, bigints or bytes.
func columnsOf(rows [][]any) [][]byte {
	columns := make([][]byte, len(rows[0]))
	for i, first := range rows[0] {
		roomBytes := 0
		for _, row := range rows {
			roomBytes += rowBytes(row[i : i+1])
		}
		columns[i] = appendArrayHeader(make([]byte, 0, roomBytes), typeOf(first), len(rows))
		for _, row := range rows {
			columns[i] = appendValue(columns[i], row[i])
		}
	}
	return columns
}

func typeOf(value any) uint32 {
	switch value.(type) {
	case string:
		return pgtype.TextOID
	case civil.Instant:
		return pgtype.TimestamptzOID
	case int64:
		return pgtype.Int8OID
	}
	return pgtype.ByteaOID
}

func appendArrayHeader(data []byte, elementType uint32, length int) []byte {
	// One dimension, no nulls, the type, the length, and the first index.
	for _, word := range []uint32{1, 0, elementType, uint32(length), 1} {
		data = binary.BigEndian.AppendUint32(data, word)
	}
	return data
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
	case int16:
		return binary.BigEndian.AppendUint16(binary.BigEndian.AppendUint32(data, 2), uint16(value))
	case int32:
		return binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(data, 4), uint32(value))
	case []string:
		return appendTexts(data, value)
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

func appendTexts(data []byte, values []string) []byte {
	start := len(data)
	data = binary.BigEndian.AppendUint32(data, 0) // The size in bytes, which is known at the end.
	data = appendArrayHeader(data, pgtype.TextOID, len(values))
	for _, value := range values {
		data = appendBytes(data, value)
	}
	binary.BigEndian.PutUint32(data[start:], uint32(len(data)-start-4))
	return data
}
