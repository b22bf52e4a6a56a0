package send

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"syscall"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/pitcrew/pitcrew/services/internal/runtime/version"
)

const (
	requestTimeout = 15 * time.Second
	largestReply   = 64 << 10
)

// Failure says why an attempt did not deliver a message.
type Failure struct {
	// Status is the receiver's answer, or 0 if there was none.
	Status int
	// RetryAfter is how long the receiver asks to be left alone.
	RetryAfter time.Duration
	cause      string
}

func (f *Failure) Error() string { return f.cause }

func newClient() *http.Client {
	return &http.Client{
		Transport: http.DefaultTransport.(*http.Transport).Clone(), Timeout: requestTimeout,
		// A redirect would turn the POST into a GET, or take the message to a host that nobody configured.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// Post makes one attempt. It returns nil if the receiver has taken the message.
func (s *Sender) Post(ctx context.Context, r Request) *Failure {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, r.URL.String(), bytes.NewReader(r.Body))
	if err == nil {
		err = s.setHeaders(request.Header, r)
	}
	if err != nil {
		return &Failure{cause: "no request can be made of its url and secret"}
	}
	response, err := s.client.Do(request)
	if err != nil {
		return &Failure{cause: describeError(err)}
	}
	defer response.Body.Close()
	// The reply may repeat the URL, so it is read only to keep the connection.
	_, _ = io.Copy(io.Discard, io.LimitReader(response.Body, largestReply))
	if response.StatusCode/100 == 2 {
		return nil
	}
	return &Failure{
		Status: response.StatusCode, RetryAfter: retryAfter(response.Header.Get("Retry-After"), time.Now()),
		cause: describeStatus(response.StatusCode),
	}
}

func (s *Sender) setHeaders(header http.Header, r Request) error {
	header.Set("Content-Type", r.ContentType)
	header.Set("User-Agent", "pitcrew/"+version.String())
	header.Set(standardwebhooks.HeaderWebhookID, r.ID)
	if s.to.Token != "" {
		header.Set("Authorization", "Bearer "+s.to.Token)
	}
	if s.to.SigningKey == nil {
		return nil
	}
	signer, err := standardwebhooks.NewWebhookRaw(s.to.SigningKey)
	if err != nil {
		return err
	}
	now := time.Now() // Each attempt is signed anew, since receivers refuse an old timestamp.
	signature, err := signer.Sign(r.ID, now, r.Body)
	header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	header.Set(standardwebhooks.HeaderWebhookSignature, signature)
	return err
}

// describeError uses none of the error's own text, which names the URL or its host.
func describeError(err error) string {
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return "its host name cannot be resolved; check the url"
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return "its certificate is not trusted; name its authority in SSL_CERT_FILE"
	}
	if failure, ok := errors.AsType[net.Error](err); ok && failure.Timeout() {
		return "it did not answer within " + requestTimeout.String()
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return "it cannot be reached: " + errno.Error()
	}
	return "the connection failed; check that the url has the right scheme and port"
}

func describeStatus(code int) string {
	answer := fmt.Sprintf("it answered %d %s", code, http.StatusText(code))
	switch {
	case code/100 == 3:
		return answer + "; redirects are not followed, so give the final url"
	case code == http.StatusUnauthorized || code == http.StatusForbidden:
		return answer + "; check the url, the token and the secret"
	case code/100 == 4 && code != http.StatusTooManyRequests:
		return answer + "; check the url and the format"
	}
	return answer
}

// retryAfter reads the header of that name, which holds seconds or a date. Discord's seconds may have a fraction.
func retryAfter(header string, now time.Time) time.Duration {
	if seconds, err := strconv.ParseFloat(header, 64); err == nil && seconds > 0 {
		return time.Duration(min(seconds, longestRetryAfter.Seconds()) * float64(time.Second))
	}
	if date, err := http.ParseTime(header); err == nil {
		return min(max(date.Sub(now), 0), longestRetryAfter)
	}
	return 0
}
