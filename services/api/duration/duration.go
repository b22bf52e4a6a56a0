// Package duration reads the durations that Pitcrew's annotations, flags and variables take.
package duration

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

var days = regexp.MustCompile(`[0-9.]+d`)

// Parse is [time.ParseDuration] with one more unit: d, a day of 24 hours. So it reads 7d, 1.5d and 1d12h.
func Parse(text string) (time.Duration, error) {
	inHours := days.ReplaceAllStringFunc(strings.TrimSpace(text), func(term string) string {
		count, err := strconv.ParseFloat(strings.TrimSuffix(term, "d"), 64)
		if err != nil {
			return term
		}
		return strconv.FormatFloat(count*24, 'f', -1, 64) + "h"
	})
	length, err := time.ParseDuration(inHours)
	if err != nil {
		return 0, fmt.Errorf("%.40q is not a duration; write it like 30s, 15m, 12h or 7d", text)
	}
	return length, nil
}
