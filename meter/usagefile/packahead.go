package usagefile

import (
	"errors"

	"poolmeter/meter"
)

// pointsPerHandover keeps the two cores from waiting for each other, and the packed hours from filling memory.
const pointsPerHandover = 16 << 10

var errVisitEnded = errors.New("the visit has ended")

// Blocks visits the facts pool by pool and hour by hour. Where files share an hour, they come in the order read.
// It refuses what only sorted rows can show: rows of one series and minute that disagree, and an implausible sum.
// Another core packs the next hours meanwhile.
func (im *Import) Blocks(visit func(meter.Delivery) error) error {
	if err := im.survey(); err != nil {
		return err
	}
	if im.spool.recordsAdded <= pointsPerHandover {
		return im.packEach(visit)
	}
	packed := make(chan []meter.Delivery)
	ended := make(chan struct{})
	var packingErr error
	go func() {
		defer close(packed)
		packingErr = im.packAhead(packed, ended)
	}()
	defer func() {
		close(ended)
		for range packed {
			continue // Nothing may read the spool once this returns.
		}
	}()
	for deliveries := range packed {
		for _, delivery := range deliveries {
			if err := visit(delivery); err != nil {
				return err
			}
		}
	}
	return packingErr
}

func (im *Import) packAhead(packed chan<- []meter.Delivery, ended <-chan struct{}) error {
	var waiting []meter.Delivery
	var pointCount int64
	err := im.packEach(func(delivery meter.Delivery) error {
		waiting = append(waiting, delivery)
		pointCount += delivery.Block.PointCount()
		if pointCount < pointsPerHandover {
			return nil
		}
		select {
		case packed <- waiting:
			waiting = nil
			pointCount = 0
			return nil
		case <-ended:
			return errVisitEnded
		}
	})
	packed <- waiting
	return err
}
