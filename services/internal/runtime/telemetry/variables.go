package telemetry

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/url"
	"os"
	"regexp"
	"strings"
)

const (
	protocolGRPC = "grpc"
	protocolHTTP = "http/protobuf"
)

// protocolOf returns how a signal is to be sent, or nothing if it is not.
func protocolOf(signal string) (string, error) {
	setting := func(name string) string {
		return cmp.Or(os.Getenv("OTEL_EXPORTER_OTLP_"+signal+"_"+name), os.Getenv("OTEL_EXPORTER_OTLP_"+name))
	}
	endpoint, exporter := setting("ENDPOINT"), os.Getenv("OTEL_"+signal+"_EXPORTER")
	switch {
	case strings.EqualFold(os.Getenv("OTEL_SDK_DISABLED"), "true"), exporter == "none", exporter == "" && endpoint == "":
		return "", nil
	case exporter == "prometheus" && signal == "METRICS": // Prometheus metrics are always served.
		return "", nil
	case exporter != "" && exporter != "otlp":
		return "", fmt.Errorf("OTEL_%s_EXPORTER is %q; use otlp or none", signal, exporter)
	}
	// The exporters would fall back to localhost. The URL may hold a password, so the error does not repeat it.
	u, err := url.Parse(endpoint)
	if endpoint != "" && (err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https") {
		return "", fmt.Errorf(
			"OTEL_EXPORTER_OTLP_ENDPOINT or OTEL_EXPORTER_OTLP_%s_ENDPOINT is not a URL such as http://collector:4318",
			signal)
	}
	protocol := cmp.Or(setting("PROTOCOL"), protocolHTTP)
	if protocol != protocolGRPC && protocol != protocolHTTP {
		return "", fmt.Errorf("OTEL_EXPORTER_OTLP_PROTOCOL is %q; use %s or %s", protocol, protocolHTTP, protocolGRPC)
	}
	if err := checkCredentials(setting); err != nil {
		return "", err
	}
	return protocol, nil
}

var header = regexp.MustCompile(`^\s*[-\w!#$%&'*+.^|~` + "`" + `]+\s*=`)

// checkCredentials refuses malformed credentials, which the exporters would ignore and send data without.
// Its errors never quote a header.
func checkCredentials(setting func(name string) string) error {
	if file := setting("CERTIFICATE"); file != "" {
		if text, _ := os.ReadFile(file); !x509.NewCertPool().AppendCertsFromPEM(text) {
			return fmt.Errorf("OTEL_EXPORTER_OTLP_CERTIFICATE is %s; name a readable PEM file of certificates", file)
		}
	}
	if certificate, key := setting("CLIENT_CERTIFICATE"), setting("CLIENT_KEY"); certificate+key != "" {
		if _, err := tls.LoadX509KeyPair(certificate, key); err != nil {
			return fmt.Errorf("OTEL_EXPORTER_OTLP_CLIENT_CERTIFICATE and OTEL_EXPORTER_OTLP_CLIENT_KEY must name "+
				"the PEM files of one pair: %w", err)
		}
	}
	for pair := range strings.SplitSeq(setting("HEADERS"), ",") {
		if _, err := url.PathUnescape(pair); strings.TrimSpace(pair) != "" && (err != nil || !header.MatchString(pair)) {
			return errors.New(
				"OTEL_EXPORTER_OTLP_HEADERS is malformed; write it like name=value,other=value, with % as %25")
		}
	}
	return nil
}
