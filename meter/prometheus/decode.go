package prometheus

import (
	"errors"
	"fmt"
	"io"

	"github.com/go-faster/jx"

	"poolmeter/catalog/civil"
	"poolmeter/meter"
)

// reply is what poolmeter needs of the JSON that the HTTP API returns.
type reply struct {
	status, problem, version string
	warnings                 []string
	series                   []meter.RawSeries
}

// decodeReply reads the JSON as a stream, and the values from their digits.
func decodeReply(body io.Reader) (reply, error) {
	var r reply
	err := jx.Decode(body, 64<<10).ObjBytes(func(d *jx.Decoder, key []byte) (err error) {
		switch string(key) {
		case "status":
			r.status, err = d.Str()
		case "error":
			r.problem, err = d.Str()
		case "warnings":
			err = eachItem(d, func(d *jx.Decoder) error {
				warning, err := d.Str()
				r.warnings = append(r.warnings, warning)
				return err
			})
		case "data":
			err = d.ObjBytes(r.decodeData)
		default:
			err = d.Skip()
		}
		return err
	})
	if err == nil && r.status != "success" {
		err = fmt.Errorf("its status is %.60q", r.status)
	}
	return r, err
}

// eachItem reads an array, or the null that some servers send for an empty one.
func eachItem(d *jx.Decoder, read func(*jx.Decoder) error) error {
	if d.Next() == jx.Null {
		return d.Null()
	}
	return d.Arr(read)
}

func (r *reply) decodeData(d *jx.Decoder, key []byte) (err error) {
	switch string(key) {
	case "version":
		r.version, err = d.Str()
		return err
	case "result":
		var last meter.RawSeries
		return eachItem(d, func(d *jx.Decoder) error {
			series, err := decodeSeries(d, last)
			// The next series is likely to be of the same pool, and as long.
			r.series, last = append(r.series, series), series
			return err
		})
	}
	return d.Skip()
}

func decodeSeries(d *jx.Decoder, last meter.RawSeries) (series meter.RawSeries, err error) {
	series.Points = make([]meter.RawPoint, 0, len(last.Points))
	err = d.ObjBytes(func(d *jx.Decoder, key []byte) error {
		switch string(key) {
		case "metric":
			return d.ObjBytes(func(d *jx.Decoder, label []byte) (err error) {
				switch string(label) {
				case "pool":
					var pool []byte
					if pool, err = d.StrBytes(); string(pool) == last.Pool {
						series.Pool = last.Pool
					} else {
						series.Pool = string(pool)
					}
				case "queue":
					series.Queue, err = d.Str()
				default:
					err = d.Skip()
				}
				return err
			})
		case "values":
			return eachItem(d, func(d *jx.Decoder) error {
				point, err := decodePoint(d)
				series.Points = append(series.Points, point)
				return err
			})
		}
		return d.Skip()
	})
	return series, err
}

func decodePoint(d *jx.Decoder) (point meter.RawPoint, err error) {
	count := 0
	err = d.Arr(func(d *jx.Decoder) error {
		if count++; count == 1 {
			seconds, err := d.Float64() // A time, not a quantity.
			point.At = civil.Instant(seconds)
			return err
		}
		digits, err := d.StrBytes()
		if cu, bad := meter.ParseCU(string(digits)); bad == nil {
			point.CU = cu
		} else {
			point.CU = meter.Unusable
		}
		return err
	})
	if err == nil && count != 2 {
		err = errors.New("a point is not a time and a value")
	}
	return point, err
}
