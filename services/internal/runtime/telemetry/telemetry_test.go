package telemetry

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheStandardVariablesDecideHowTracesAreSent(t *testing.T) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "OTEL_") {
			t.Setenv(name, "")
		}
	}
	const endpoint = "EXPORTER_OTLP_ENDPOINT=http://collector:4318 "
	for name, tc := range map[string]struct{ variables, protocol, refusal string }{
		"with none, they are not":          {},
		"an endpoint is enough":            {variables: endpoint, protocol: protocolHTTP},
		"so is asking for the exporter":    {variables: "TRACES_EXPORTER=otlp", protocol: protocolHTTP},
		"another signal's endpoint is not": {variables: "EXPORTER_OTLP_METRICS_ENDPOINT=http://collector:4318"},
		"the signal's own protocol wins": {
			variables: endpoint + "EXPORTER_OTLP_PROTOCOL=http/protobuf EXPORTER_OTLP_TRACES_PROTOCOL=grpc",
			protocol:  protocolGRPC,
		},
		"the signal can be turned off": {variables: endpoint + "TRACES_EXPORTER=none"},
		"so can everything":            {variables: endpoint + "SDK_DISABLED=TRUE"},
		"an unknown protocol is refused": {
			variables: endpoint + "EXPORTER_OTLP_PROTOCOL=http/json", refusal: "OTEL_EXPORTER_OTLP_PROTOCOL",
		},
		"headers are taken": {
			variables: endpoint + "EXPORTER_OTLP_HEADERS=a=b%20c,x-key=d==", protocol: protocolHTTP,
		},
		"one with no value is refused": {
			variables: endpoint + "EXPORTER_OTLP_HEADERS=a=b,token", refusal: "OTEL_EXPORTER_OTLP_HEADERS",
		},
		"a missing authority is refused": {
			variables: endpoint + "EXPORTER_OTLP_TRACES_CERTIFICATE=/no/such/file",
			refusal:   "OTEL_EXPORTER_OTLP_CERTIFICATE",
		},
		"half a key pair is refused": {
			variables: endpoint + "EXPORTER_OTLP_CLIENT_KEY=/dev/null", refusal: "OTEL_EXPORTER_OTLP_CLIENT_CERTIFICATE",
		},
		"an unknown exporter is refused": {variables: "TRACES_EXPORTER=zipkin", refusal: "OTEL_TRACES_EXPORTER"},
		"an endpoint with no scheme is, also": {
			variables: "EXPORTER_OTLP_ENDPOINT=collector:4318", refusal: "OTEL_EXPORTER_OTLP_ENDPOINT",
		},
	} {
		t.Run(name, func(t *testing.T) {
			for variable := range strings.FieldsSeq(tc.variables) {
				key, value, _ := strings.Cut(variable, "=")
				t.Setenv("OTEL_"+key, value)
			}
			protocol, err := protocolOf("TRACES")
			assert.Equal(t, tc.protocol, protocol)
			if tc.refusal == "" {
				assert.NoError(t, err)
			} else {
				assert.ErrorContains(t, err, tc.refusal)
			}
		})
	}
}
