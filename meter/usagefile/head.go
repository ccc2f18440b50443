package usagefile

import (
	"errors"
	"slices"
	"strings"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/meter"
)

// This file has what a person needs to see in order to choose the options.

const maxUnknownPools = 10 // listed for one import

// Head is the top of a file or a sheet. It is known even if the file is refused.
type Head struct {
	// FileDescription goes as far as the file was read.
	meter.FileDescription
	// Headers are in the file's order, and FirstRow has the cell below each, if there is one.
	Headers, FirstRow []string
}

// Heads returns one for each file or sheet in which a header was found.
func (im *Import) Heads() []Head {
	var heads []Head
	for _, f := range im.files {
		if f.headers != nil {
			heads = append(heads, Head{FileDescription: f.FileDescription, Headers: f.headers, FirstRow: f.firstRow})
		}
	}
	return heads
}

// keptCells copies cells out of a reader's buffer.
func keptCells(cells []string) []string {
	kept := make([]string, len(cells))
	for i, cell := range cells {
		kept[i] = strings.Clone(strings.ToValidUTF8(strings.TrimSpace(cell), "\ufffd"))
	}
	return kept
}

// UnknownPool is one that rows named, and that the catalog lacks.
type UnknownPool struct {
	Name string
	// FirstDay is the earliest among the rows that were read before the file was refused, or civil.NoEnd.
	FirstDay civil.Date
}

// UnknownPools returns the first few.
func (im *Import) UnknownPools() []UnknownPool { return im.names.unknownPools }

func (n *names) indexOfUnknownPool(text string) int {
	return slices.IndexFunc(n.unknownPools, func(pool UnknownPool) bool { return pool.Name == text })
}

// dateUnknownPool notes the time of a row whose pool was not found. That has no clock yet, so the catalog's is taken.
func (n *names) dateUnknownPool(text string, stamp civil.Stamp) {
	if i := n.indexOfUnknownPool(text); i >= 0 {
		zone := n.history.Zone()
		at, _ := stamp.In(zone)
		n.unknownPools[i].FirstDay = min(n.unknownPools[i].FirstDay, zone.Date(at))
	}
}

func (n *names) noteUnknownPool(text string) {
	if len(n.unknownPools) < maxUnknownPools && n.indexOfUnknownPool(text) < 0 && !totalLabel.MatchString(text) {
		n.unknownPools = append(n.unknownPools, UnknownPool{Name: strings.Clone(text), FirstDay: civil.NoEnd})
	}
}

// AssignableColumns names the columns that Options.Columns can give a header.
func AssignableColumns(ofBill bool) []string {
	var columns []string
	s := settings{Options: Options{ofBill: ofBill}}
	for _, c := range s.assignable() {
		columns = append(columns, c.String())
	}
	return columns
}

// Sample is the first facts of an import, as they were understood.
type Sample struct {
	Values []SampledValue
	Jobs   []SampledJob
	Scans  []meter.Scan
}

// SampledValue is a sample or a reading.
type SampledValue struct {
	meter.Point
	Pool  *catalog.Timeline
	Queue catalog.Name
	Kind  meter.Kind
}

// SampledJob is a job with its pool.
type SampledJob struct {
	meter.Job
	Pool *catalog.Timeline
}

var errSampleIsFull = errors.New("the sample is full")

// Sample returns at most so many facts of each sort: the earliest of the first pool.
func (im *Import) Sample(size int) (Sample, error) {
	var sample Sample
	for _, file := range im.scans {
		sample.Scans = append(sample.Scans, file.Scans[:min(len(file.Scans), size-len(sample.Scans))]...)
	}
	for _, file := range im.jobs {
		for _, job := range file.Jobs[:min(len(file.Jobs), size-len(sample.Jobs))] {
			sample.Jobs = append(sample.Jobs, SampledJob{Job: job, Pool: im.history.Pool(file.Pool)})
		}
	}
	err := im.Blocks(func(delivery meter.Delivery) error {
		sample.Values = append(sample.Values, im.valuesByTime(delivery)...)
		if len(sample.Values) < size {
			return nil
		}
		sample.Values = sample.Values[:size]
		return errSampleIsFull
	})
	if errors.Is(err, errSampleIsFull) {
		return sample, nil
	}
	return sample, err
}

func (im *Import) valuesByTime(delivery meter.Delivery) []SampledValue {
	var values []SampledValue
	pool := im.history.Pool(delivery.Pool)
	for _, series := range delivery.Block.Series {
		for _, point := range series.Points {
			values = append(values, SampledValue{Point: point, Pool: pool, Queue: series.Queue, Kind: series.Kind})
		}
	}
	slices.SortStableFunc(values, func(a, b SampledValue) int { return int(a.At - b.At) })
	return values
}
