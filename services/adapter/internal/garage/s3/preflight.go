package s3

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
)

// ErrPreflightRefused means that S3 answered a preflight request, and that a browser would stop at that answer.
var ErrPreflightRefused = errors.New("a browser would be refused")

// maxPreflights bounds the origins that are tried, and maxPreflightHeaders the headers that each try asks for.
const (
	maxPreflights       = 16
	maxPreflightHeaders = 16
)

// Preflight asks S3, as a browser would, whether a page of each rule's origin may use the bucket.
// The requests are anonymous, so the bucket must be named by a global alias.
func (c Client) Preflight(ctx context.Context, alias string, rules []CORSRule) error {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	for _, rule := range rules[:min(len(rules), maxPreflights)] {
		asked := preflightFor(rule)
		request, err := http.NewRequestWithContext(ctx, http.MethodOptions, c.Endpoint+"/"+url.PathEscape(alias)+"/", nil)
		if err != nil {
			return fmt.Errorf("OPTIONS: %w", err)
		}
		request.Header.Set("Origin", asked.origin)
		request.Header.Set("Access-Control-Request-Method", asked.method)
		if len(asked.headers) > 0 {
			request.Header.Set("Access-Control-Request-Headers", strings.Join(asked.headers, ","))
		}
		response, err := c.HTTP.Do(request)
		if err != nil {
			return fmt.Errorf("OPTIONS: S3 at %s does not answer", c.Endpoint)
		}
		_ = response.Body.Close()
		if flaw := asked.flawOf(response); flaw != "" {
			return fmt.Errorf("%w: for the origin %.200q, S3 at %s %s",
				ErrPreflightRefused, rule.AllowedOrigin[0], c.Endpoint, flaw)
		}
	}
	return nil
}

// preflight is what a browser asks before a request.
type preflight struct {
	origin, method string
	headers        []string
}

// preflightFor returns a request that the rule is meant to allow, with an example in place of each wildcard.
func preflightFor(rule CORSRule) preflight {
	asked := preflight{origin: strings.Replace(rule.AllowedOrigin[0], anything, "example", 1), method: rule.AllowedMethod[0]}
	if rule.AllowedOrigin[0] == anything {
		asked.origin = "https://example.invalid"
	}
	if asked.method == anything {
		asked.method = http.MethodPut
	}
	for _, name := range rule.AllowedHeader[:min(len(rule.AllowedHeader), maxPreflightHeaders)] {
		asked.headers = append(asked.headers, strings.Replace(name, anything, "x-amz-meta-example", 1))
	}
	return asked
}

// flawOf says why a browser would not go on after an answer, or nothing if it would.
func (p preflight) flawOf(answer *http.Response) string {
	if answer.StatusCode/100 != 2 {
		return fmt.Sprintf("answers the preflight request with %d", answer.StatusCode)
	}
	origin := strings.Join(answer.Header.Values("Access-Control-Allow-Origin"), ", ")
	if origin != p.origin && origin != anything {
		return fmt.Sprintf("answers with the Access-Control-Allow-Origin %.200q", origin)
	}
	allows := func(list, wanted string) bool {
		entries := strings.Split(strings.Join(answer.Header.Values(list), ","), ",")
		return slices.ContainsFunc(entries, func(entry string) bool {
			entry = strings.TrimSpace(entry)
			return entry == anything || strings.EqualFold(entry, wanted)
		})
	}
	if !allows("Access-Control-Allow-Methods", p.method) {
		return "does not allow the method " + p.method
	}
	for _, name := range p.headers {
		if !allows("Access-Control-Allow-Headers", name) {
			return fmt.Sprintf("does not allow the header %.200q", name)
		}
	}
	return ""
}
