package meter

// sparePoints lets Merge add a live answer's minutes to a series where it is.
const sparePoints = 2

// Room is memory for blocks that are needed only briefly, as when a large fleet is gone through pool by pool.
// The zero value is ready for use. A nil Room hands out new memory.
type Room struct {
	series []Series
	points []Point
}

// Reset takes back all that has been handed out.
func (r *Room) Reset() {
	r.series = r.series[:0]
	r.points = r.points[:0]
}

// Series returns an empty list that can take count of them.
func (r *Room) Series(count int) []Series {
	if r == nil {
		return make([]Series, 0, count)
	}
	return take(&r.series, count)
}

// Points returns an empty list that can take count of them.
func (r *Room) Points(count int) []Point {
	if r == nil {
		return make([]Point, 0, count)
	}
	return take(&r.points, count)
}

func take[T any](handedOut *[]T, count int) []T {
	if cap(*handedOut)-len(*handedOut) < count {
		*handedOut = make([]T, 0, max(count, 2*cap(*handedOut)))
	}
	start := len(*handedOut)
	*handedOut = (*handedOut)[:start+count]
	return (*handedOut)[start : start : start+count]
}
