package garage

import (
	"context"
	"net/http"
	"strconv"
	"strings"
)

// WriteCounters count one node's writes to the tables behind buckets and keys. They move on every write and on no
// read, and start again with the process, so compare them for equality only.
type WriteCounters struct {
	Buckets, Aliases, Keys uint64
}

// WriteCounters reads /metrics, which costs Garage a fifteenth of an authenticated call unless it needs a token.
// It returns ErrDenied if Garage wants a metrics token and Config.MetricsToken is not it.
func (c *Client) WriteCounters(ctx context.Context) (WriteCounters, error) {
	const call = "Metrics"
	page, err := c.send(ctx, request{call: call, method: http.MethodGet, path: "/metrics", token: c.config.MetricsToken})
	if err != nil {
		return WriteCounters{}, err
	}

	var counters WriteCounters
	tables := map[string]*uint64{"bucket_v2": &counters.Buckets, "bucket_alias": &counters.Aliases, "key": &counters.Keys}
	fromGarage := false
	for line := range strings.Lines(string(page)) {
		fromGarage = fromGarage || strings.HasPrefix(line, "garage_build_info")
		sample, _ := strings.CutPrefix(line, `table_internal_update_counter{table_name="`)
		table, text, _ := strings.Cut(sample, `"} `)
		counter := tables[table]
		if counter == nil {
			continue
		}
		value, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
		if err != nil {
			return WriteCounters{}, &Error{Call: call, Status: http.StatusOK, Message: "a counter is not a number", kind: ErrBadReply}
		}
		*counter = uint64(value)
	}
	// A series is absent until its first write, so without this any page at all would say that nothing has changed.
	if !fromGarage {
		return WriteCounters{}, &Error{Call: call, Status: http.StatusOK, Message: "the page is not Garage's", kind: ErrBadReply}
	}
	return counters, nil
}
