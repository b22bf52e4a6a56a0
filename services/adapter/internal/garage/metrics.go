package garage

import (
	"context"
	"math"
	"net/http"
	"regexp"
	"strconv"
	"strings"
)

// WriteCounters count one node's writes to the tables behind buckets and keys. They move on every write and on no
// read, and start again with the process, so compare them for equality only.
type WriteCounters struct {
	Buckets, Aliases, Keys uint64
	// Usage moves when objects are stored or deleted. It includes the table of object versions, which is spread over
	// all nodes, because a bucket's object counters are on a few nodes only.
	Usage uint64
}

// WriteCounters reads /metrics, which costs Garage a fifteenth of an authenticated call unless it needs a token.
// It returns ErrDenied if Garage wants a metrics token and Config.MetricsToken is not it, and ErrCountersAbsent if the
// page would not show a write.
func (c *Client) WriteCounters(ctx context.Context) (WriteCounters, error) {
	samples, err := c.metrics(ctx)
	if err != nil {
		return WriteCounters{}, err
	}
	writes := func(table string) uint64 {
		return uint64(samples[writesSeries+`{table_name="`+table+`"}`])
	}
	counters := WriteCounters{
		Buckets: writes("bucket_v2"), Aliases: writes("bucket_alias"), Keys: writes("key"),
		Usage: writes("bucket_object_counter") + writes("version"),
	}
	if counters.Buckets+counters.Aliases+counters.Keys == 0 && !isUnwritten(samples) {
		return WriteCounters{}, &Error{
			Call: "Metrics", Status: http.StatusOK, Message: "the page lacks " + writesSeries, kind: ErrCountersAbsent,
		}
	}
	return counters, nil
}

const writesSeries = "table_internal_update_counter"

// writeSign matches, under any prefix or suffix, the series that exist only once a bucket or key has been written.
var writeSign = regexp.MustCompile(`(put_request|internal_update)\w*\{.*"(bucket_v2|bucket_alias|key)"`)

// isUnwritten reports whether a page lacks the counters only because the node has written nothing since it started.
// Such a page has the tables' gauges under the names that we know, and no other sign of a write.
func isUnwritten(samples map[string]float64) bool {
	hasGauges := false
	for series, value := range samples {
		if value > 0 && writeSign.MatchString(series) {
			return false
		}
		hasGauges = hasGauges || strings.HasPrefix(series, "table_")
	}
	return hasGauges
}

// ReplicationFactor returns the answering node's factor, which only /metrics tells.
func (c *Client) ReplicationFactor(ctx context.Context) (int, error) {
	samples, err := c.metrics(ctx)
	return int(samples[factorSeries]), err
}

const factorSeries = "garage_replication_factor"

// metrics returns the value of each series, by its name and labels as written.
func (c *Client) metrics(ctx context.Context) (map[string]float64, error) {
	const call = "Metrics"
	page, err := c.send(ctx, request{call: call, method: http.MethodGet, path: "/metrics", token: c.config.MetricsToken})
	if err != nil {
		return nil, err
	}
	samples := parseMetrics(string(page))
	if samples[factorSeries] == 0 {
		return nil, &Error{Call: call, Status: http.StatusOK, Message: "the page is not Garage's", kind: ErrBadReply}
	}
	return samples, nil
}

// parseMetrics reads Prometheus' text format as Garage writes it, without timestamps. It skips comments and all other
// lines, and also the values that cannot be counts, such as NaN: what those convert to differs between processors.
func parseMetrics(page string) map[string]float64 {
	samples := map[string]float64{}
	for line := range strings.Lines(page) {
		gap := strings.LastIndexByte(line, ' ')
		if gap <= 0 || line[0] == '#' {
			continue
		}
		value, err := strconv.ParseFloat(strings.TrimSpace(line[gap+1:]), 64)
		if err == nil && value >= 0 && value < math.MaxInt64 {
			samples[line[:gap]] = value
		}
	}
	return samples
}
