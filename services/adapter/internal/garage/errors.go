package garage

import (
	"context"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
)

// The kinds of failure, for errors.Is. An *Error matches at most one.
var (
	// ErrNotFound is Garage's own word that the bucket, key or token does not exist. A proxy's 404 is ErrBadReply.
	ErrNotFound = errors.New("not found")
	// ErrAliasTaken means that the global or local alias names another bucket.
	ErrAliasTaken = errors.New("alias taken")
	// ErrAliasAbsent means that the alias to remove is not on that bucket.
	ErrAliasAbsent = errors.New("alias absent")
	// ErrLastAlias means that the alias to remove is the bucket's only one.
	ErrLastAlias = errors.New("last alias")
	// ErrBucketNotEmpty means that the bucket to delete holds objects.
	ErrBucketNotEmpty = errors.New("bucket not empty")
	// ErrKeyIDSpent means that the id to import exists, or once did. GetKey tells which.
	ErrKeyIDSpent = errors.New("key id spent")
	// ErrDenied means that the token is missing, wrong, expired or lacks the call in its scope.
	ErrDenied = errors.New("denied")
	// ErrLayoutNotReady means that no layout has been applied yet.
	ErrLayoutNotReady = errors.New("layout not ready")
	// ErrLayoutStale means that the layout version to apply is not the next one.
	ErrLayoutStale = errors.New("layout version is stale")
	// ErrTooFewNodes means that a layout has fewer storage nodes than the replication factor.
	ErrTooFewNodes = errors.New("too few storage nodes")
	// ErrTooFewZones means that a layout has fewer zones than its redundancy asks for.
	ErrTooFewZones = errors.New("too few zones")
	// ErrInvalid is any other request that is refused as it stands.
	ErrInvalid = errors.New("invalid request")
	// ErrUnavailable means that Garage has no quorum, or a proxy no backend. A write may still have taken effect.
	ErrUnavailable = errors.New("unavailable")
	// ErrUnreachable means that no whole reply came in time. A write may still have taken effect.
	ErrUnreachable = errors.New("unreachable")
	// ErrTooOld means that this Garage does not have the call. The /v2 API came with Garage 2.0.
	ErrTooOld = errors.New("the call needs a newer Garage")
	// ErrTooNew means that the reply has the form of a later major version.
	ErrTooNew = errors.New("the reply is from a newer Garage")
	// ErrCountersAbsent means that /metrics does not have the write counters, although it should.
	ErrCountersAbsent = errors.New("no write counters")
	// ErrBadReply means that something other than Garage's Admin API answered.
	ErrBadReply = errors.New("not a reply from Garage")
)

// maxMessage keeps Garage's words short enough for a condition.
const maxMessage = 400

// Error is a failed call. Its text names the call, holds no credential, and is the same for the same situation.
type Error struct {
	// Call is the Admin API operation, such as "CreateBucket".
	Call string
	// Status is the HTTP status, or zero if no reply came.
	Status int
	// Code is Garage's error code, or empty if the reply was not Garage's.
	Code string
	// Message is Garage's explanation, or ours.
	Message string

	kind, cause error
}

func (e *Error) Error() string {
	if e.Code != "" {
		return fmt.Sprintf("%s: Garage answered %d %s: %s", e.Call, e.Status, e.Code, e.Message)
	}
	return e.Call + ": " + e.Message
}

// Is reports whether target is the kind of this failure.
func (e *Error) Is(target error) bool { return target == e.kind }

// Unwrap returns the transport's error, if there was one.
func (e *Error) Unwrap() error { return e.cause }

var kindByCode = map[string]error{
	"NoSuchBucket":        ErrNotFound,
	"NoSuchAccessKey":     ErrNotFound,
	"NoSuchAdminToken":    ErrNotFound,
	"NoSuchBlock":         ErrNotFound,
	"BucketAlreadyExists": ErrAliasTaken,
	"BucketNotEmpty":      ErrBucketNotEmpty,
	"KeyAlreadyExists":    ErrKeyIDSpent,
	"AccessDenied":        ErrDenied,
	"ServiceUnavailable":  ErrUnavailable,
	"InvalidBucketName":   ErrInvalid,
	"InvalidRequest":      ErrInvalid,
}

// kindByText refines InvalidRequest and InternalError, under which Garage 2.2 files all of these.
var kindByText = []struct {
	text string
	kind error
}{
	{"Unknown API endpoint", ErrTooOld},
	{"Layout not ready", ErrLayoutNotReady},
	{"Local alias already exists", ErrAliasTaken},
	{"points to different bucket", ErrAliasTaken},
	{"doesn't have other aliases", ErrLastAlias},
	{"alias not found", ErrAliasAbsent},
	{"does not have alias", ErrAliasAbsent},
	{"does not point to bucket", ErrAliasAbsent},
	{"Invalid new layout version", ErrLayoutStale},
	{"number of nodes with positive capacity", ErrTooFewNodes},
	{"number of zones", ErrTooFewZones},
}

func kindOfText(message string) error {
	for _, known := range kindByText {
		if strings.Contains(message, known.text) {
			return known.kind
		}
	}
	return nil
}

func refusal(r request, status int, body []byte) *Error {
	var reply struct{ Code, Message, Path string }
	if json.Unmarshal(body, &reply) != nil || reply.Code == "" || reply.Path == "" {
		return foreignRefusal(r.call, status)
	}
	e := &Error{
		Call: r.call, Status: status, Code: scrub(reply.Code, r), Message: scrub(reply.Message, r),
		kind: kindByCode[reply.Code],
	}
	kind := kindOfText(reply.Message)
	if kind != nil && (reply.Code == "InvalidRequest" || reply.Code == "InternalError") {
		e.kind = kind
	}
	return e
}

// notGarage describes a successful reply that does not have the shape of Garage's.
func notGarage(call string) *Error {
	return &Error{Call: call, Status: http.StatusOK, Message: "the reply is not Garage's", kind: ErrBadReply}
}

// foreignRefusal describes an error page that is not Garage's. Its body is left out, since it may echo the request.
func foreignRefusal(call string, status int) *Error {
	e := &Error{Call: call, Status: status, kind: ErrBadReply}
	e.Message = fmt.Sprintf("HTTP %d from something other than Garage's Admin API", status)
	switch status {
	case http.StatusUnauthorized, http.StatusForbidden:
		e.kind = ErrDenied
	case http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		e.kind = ErrUnavailable
	}
	return e
}

func scrub(text string, r request) string {
	for _, secret := range []string{r.token, r.secret} {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, "[redacted]")
		}
	}
	if len(text) > maxMessage {
		text = strings.ToValidUTF8(text[:maxMessage], "") + "…"
	}
	return text
}

// unreachable words a transport failure without the local port or the resolver's address, which differ on each try.
func unreachable(call, host string, err error) *Error {
	var (
		lookup  *net.DNSError
		socket  *net.OpError
		request *url.Error
		invalid x509.CertificateInvalidError
	)
	why := err.Error()
	switch {
	case errors.As(err, &lookup):
		why = "the name does not resolve"
	case errors.Is(err, context.DeadlineExceeded):
		why = "no answer in time"
	case errors.As(err, &invalid) && invalid.Reason == x509.Expired: // Go's own words hold the present time.
		why = "its certificate has expired, or is not valid yet"
	case errors.As(err, &socket):
		why = socket.Err.Error()
	case errors.As(err, &request):
		why = request.Err.Error()
	}
	return &Error{Call: call, Message: fmt.Sprintf("cannot reach %s: %s", host, why), kind: ErrUnreachable, cause: err}
}
