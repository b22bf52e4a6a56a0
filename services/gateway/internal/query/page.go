package query

import (
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"
)

const (
	defaultPageSize = 100
	largestPageSize = 1000
)

// paged is a request for a page.
type paged interface {
	proto.Message
	GetPageSize() int32
	GetPageToken() string
}

// pageOf returns the request's page of items, which are sorted by key. A token holds the last key,
// so what comes or goes between pages never makes another item repeat or go missing.
func pageOf[T any](request paged, items []T, key func(T) string) (page []T, next string, err error) {
	size := min(int(request.GetPageSize()), largestPageSize)
	if size < 0 {
		return nil, "", invalid("page_size", fmt.Errorf("it is %d; use 1 to %d", size, largestPageSize))
	}
	if size == 0 {
		size = defaultPageSize
	}
	if request.GetPageToken() != "" {
		token, err := base64.RawURLEncoding.DecodeString(request.GetPageToken())
		last, ours := strings.CutPrefix(string(token), fingerprint(request))
		if err != nil || !ours {
			return nil, "", invalid("page_token",
				errors.New("it is not from a request with these filters; start again without it"))
		}
		start, found := slices.BinarySearchFunc(items, last, func(item T, last string) int {
			return strings.Compare(key(item), last)
		})
		if found {
			start++
		}
		items = items[start:]
	}
	if len(items) <= size {
		return items, "", nil
	}
	return items[:size], base64.RawURLEncoding.EncodeToString([]byte(fingerprint(request) + key(items[size-1]))), nil
}

// fingerprint returns a short hash of everything in a request but its paging.
func fingerprint(request paged) string {
	filters := proto.Clone(request).ProtoReflect()
	fields := filters.Descriptor().Fields()
	filters.Clear(fields.ByName("page_size"))
	filters.Clear(fields.ByName("page_token"))
	data, _ := proto.MarshalOptions{Deterministic: true}.Marshal(filters.Interface()) // It was just decoded.
	sum := sha256.Sum256(append(data, filters.Descriptor().Name()...))
	return string(sum[:6])
}
