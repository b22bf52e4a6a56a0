package rig

import (
	"fmt"
	"math"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Figure is one row of the table that `make bench` prints.
type Figure struct {
	What   string
	Value  float64
	Unit   string
	Target Target
	// Beside names something to compare the figure with. Baseline is its value in the same run and the same unit.
	Beside   string
	Baseline float64
}

// Target is a bound on a figure. The zero value sets no bound.
type Target struct {
	relation string
	bound    float64
}

// AtMost returns an upper bound.
func AtMost(bound float64) Target { return Target{"≤", bound} }

// AtLeast returns a lower bound.
func AtLeast(bound float64) Target { return Target{"≥", bound} }

func (t Target) missedBy(value float64) bool {
	return t.relation == "≤" && value > t.bound || t.relation == "≥" && value < t.bound
}

// Row returns the figure as a line of a Markdown table.
func (f Figure) Row() string {
	var target, baseline string
	if f.Target.relation != "" {
		target = f.Target.relation + " " + f.format(f.Target.bound)
	}
	if f.Target.missedBy(f.Value) {
		target += ", **missed**"
	}
	if f.Beside != "" {
		baseline = f.format(f.Baseline) + ": " + f.Beside
	}
	return fmt.Sprintf("| %-66s | %10s | %10s | %s |", f.What, f.format(f.Value), target, baseline)
}

// format writes a value with the figure's unit, and with only the decimals that three significant digits need.
func (f Figure) format(value float64) string {
	decimals := 0
	if value != 0 {
		decimals = max(0, 2-int(math.Floor(math.Log10(math.Abs(value)))))
	}
	text := strconv.FormatFloat(value, 'f', decimals, 64)
	if decimals > 0 {
		text = strings.TrimRight(strings.TrimRight(text, "0"), ".")
	}
	return strings.TrimSpace(text + " " + f.Unit)
}

var notAlphanumeric = regexp.MustCompile(`[^\pL\pN]+`)

// Report makes a figure a metric of the benchmark, and adds its row to the file that $PITCREW_FIGURES names.
// A missed target is marked there and fails nothing, because figures depend on the machine.
func Report(b *testing.B, f Figure) {
	b.Helper()
	b.ReportMetric(0, "ns/op")
	unit := notAlphanumeric.ReplaceAllString(f.Unit+" "+strings.ToLower(f.What), "-")
	b.ReportMetric(f.Value, strings.Trim(unit, "-"))
	if path := os.Getenv("PITCREW_FIGURES"); path != "" {
		table, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644)
		require.NoError(b, err)
		defer table.Close()
		_, err = fmt.Fprintln(table, f.Row())
		require.NoError(b, err)
	}
}

// Took returns how many seconds do takes.
func Took(do func()) float64 {
	started := time.Now()
	do()
	return time.Since(started).Seconds()
}

// Samples are times in seconds.
type Samples []float64

// Sample calls do count times, and returns how long each call took.
func Sample(count int, do func(i int)) (samples Samples) {
	for i := range count {
		samples = append(samples, Took(func() { do(i) }))
	}
	return samples
}

// Percentile returns the time that p percent of the samples did not exceed.
func (s Samples) Percentile(p int) float64 { return slices.Sorted(slices.Values(s))[(len(s)-1)*p/100] }

// MemoryMiB returns one of Linux's figures for a process, such as VmRSS or Pss.
func MemoryMiB(t testing.TB, pid int, field string) float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	require.NoError(t, err)
	shares, err := os.ReadFile(fmt.Sprintf("/proc/%d/smaps_rollup", pid))
	require.NoError(t, err)
	_, rest, _ := strings.Cut(string(status)+string(shares), "\n"+field+":")
	var kib float64
	_, err = fmt.Sscan(rest, &kib)
	require.NoError(t, err)
	return kib / 1024
}

// CPUSeconds returns the processor time that a process has used. It needs Linux.
func CPUSeconds(t testing.TB, pid int) float64 {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	require.NoError(t, err)
	var user, system float64
	fields := strings.Fields(string(stat[strings.LastIndex(string(stat), ")"):]))
	_, err = fmt.Sscan(fields[12]+" "+fields[13], &user, &system)
	require.NoError(t, err)
	const ticksPerSecond = 100
	return (user + system) / ticksPerSecond
}
