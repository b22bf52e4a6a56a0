//go:build corpus

package compute

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/utils/ptr"
)

// shape is a schema or a parameter in Google's discovery document.
type shape struct {
	Ref                   string `json:"$ref"`
	Type, Format, Pattern string
	Description           string
	Enum                  []string
	Properties            map[string]shape
	Items                 *shape
}

type discovery struct {
	BasePath  string
	Schemas   map[string]shape
	Resources map[string]struct {
		Methods map[string]struct {
			HTTPMethod, Path  string
			Parameters        map[string]shape
			Request, Response shape
		}
	}
}

var loadDiscovery = sync.OnceValues(func() (d discovery, err error) {
	data, err := os.ReadFile(filepath.Join(os.Getenv("PITCREW_TEST_DATA"), "upstream",
		"compute-v1-reservations.discovery.json"))
	if err != nil {
		return d, fmt.Errorf("set PITCREW_TEST_DATA to the directory that holds upstream/: %w", err)
	}
	return d, json.Unmarshal(data, &d)
})

func init() {
	checkExchange = func(t testing.TB, r *http.Request, request []byte, code int, reply []byte) {
		d, err := loadDiscovery()
		if assert.NoError(t, err) {
			assert.NoError(t, d.exchange(r, request, code, reply), "%s %s", r.Method, r.URL)
		}
	}
}

var placeholder = regexp.MustCompile(`\{(\w+)\}`)

func (d discovery) exchange(r *http.Request, request []byte, code int, reply []byte) error {
	for _, resource := range d.Resources {
		for _, method := range resource.Methods {
			pattern := placeholder.ReplaceAllStringFunc(method.Path, func(name string) string {
				return "(?:" + method.Parameters[strings.Trim(name, "{}")].Pattern + ")"
			})
			if method.HTTPMethod != r.Method || !regexp.MustCompile("^"+d.BasePath+pattern+"$").MatchString(r.URL.Path) {
				continue
			}
			for name := range r.URL.Query() {
				if _, known := method.Parameters[name]; !known {
					return fmt.Errorf("there is no parameter %s", name)
				}
			}
			if code != http.StatusOK { // The document does not describe errors.
				return d.body(request, method.Request, true)
			}
			return errors.Join(d.body(request, method.Request, true), d.body(reply, method.Response, false))
		}
	}
	return errors.New("there is no such method")
}

func (d discovery) body(data []byte, want shape, sent bool) error {
	if want.Ref == "" && len(data) == 0 {
		return nil
	}
	var value any
	if err := json.Unmarshal(data, &value); err != nil {
		return err
	}
	return d.fits(want.Ref, value, want, sent)
}

func (d discovery) fits(at string, value any, want shape, sent bool) error {
	if sent && strings.Contains(strings.ToLower(want.Description), "[output only]") {
		return fmt.Errorf("%s is output only", at)
	}
	if want.Ref != "" {
		want = d.Schemas[want.Ref]
	}
	var fits bool
	var below []error
	switch value := value.(type) {
	case map[string]any:
		fits = want.Type == "object"
		for name, member := range value {
			below = append(below, d.fits(at+"."+name, member, want.Properties[name], sent))
		}
	case []any:
		for _, item := range value {
			below = append(below, d.fits(at+"[]", item, ptr.Deref(want.Items, shape{}), sent))
		}
		fits = want.Type == "array"
	case string:
		_, notNumber := strconv.ParseUint(value, 10, 64)
		fits = want.Type == "string" && (want.Enum == nil || slices.Contains(want.Enum, value)) &&
			(!strings.HasSuffix(want.Format, "int64") || notNumber == nil) &&
			(want.Pattern == "" || regexp.MustCompile("^(?:"+want.Pattern+")$").MatchString(value))
	case float64:
		fits = want.Type == "number" || want.Type == "integer" && value == math.Trunc(value)
	case bool:
		fits = want.Type == "boolean"
	}
	if !fits {
		return fmt.Errorf("%s is %#v, and the document says %q", at, value, want.Type+" "+want.Format)
	}
	return errors.Join(below...)
}

func TestTheDiscoveryCheckCanFail(t *testing.T) {
	d, err := loadDiscovery()
	require.NoError(t, err)
	insert := httptest.NewRequest(http.MethodPost, "/compute/v1/projects/p/zones/z/reservations", nil)
	assert.NoError(t,
		d.exchange(insert, []byte(`{"specificReservation":{"count":"1"}}`), http.StatusOK, []byte(`{"status":"DONE"}`)))
	assert.Error(t, d.exchange(insert, []byte(`{}`), http.StatusOK, []byte(`{"status":"FINISHED"}`)))
	for _, request := range []string{
		`{"specificReservation":{"count":1}}`,
		`{"specificReservation":{"instanceProperties":{"minCPUPlatform":"x"}}}`, `{"id":"1"}`,
	} {
		assert.Error(t, d.exchange(insert, []byte(request), http.StatusOK, []byte(`{}`)), request)
	}
}
