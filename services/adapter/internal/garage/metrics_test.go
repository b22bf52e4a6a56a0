package garage_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pitcrew/pitcrew/services/adapter/internal/garage"
)

func TestAbsentCountersAreToldFromUnwrittenOnes(t *testing.T) {
	const (
		gauge   = `table_size{table_name="key"} 0` + "\n"
		put     = `table_put_request_counter{table_name="key"} 1` + "\n"
		counter = `table_internal_update_counter{table_name="key"} 1` + "\n"
	)
	for name, tc := range map[string]struct {
		page string
		want error
	}{
		"a node that has written":          {gauge + put + counter, nil},
		"a node that has just started":     {gauge, nil},
		"a node that wrote only objects":   {gauge + `table_put_request_counter{table_name="object"} 1`, nil},
		"the counter is filtered out":      {gauge + put, garage.ErrCountersAbsent},
		"every name has gained a prefix":   {"garage_" + gauge, garage.ErrCountersAbsent},
		"the counters have gained a total": {gauge + `table_internal_update_counter_total{table_name="key"} 1`, garage.ErrCountersAbsent},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprint(w, "garage_replication_factor 1\n"+tc.page)
		}))
		_, err := garage.New(garage.Config{Endpoint: server.URL}).WriteCounters(t.Context())
		server.Close()
		assert.ErrorIs(t, err, tc.want, name)
	}
}
