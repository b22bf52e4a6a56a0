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
	// Baseline is what Beside came to in the same run, in the same unit.
	Beside   string
	Baseline float64
}

// Target is a bound on a figure. The zero value is none.
type Target struct {
	relation string
	bound    float64
}

// AtMost returns an upper bound.
func AtMost(bound float64) Target { return Target{"≤", bound} }

// AtLeast returns a lower bound.
func AtLeast(bound float64) Target { return Target{"≥", bound} }

// Row returns the figure as a line of a Markdown table.
func (f Figure) Row() string {
	amount := func(value float64) string {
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
	var target, baseline string
	if t := f.Target; t.relation != "" {
		if target = t.relation + " " + amount(t.bound); t.relation == "≤" && f.Value > t.bound || t.relation == "≥" && f.Value < t.bound {
			target += ", **missed**"
		}
	}
	if f.Beside != "" {
		baseline = amount(f.Baseline) + ": " + f.Beside
	}
	return fmt.Sprintf("| %-66s | %10s | %10s | %s |", f.What, amount(f.Value), target, baseline)
}

var notInAUnit = regexp.MustCompile(`[^\pL\pN]+`)

// Report makes a figure a metric of the benchmark, and adds its row to the file that $PITCREW_FIGURES names.
// A missed target is marked there and fails nothing, since the machine has a say in it.
func Report(b *testing.B, f Figure) {
	b.Helper()
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(f.Value, strings.Trim(notInAUnit.ReplaceAllString(f.Unit+" "+strings.ToLower(f.What), "-"), "-"))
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

// Sample times count calls of do.
func Sample(count int, do func(i int)) (samples Samples) {
	for i := range count {
		samples = append(samples, Took(func() { do(i) }))
	}
	return samples
}

// Percentile returns the time that p in a hundred did not exceed.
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
	return (user + system) / 100
}
