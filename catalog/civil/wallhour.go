package civil

// WallHour is an hour of a date as a clock shows it, counted from the midnight that begins 1970-01-01.
type WallHour int32

// Hour returns one of the date's hours, 0 to 23.
func (d Date) Hour(ofDay int) WallHour { return WallHour(int(d)*24 + ofDay) }

// Date returns the date that the hour lies in.
func (h WallHour) Date() Date { return dateOfWallTime(Instant(h) * Hour) }

// OfDay returns the hour of the day, 0 to 23.
func (h WallHour) OfDay() int { return int((h%24 + 24) % 24) }

// WallHour returns the hour that the clock shows at t.
func (z *Zone) WallHour(t Instant) WallHour {
	offset, _ := z.offsetAt(t)
	return WallHour((t + offset).Floor(Hour) / Hour)
}

// During returns the time that an hour lasts. A repeated hour is one long hour, and a skipped one is empty.
func (z *Zone) During(hour WallHour) Span {
	wall := Instant(hour) * Hour
	return Span{From: z.firstShowing(wall), To: z.firstShowing(wall + Hour)}
}
