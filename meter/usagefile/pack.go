package usagefile

import (
	"cmp"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/refusal"
	"poolmeter/meter"
)

func (im *Import) packEach(visit func(meter.Delivery) error) error {
	sorter := seriesSorter{counts: make([]int, len(im.names.series))}
	var p packer
	return im.spool.each(func(key groupKey, group *records) error {
		pool := im.names.pools[key.pool].timeline
		if pool != p.pool {
			p = packer{pool: pool, maxReading: meter.MaxPlausibleReading(pool)}
		}
		p.file = im.files[key.file]
		p.delivery = meter.Delivery{Pool: p.pool.Name.Key, From: p.file.givenName, Block: meter.Block{Hour: key.start()}}

		bySeries := sorter.sort(group)
		packed := make([]meter.Series, len(bySeries))
		room := make([]meter.Point, group.count()) // one allocation for the points of all series
		for i, ofSeries := range bySeries {
			state := im.names.series[ofSeries[0].series]
			p.series = meter.Series{Kind: state.kind, Queue: state.queue, Points: room[:0:len(ofSeries)]}
			room = room[len(ofSeries):]
			if err := p.pack(ofSeries); err != nil {
				return err
			}
			packed[i] = p.series
		}
		slices.SortFunc(packed, meter.CompareSeries)
		p.delivery.Block.Series = packed
		return visit(p.delivery)
	})
}

// packer makes points of the records of one series in one group.
type packer struct {
	pool       *catalog.Timeline
	maxReading catalog.MilliCU
	file       *file
	delivery   meter.Delivery
	series     meter.Series
}

func (p *packer) pack(records []record) error {
	byTime := func(a, b record) int { return cmp.Compare(a.micros, b.micros) }
	if !slices.IsSortedFunc(records, byTime) {
		slices.SortStableFunc(records, byTime)
	}
	step := p.file.steps[records[0].series]
	for len(records) > 0 {
		count := 1
		for count < len(records) && records[count].minute() == records[0].minute() {
			count++
		}
		var err error
		switch {
		case count == 1:
			err = p.add(&records[0], p.value(&records[0]))
		case p.file.labeler.sums():
			err = p.addSum(records[:count])
		default:
			err = p.addLatest(records[:count])
		}
		if err != nil {
			return err
		}
		records = records[count:]
	}
	if step != 0 {
		p.applyStep(step)
	}
	return nil
}

// applyStep leaves out the times at which the pool's hold is at least as long.
func (p *packer) applyStep(seconds int32) {
	for i, point := range p.series.Points {
		if int64(seconds) > p.pool.Near(point.At).HoldSeconds {
			p.series.Points[i].StepSeconds = seconds
		}
	}
}

// addLatest takes the latest of a minute's samples, or of its readings the latest of each second.
func (p *packer) addLatest(minute []record) error {
	distinct, err := p.dropRepeats(minute)
	if err != nil {
		return err
	}
	for i, rec := range distinct {
		followed := i+1 < len(distinct) && (p.series.Kind == meter.Used || distinct[i+1].second() == rec.second())
		if followed {
			p.delivery.Superseded++
		} else if err := p.add(&rec, p.value(&rec)); err != nil {
			return err
		}
	}
	return nil
}

// addSum adds up the latest value of each part in a minute. A sum of readings counts from the last one's second.
func (p *packer) addSum(minute []record) error {
	last := minute[len(minute)-1]
	slices.SortStableFunc(minute, func(a, b record) int { return cmp.Compare(a.labels.part, b.labels.part) })
	var sum catalog.MilliCU
	for len(minute) > 0 {
		count := 1
		for count < len(minute) && minute[count].labels.part == minute[0].labels.part {
			count++
		}
		distinct, err := p.dropRepeats(minute[:count])
		if err != nil {
			return err
		}
		sum += p.value(&distinct[len(distinct)-1])
		p.delivery.Superseded += int64(len(distinct) - 1)
		minute = minute[count:]
	}
	if sum > catalog.MaxCU.Milli() {
		return p.file.at(int(last.line), refusal.Invalid.Errorf(
			"%s adds up to %s in this minute, which is above the limit of %d %s",
			p.subject(), sum, catalog.MaxCU, p.pool.Unit().Plural()))
	}
	return p.add(&last, sum)
}

// dropRepeats keeps one record for each time, of some that must be about the same thing.
func (p *packer) dropRepeats(records []record) ([]record, error) {
	distinct := records[:1]
	for _, rec := range records[1:] {
		previous := distinct[len(distinct)-1]
		switch {
		case rec.labels.unread != previous.labels.unread:
			return nil, p.refuseToldApart(previous, rec)
		case rec.micros != previous.micros:
			distinct = append(distinct, rec)
		case p.value(&rec) == p.value(&previous):
			p.delivery.Repeated++
		default:
			return nil, p.refuseTwoValues(previous, rec)
		}
	}
	return distinct, nil
}

func (p *packer) add(rec *record, cu catalog.MilliCU) error {
	at := p.delivery.Block.Hour + civil.Instant(rec.second())
	if p.series.Kind == meter.Used {
		at = p.delivery.Block.Hour + civil.Instant(rec.minute())*civil.Minute
	}
	// A sample is held to the limit only where it is what is billed.
	if cu > p.maxReading && (p.series.Kind == meter.Actual || p.pool.Near(at).Sizing == catalog.ByUsage) {
		return p.refuseImplausible(rec.line, cu)
	}
	p.series.Points = append(p.series.Points, meter.Point{At: at, CU: cu})
	return nil
}

func (p *packer) value(rec *record) catalog.MilliCU {
	groupsThousands := rec.doubt != noMark && rec.doubt != p.file.mark
	if groupsThousands {
		return catalog.MilliCU(rec.milliCU) * 1000
	}
	return catalog.MilliCU(rec.milliCU)
}
