package meter

import (
	"poolmeter/catalog"
	"poolmeter/catalog/civil"
)

// mean divides a sum of values by their number, and rounds half up.
func mean(sum catalog.MilliCU, count int) catalog.MilliCU {
	return (2*sum + catalog.MilliCU(count)) / catalog.MilliCU(2*count)
}

// appendMinuteMeans appends the mean of each minute of span that has points, which must be in order.
// The source was read perMinute times in each. Where it lacked the series then, that counts as zero.
// An unusable point does not count at all.
func appendMinuteMeans(means, points []RawPoint, span civil.Span, perMinute int) []RawPoint {
	for len(points) > 0 {
		minute := points[0].At.Floor(civil.Minute)
		var sum catalog.MilliCU
		var usable, unusable int
		for len(points) > 0 && points[0].At < minute+civil.Minute {
			if points[0].CU == Unusable {
				unusable++
			} else {
				usable++
				sum += points[0].CU
			}
			points = points[1:]
		}
		// An answer can hold more than was asked for.
		if !span.Contains(minute) {
			continue
		}
		point := RawPoint{At: minute, CU: Unusable}
		if usable > 0 {
			point.CU = mean(sum, max(usable, perMinute-unusable))
		}
		means = append(means, point)
	}
	return means
}
