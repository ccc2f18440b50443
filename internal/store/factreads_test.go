package store

import (
	"testing"

	"poolmeter/catalog/civil"
)

func TestReadingAheadAsksForNoMoreThanItCanKeep(t *testing.T) {
	day := civil.Span{From: 20_000 * civil.Day, To: 20_001 * civil.Day}
	nextDay := civil.Span{From: day.To, To: day.To + civil.Day}
	for bytesPerHour, wantSeconds := range map[int]int64{1 << 10: 16 * civil.Day, 1 << 20: 8 * civil.Hour} {
		last := &loadedRows{pool: "etl", span: day}
		for hour := range civil.UTC.Hours(day) {
			last.rows = append(last.rows, factRow{Span: hour, packed: make([]byte, bytesPerHour)})
		}
		tx := &Tx{readAhead: last}
		if got := tx.secondsAhead("etl", nextDay); got != wantSeconds {
			t.Errorf("after hours of %d bytes it reads %d seconds ahead, want %d", bytesPerHour, got, wantSeconds)
		}
	}
}
