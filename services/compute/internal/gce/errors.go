package gce

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"

	"golang.org/x/oauth2"
)

// Kind is what a failure means, whichever of Google's forms it came in.
type Kind int

// The kinds of failure.
const (
	// Unavailable leaves open whether the request had its effect.
	Unavailable Kind = iota + 1
	NotFound
	Stockout
	Quota
	RateLimited
	Busy
	InUse
	Committed
	Invalid
	BadCredentials
	Denied
	// Failed is an operation that ended badly for any other cause.
	Failed
)

// Error is a call or an operation that failed. Its message holds no credential.
type Error struct {
	Kind    Kind
	Message string
}

func (e *Error) Error() string { return e.Message }

// KindOf returns zero for nil and for an error that is not Google's.
func KindOf(err error) Kind {
	if failure, ok := errors.AsType[*Error](err); ok {
		return failure.Kind
	}
	return 0
}

// codes maps Google's error codes to kinds. The keys are in lower case with no underscores, because a reply says
// quotaExceeded where an operation says QUOTA_EXCEEDED.
var codes = map[string]Kind{
	"notfound": NotFound, "resourcenotfound": NotFound,
	"zoneresourcepoolexhausted": Stockout, "zoneresourcepoolexhaustedwithdetails": Stockout,
	"quotaexceeded":     Quota,
	"ratelimitexceeded": RateLimited, "userratelimitexceeded": RateLimited, "resourceoperationrateexceeded": RateLimited,
	"resourcenotready": Busy, "operationinprogress": Busy, "alreadyexists": Busy, "resourcealreadyexists": Busy,
	"resourceinusebyanotherresource": InUse,
	"invalid":                        Invalid, "invalidfieldvalue": Invalid, "required": Invalid, "badrequest": Invalid,
}

func kindOfCode(code, message string) Kind {
	kind := codes[strings.ToLower(strings.ReplaceAll(code, "_", ""))]
	// Google documents no code for a refusal because of a commitment.
	if (kind == 0 || kind == Invalid || kind == InUse) && strings.Contains(strings.ToLower(message), " commitment") {
		return Committed
	}
	return kind
}

// replyError classifies a reply by Google's reason before its HTTP status.
// A rate limit comes as 403, and a proxy's 404 does not mean that the reservation is absent.
func replyError(status int, body []byte) *Error {
	var reply struct {
		Error struct {
			Message string `json:"message"`
			Errors  []struct {
				Reason string `json:"reason"`
			} `json:"errors"`
		} `json:"error"`
	}
	if json.Unmarshal(body, &reply) != nil || reply.Error.Message == "" || status >= http.StatusInternalServerError {
		return &Error{Unavailable, fmt.Sprintf("it answered HTTP %d", status)}
	}
	var kind Kind
	for _, cause := range reply.Error.Errors {
		kind = cmp.Or(kind, kindOfCode(cause.Reason, reply.Error.Message))
	}
	byStatus := map[int]Kind{
		http.StatusBadRequest: Invalid, http.StatusUnauthorized: BadCredentials, http.StatusForbidden: Denied,
		http.StatusConflict: Busy, http.StatusTooManyRequests: RateLimited,
	}
	return &Error{cmp.Or(kind, byStatus[status], Unavailable), reply.Error.Message}
}

// transportError leaves out the URL, whose request ID would change the message on every try, and
// the token server's reply, which may repeat what it was sent.
func transportError(err error) error {
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		kind, status := BadCredentials, refusal.Response.StatusCode
		if status >= http.StatusInternalServerError || status == http.StatusTooManyRequests {
			kind = Unavailable
		}
		return &Error{kind, fmt.Sprintf("the exchange of the key for a token was answered with HTTP %d", status)}
	}
	if errors.Is(err, context.Canceled) {
		return err
	}
	if failure, ok := errors.AsType[*net.OpError](err); ok {
		err = failure.Err
	} else if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err
	}
	return &Error{Unavailable, "it cannot be reached: " + err.Error()}
}
