package meter

import "poolmeter/catalog"

// maxRoomItems is how many things of a kind a room keeps, so that a huge pool does not leave it huge.
const maxRoomItems = 64 << 10

// Room is memory for what is needed only briefly, as when a large fleet is gone through pool by pool.
// The zero value is ready for use. A nil Room hands out new memory.
type Room struct {
	series    []Series
	points    []Point
	answered  []answeredSeries
	rawPoints []RawPoint
	queues    []QueueMeasured
	stretches []Stretch
	values    []catalog.MilliCU
}

// Reset takes back all that has been handed out.
func (r *Room) Reset() {
	if r == nil {
		return
	}
	r.series = r.series[:0]
	r.points = r.points[:0]
	r.answered = r.answered[:0]
	r.rawPoints = r.rawPoints[:0]
	r.queues = r.queues[:0]
	r.stretches = r.stretches[:0]
	r.values = r.values[:0]
}

// Series returns an empty list that can take count of them.
func (r *Room) Series(count int) []Series { return take(&r.orNew().series, count) }

// Points returns an empty list that can take count of them.
func (r *Room) Points(count int) []Point { return take(&r.orNew().points, count) }

// SparePoints is how many more points a series in the room is to have memory for. So Merge can add a live answer's
// minutes to it where it is.
func (r *Room) SparePoints() int {
	if r == nil {
		return 0
	}
	return 2
}

func (r *Room) orNew() *Room {
	if r == nil {
		return new(Room)
	}
	return r
}

func take[T any](handedOut *[]T, count int) []T {
	if count > maxRoomItems {
		return make([]T, 0, count)
	}
	if cap(*handedOut)-len(*handedOut) < count {
		*handedOut = make([]T, 0, min(max(count, 2*cap(*handedOut)), maxRoomItems))
	}
	start := len(*handedOut)
	*handedOut = (*handedOut)[:start+count]
	return (*handedOut)[start : start : start+count]
}
