// Package remotewrite reads the requests of Prometheus' remote write 1.0.
package remotewrite

import (
	"cmp"
	"errors"
	"fmt"
	"hash/fnv"
	"maps"
	"slices"
	"strconv"

	"github.com/klauspost/compress/s2"
	"github.com/prometheus/prometheus/model/value"
	"github.com/prometheus/prometheus/prompb"

	"poolmeter/meter"
)

// maxDecodedBytes bounds a request after decompression. Prometheus sends less than a megabyte at a time.
const maxDecodedBytes = 32 << 20

// Config is a source's "remote_write" section: metric names, and the labels that name pool and queue.
type Config struct {
	Used       string `yaml:"used"`
	Actual     string `yaml:"actual"`
	PoolLabel  string `yaml:"pool_label"`
	QueueLabel string `yaml:"queue_label"`
}

// Receiver implements meter.Receiver.
type Receiver struct {
	kinds       map[string]meter.Kind
	pool, queue string
}

// New checks the configuration.
func New(c Config) (*Receiver, error) {
	if c.Used == c.Actual {
		return nil, errors.New("used is required: the name of a metric with a pool label, and not that of actual")
	}
	r := &Receiver{map[string]meter.Kind{c.Used: meter.Used, c.Actual: meter.Actual}, cmp.Or(c.PoolLabel, "pool"), cmp.Or(c.QueueLabel, "queue")}
	delete(r.kinds, "")
	return r, nil
}

// Kinds lists the kinds that have a metric.
func (r *Receiver) Kinds() []meter.Kind { return slices.Sorted(maps.Values(r.kinds)) }

// Decode returns the series of a request that the source wants. Every set of labels counts as a replica of its own.
func (r *Receiver) Decode(body []byte) ([]meter.Streamed, error) {
	if size, err := s2.DecodedLen(body); err == nil && size > maxDecodedBytes {
		return nil, fmt.Errorf("decompressed, the request is %w of %d MiB", meter.ErrOverLimit, maxDecodedBytes>>20)
	}
	plain, err := s2.Decode(nil, body)
	if err != nil {
		return nil, errors.New("the body is not compressed with Snappy's block format")
	}
	var request prompb.WriteRequest
	if err := request.Unmarshal(plain); err != nil {
		return nil, errors.New("the body is not a remote write request of version 1.0")
	}
	var all []meter.Streamed
	for _, series := range request.Timeseries {
		var s meter.Streamed
		wanted, replica := false, fnv.New64a()
		for _, label := range series.Labels {
			switch label.Name {
			case "__name__":
				s.Kind, wanted = r.kinds[label.Value]
			case r.pool:
				s.Pool = label.Value
			case r.queue:
				s.Queue = label.Value
			default:
				_, _ = fmt.Fprintf(replica, "%q%q", label.Name, label.Value) // A hash never fails.
			}
		}
		if s.Replica = replica.Sum64(); wanted {
			for _, sample := range series.Samples {
				s.Samples = append(s.Samples, convert(sample))
			}
			all = append(all, s)
		}
	}
	return all, nil
}

func convert(sample prompb.Sample) meter.StreamedSample {
	if value.IsStaleNaN(sample.Value) {
		return meter.StreamedSample{Millis: sample.Timestamp, CU: meter.Ended}
	}
	// The protocol has floats. Their shortest digits are what the exporter wrote, and what a query would return.
	cu, err := meter.ParseCU(strconv.FormatFloat(sample.Value, 'e', -1, 64))
	if err != nil {
		cu = meter.Unusable
	}
	return meter.StreamedSample{Millis: sample.Timestamp, CU: cu}
}
