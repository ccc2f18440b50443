package prometheus

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-faster/jx"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/meter"
)

const pointsPerRoom = 2048

// reply is what poolmeter needs of the JSON that the HTTP API returns.
type reply struct {
	status       string
	errorMessage string
	warnings     []string
	isPartial    bool // from a VictoriaMetrics cluster that lacks some of its storage
	series       []meter.RawSeries

	// room is for the points of the next series.
	room []meter.RawPoint
	// These are of the point that was read last.
	lastDigits []byte
	lastCU     catalog.MilliCU
}

// decodeReply reads the JSON as a stream. Even after an error, the reply holds what was read until then.
func decodeReply(body io.Reader, expectedSeries int64) (reply, error) {
	r := reply{series: make([]meter.RawSeries, 0, expectedSeries)}
	if err := jx.Decode(body, 64<<10).ObjBytes(r.decodeField); err != nil {
		return r, err
	}
	if r.status != "success" {
		return r, fmt.Errorf("its status is %.60q", r.status)
	}
	return r, nil
}

func (r *reply) decodeField(d *jx.Decoder, key []byte) (err error) {
	switch string(key) {
	case "status":
		r.status, err = d.Str()
	case "error":
		r.errorMessage, err = d.Str()
	case "warnings":
		err = eachItem(d, r.decodeWarning)
	case "isPartial":
		r.isPartial, err = d.Bool()
	case "data":
		err = d.ObjBytes(r.decodeDataField)
	default:
		err = d.Skip()
	}
	return err
}

func (r *reply) decodeWarning(d *jx.Decoder) error {
	warning, err := d.Str()
	r.warnings = append(r.warnings, warning)
	return err
}

func (r *reply) decodeDataField(d *jx.Decoder, key []byte) error {
	if string(key) != "result" {
		return d.Skip()
	}
	return eachItem(d, r.decodeSeries)
}

// checkWhole fails if the server says that data may be missing.
func (r *reply) checkWhole() error {
	if r.isPartial {
		return errors.New("the server marks it as partial")
	}
	for _, warning := range r.warnings {
		// Remarks on the query itself never go away, and do not mean that data is missing.
		if !strings.HasPrefix(warning, "PromQL ") {
			return fmt.Errorf("%.300q", warning)
		}
	}
	return nil
}

func (r *reply) decodeSeries(d *jx.Decoder) error {
	// A series is likely to be of the same pool as the previous one, and as long. That saves allocations.
	var previous meter.RawSeries
	if len(r.series) > 0 {
		previous = r.series[len(r.series)-1]
	}
	if cap(r.room) < len(previous.Points) {
		r.room = make([]meter.RawPoint, 0, max(len(previous.Points), pointsPerRoom))
	}
	series := meter.RawSeries{Points: r.room}
	err := d.ObjBytes(func(d *jx.Decoder, key []byte) error {
		switch string(key) {
		case "metric":
			return decodeLabels(d, &series, previous.Pool)
		case "values":
			return eachItem(d, func(d *jx.Decoder) error {
				point, err := r.decodePoint(d)
				series.Points = append(series.Points, point)
				return err
			})
		default:
			return d.Skip()
		}
	})
	r.room = series.Points[len(series.Points):]
	series.Points = slices.Clip(series.Points)
	r.series = append(r.series, series)
	return err
}

func decodeLabels(d *jx.Decoder, series *meter.RawSeries, likelyPool string) error {
	return d.ObjBytes(func(d *jx.Decoder, label []byte) (err error) {
		switch string(label) {
		case "pool":
			series.Pool, err = decodeLabel(d, likelyPool)
		case "queue":
			series.Queue, err = decodeLabel(d, "")
		case "exported_queue":
			series.ExportedQueue, err = decodeLabel(d, "")
		default:
			err = d.Skip()
		}
		return err
	})
}

// decodeLabel takes no new memory for the likely value.
func decodeLabel(d *jx.Decoder, likely string) (string, error) {
	value, err := d.StrBytes()
	if string(value) == likely {
		return likely, err
	}
	return string(value), err
}

// decodePoint reads a pair such as [600, "1.5"]. The value is read from its digits.
func (r *reply) decodePoint(d *jx.Decoder) (meter.RawPoint, error) {
	var point meter.RawPoint
	items := 0
	err := d.Arr(func(d *jx.Decoder) error {
		items++
		if items == 1 {
			seconds, err := d.Float64() // A time, not a quantity.
			point.At = civil.Instant(seconds)
			return err
		}
		digits, err := d.StrBytes()
		// A scrape's value is in several points in a row.
		if len(digits) == 0 || !bytes.Equal(digits, r.lastDigits) {
			r.lastDigits = append(r.lastDigits[:0], digits...)
			r.lastCU = meter.ParseLiveCU(string(digits))
		}
		point.CU = r.lastCU
		return err
	})
	if err == nil && items != 2 {
		err = errors.New("a point is not a time and a value")
	}
	return point, err
}

// eachItem reads an array, or the null that some servers send for an empty one.
func eachItem(d *jx.Decoder, read func(*jx.Decoder) error) error {
	if d.Next() == jx.Null {
		return d.Null()
	}
	return d.Arr(read)
}
