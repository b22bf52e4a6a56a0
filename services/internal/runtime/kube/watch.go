package kube

import (
	"context"
	"encoding/json"
	"fmt"
	"io"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/watch"
)

// Watch is an open watch whose objects are left undecoded, so that a bad one cannot end it.
type Watch struct {
	body    io.ReadCloser
	decoder *json.Decoder
}

// WatchEvent is one line of a watch.
type WatchEvent struct {
	Type   watch.EventType `json:"type"`
	Object json.RawMessage `json:"object"`
}

// Watch opens a watch of what changes after a resource version. The server ends it after five minutes.
func (t Type) Watch(ctx context.Context, c *Client, q Query, resourceVersion string) (*Watch, error) {
	body, err := t.query(c, q, "PartialObjectMetadata").MaxRetries(0).
		Param("watch", "true").Param("allowWatchBookmarks", "true").Param("timeoutSeconds", "300").
		Param("resourceVersion", resourceVersion).Stream(ctx)
	if err != nil {
		return nil, fmt.Errorf("watch %s: %w", t.Plural, err)
	}
	return &Watch{body, json.NewDecoder(body)}, nil
}

// Next blocks for the next event. It returns io.EOF when the server ends the watch in good order.
func (w *Watch) Next() (WatchEvent, error) {
	var event WatchEvent
	if err := w.decoder.Decode(&event); err != nil || event.Type != watch.Error {
		return event, err
	}
	var failure apierrors.StatusError
	if err := json.Unmarshal(event.Object, &failure.ErrStatus); err != nil {
		return event, err
	}
	return event, &failure
}

// Close ends the watch.
func (w *Watch) Close() error { return w.body.Close() }
