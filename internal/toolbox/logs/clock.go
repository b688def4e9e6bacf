package logs

import "time"

// ownClock finds a time of day such as 15:04:05 near the start of a line.
func ownClock(s string) (sinceMidnight time.Duration, found bool) {
	for i := 2; i+6 <= len(s) && i < 64; i++ {
		if s[i] != ':' || s[i+3] != ':' || i+6 < len(s) && isDigit(s[i+6]) {
			continue
		}
		if t, err := time.Parse(time.TimeOnly, s[i-2:i+6]); err == nil {
			return timeOfDay(t), true
		}
	}
	return 0, false
}

func timeOfDay(t time.Time) time.Duration { return t.Sub(t.Truncate(24 * time.Hour)) }

// agrees reports whether a line's own time of day is the time at which it was written, in UTC.
func agrees(own time.Duration, written time.Time) bool {
	apart := (own - timeOfDay(written)).Abs()
	return min(apart, 24*time.Hour-apart) < 10*time.Second
}
