package store

import (
	"encoding/binary"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"poolmeter/catalog/civil"
)

// copyData encodes rows in COPY's binary format. pgx's own CopyFrom needs another round trip for the columns' types.
func copyData(rows [][]any) []byte {
	data := []byte("PGCOPY\n\xff\r\n\x00\x00\x00\x00\x00\x00\x00\x00\x00")
	roomBytes := 0
	for _, row := range rows {
		roomBytes += rowBytes(row)
	}
	data = slices.Grow(data, roomBytes)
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
	// The size in bytes, one dimension, no nulls, the type, the length, and the first index.
	for _, word := range []uint32{0, 1, 0, pgtype.TextOID, uint32(len(values)), 1} {
		data = binary.BigEndian.AppendUint32(data, word)
	}
	for _, value := range values {
		data = appendBytes(data, value)
	}
	binary.BigEndian.PutUint32(data[start:], uint32(len(data)-start-4))
	return data
}
