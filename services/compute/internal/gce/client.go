// Package gce is a client for the five calls of Compute Engine that reservations need. Google's
// generated client has a quarter of a million lines; the tests hold this one to the same discovery document.
package gce

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
)

// Endpoint is the base URL of Google's API.
const Endpoint = "https://compute.googleapis.com/compute/v1"

const maxReplyBytes = 1 << 20

// Location names a reservation.
type Location struct{ Project, Zone, Name string }

// String returns the relative resource name, which [ParseLocation] reads.
func (l Location) String() string {
	return "projects/" + l.Project + "/zones/" + l.Zone + "/reservations/" + l.Name
}

var locationPattern = regexp.MustCompile(
	`^projects/([a-z0-9][-a-z0-9.:]*)/zones/([a-z][-a-z0-9]*)/reservations/([a-z][-a-z0-9]*)$`)

// ParseLocation accepts only parts that are safe in a URL's path.
func ParseLocation(text string) (Location, bool) {
	parts := locationPattern.FindStringSubmatch(text)
	if parts == nil {
		return Location{}, false
	}
	return Location{parts[1], parts[2], parts[3]}, true
}

func (l Location) inZone(path ...string) string {
	return "/projects/" + l.Project + "/zones/" + l.Zone + "/" + strings.Join(path, "/")
}

// Client calls Compute Engine. A call that Google turns down returns an [*Error].
type Client struct {
	Endpoint string
	// HTTP adds the credentials.
	HTTP *http.Client
}

// Get returns nil, nil only if Google says that there is no such reservation.
func (c Client) Get(ctx context.Context, at Location) (*Reservation, error) {
	return orAbsent(call[Reservation](ctx, c, http.MethodGet, at.inZone("reservations", at.Name), "", nil))
}

// Insert starts to create a reservation. Like Resize and Delete, it can be repeated with the same requestID.
func (c Client) Insert(ctx context.Context, at Location, reservation Reservation, requestID string) (*Operation, error) {
	return call[Operation](ctx, c, http.MethodPost, at.inZone("reservations"), requestID, reservation)
}

// Resize starts to make a reservation hold count machines.
func (c Client) Resize(ctx context.Context, at Location, count int64, requestID string) (*Operation, error) {
	return call[Operation](ctx, c, http.MethodPost, at.inZone("reservations", at.Name, "resize"), requestID,
		resizeRequest{count})
}

// Delete starts to delete a reservation.
func (c Client) Delete(ctx context.Context, at Location, requestID string) (*Operation, error) {
	return call[Operation](ctx, c, http.MethodDelete, at.inZone("reservations", at.Name), requestID, nil)
}

// Operation reads an operation without waiting for it to end. It returns nil, nil if Google no longer has it.
func (c Client) Operation(ctx context.Context, at Location, name string) (*Operation, error) {
	return orAbsent(call[Operation](ctx, c, http.MethodGet, at.inZone("operations", url.PathEscape(name)), "", nil))
}

func orAbsent[T any](found *T, err error) (*T, error) {
	if KindOf(err) == NotFound {
		return nil, nil
	}
	return found, err
}

func call[T any](ctx context.Context, c Client, method, path, requestID string, payload any) (*T, error) {
	var body []byte
	if payload != nil {
		body, _ = json.Marshal(payload) // Our own structs always encode.
	}
	if requestID != "" {
		path += "?requestId=" + url.QueryEscape(requestID)
	}
	request, err := http.NewRequestWithContext(ctx, method, strings.TrimSuffix(c.Endpoint, "/")+path,
		bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := c.HTTP.Do(request)
	if err != nil {
		return nil, transportError(err)
	}
	defer response.Body.Close()
	body, err = io.ReadAll(io.LimitReader(response.Body, maxReplyBytes))
	if err != nil {
		return nil, transportError(err)
	}
	if response.StatusCode != http.StatusOK {
		return nil, replyError(response.StatusCode, body)
	}
	reply := new(T)
	if err := json.Unmarshal(body, reply); err != nil {
		return nil, &Error{Unavailable, "its reply is not the expected JSON"}
	}
	return reply, nil
}
