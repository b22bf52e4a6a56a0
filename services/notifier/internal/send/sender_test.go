package send

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"io"
	"log"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pitcrew/pitcrew/services/notifier/internal/config"
)

type transport func(*http.Request) (*http.Response, error)

func (f transport) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func TestDelaysBetweenAttempts(t *testing.T) {
	for name, tc := range map[string]struct {
		// answers are statuses, each with its Retry-After. After the last, the receiver takes the message.
		answers []string
		seconds []float64
	}{
		"the delay doubles up to five minutes": {
			strings.Fields("500 502 503 404 401 500 500 500 500 500 500"), []float64{1, 2, 4, 8, 16, 32, 64, 128, 256, 300, 300},
		},
		"Retry-After in seconds":           {[]string{"429 600", "429 7.5"}, []float64{600, 7.5}},
		"Retry-After as a date":            {[]string{"503 Sat, 01 Jan 2000 00:02:00 GMT"}, []float64{120}},
		"Retry-After counts up to a day":   {[]string{"429 1e30"}, []float64{86400}},
		"a useless Retry-After is ignored": {[]string{"429 soon", "429 -5", "429 NaN"}, []float64{1, 2, 4}},
		"a retired receiver is left alone": {[]string{"410"}, []float64{3600}},
		"refused content is given up":      {strings.Fields("400 400 413 422 400 400"), []float64{1, 2, 4, 8}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var times []time.Time
				sender := NewSender(config.Receiver{}, slog.New(slog.DiscardHandler))
				sender.client.Transport = transport(func(*http.Request) (*http.Response, error) {
					code, after, _ := strings.Cut(append(tc.answers, "204")[len(times)], " ")
					times = append(times, time.Now())
					status, err := strconv.Atoi(code)
					return &http.Response{StatusCode: status, Header: http.Header{"Retry-After": {after}}}, err
				})
				require.NoError(t, sender.Deliver(t.Context(), render(t, "", "http://host", lost)))
				require.Len(t, times, len(tc.seconds)+1)
				for i, least := range tc.seconds {
					delay := times[i+1].Sub(times[i]).Seconds()
					assert.True(t, least <= delay && delay <= 1.1*least, "delay %d is %v s, not %v s", i, delay, least)
				}
			})
		})
	}
}

func TestTheSignatureCanBeCheckedAsTheDocsSay(t *testing.T) {
	key := bytes.Repeat([]byte{7}, 32)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		mac := hmac.New(sha256.New, key)
		mac.Write([]byte("1." + r.Header.Get("webhook-timestamp") + "." + string(body)))
		assert.Equal(t, "v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil)), r.Header.Get("webhook-signature"))
		assert.Equal(t, "1", r.Header.Get("webhook-id"))
		assert.Equal(t, "Bearer tk_a", r.Header.Get("Authorization"))
	}))
	defer server.Close()
	sender := NewSender(receiver(t, config.ReceiverEntry{
		URL: server.URL, Token: "tk_a", Secret: "whsec_" + base64.StdEncoding.EncodeToString(key),
	}), slog.Default())
	defer sender.Close()
	assert.Nil(t, sender.Post(t.Context(), render(t, "", server.URL, lost)))
}

func TestAFailureSaysWhyAndNotWhere(t *testing.T) {
	echo := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/HUSH/moved":
			http.Redirect(w, r, "/elsewhere", http.StatusFound)
		case "/HUSH/cut":
			panic(http.ErrAbortHandler)
		case "/HUSH":
			http.Error(w, r.URL.String(), http.StatusForbidden)
		}
	}))
	defer echo.Close()
	untrusted := httptest.NewUnstartedServer(nil)
	untrusted.Config.ErrorLog = log.New(io.Discard, "", 0)
	untrusted.StartTLS()
	defer untrusted.Close()
	stopped := httptest.NewServer(nil)
	stopped.Close()

	sender := NewSender(config.Receiver{}, slog.Default())
	defer sender.Close()
	for url, says := range map[string]string{
		echo.URL + "/HUSH":       "it answered 403 Forbidden; check the url, the token and the secret",
		echo.URL + "/HUSH/moved": "it answered 302 Found; redirects are not followed, so give the final url",
		echo.URL + "/HUSH/cut":   "the connection failed; check that the url has the right scheme and port",
		untrusted.URL + "/HUSH":  "its certificate is not trusted; name its authority in SSL_CERT_FILE",
		stopped.URL + "/HUSH":    "it cannot be reached: connection refused",
	} {
		failure := sender.Post(t.Context(), render(t, "", url, lost))
		require.NotNil(t, failure, url)
		assert.Equal(t, says, failure.Error())
	}
	assert.NotContains(t, describeError(&net.DNSError{Name: "HUSH"}), "HUSH")
}
