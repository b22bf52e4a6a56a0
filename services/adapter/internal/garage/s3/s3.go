// Package s3 reads and writes the bucket settings that Garage offers only through S3: lifecycle and CORS.
//
// It signs with minio-go but makes its own requests. That client refuses a bucket id as a name, and
// an id is the one name that no alias can redirect.
package s3

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/minio/minio-go/v7/pkg/signer"
)

// Client calls one S3 endpoint with one key.
type Client struct {
	HTTP                *http.Client
	Endpoint, Region    string
	AccessKeyID, Secret string
}

// ErrDenied is a 403. A key or right that is new can take a moment to reach the node that answers.
var ErrDenied = errors.New("S3 denied access")

// Setting is one of a bucket's documents.
type Setting struct {
	query, root, rule string
}

// The settings.
var (
	Lifecycle = Setting{"lifecycle", "LifecycleConfiguration", "Rule"}
	CORS      = Setting{"cors", "CORSConfiguration", "CORSRule"}
)

// Rule is a rule of either setting.
type Rule interface{ LifecycleRule | CORSRule }

// Get returns a setting's rules, which are none if it is not set.
func Get[R Rule](ctx context.Context, c Client, setting Setting, bucketID string) ([]R, error) {
	body, err := c.do(ctx, http.MethodGet, setting, bucketID, nil)
	if err != nil || len(body) == 0 {
		return nil, err
	}
	var document struct {
		XMLName xml.Name
		Rules   []R `xml:",any"`
	}
	if err := xml.Unmarshal(body, &document); err != nil || document.XMLName.Local != setting.root {
		return nil, fmt.Errorf("GET ?%s: the reply is not a %s", setting.query, setting.root)
	}
	return document.Rules, nil
}

// Put replaces a setting's rules. With none it removes the setting.
func Put[R Rule](ctx context.Context, c Client, setting Setting, bucketID string, rules []R) error {
	if len(rules) == 0 {
		_, err := c.do(ctx, http.MethodDelete, setting, bucketID, nil)
		return err
	}
	_, err := c.do(ctx, http.MethodPut, setting, bucketID,
		fmt.Appendf(nil, "<%s>%s</%[1]s>", setting.root, Text(setting, rules)))
	return err
}

// Text returns rules as XML. Equal rules give equal text.
func Text[R Rule](setting Setting, rules []R) string {
	var text bytes.Buffer
	// Both types can be encoded.
	_ = xml.NewEncoder(&text).EncodeElement(rules, xml.StartElement{Name: xml.Name{Local: setting.rule}})
	return text.String()
}

func (c Client) do(ctx context.Context, method string, setting Setting, bucketID string, body []byte) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	call := method + " ?" + setting.query
	request, err := http.NewRequestWithContext(ctx, method,
		c.Endpoint+"/"+url.PathEscape(bucketID)+"?"+setting.query+"=", bytes.NewReader(body))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", call, err)
	}
	sum := sha256.Sum256(body)
	request.Header.Set("X-Amz-Content-Sha256", hex.EncodeToString(sum[:]))
	response, err := c.HTTP.Do(signer.SignV4(*request, c.AccessKeyID, c.Secret, "", c.Region))
	if err != nil {
		// The cause names a local port, which changes.
		return nil, fmt.Errorf("%s: S3 at %s does not answer", call, c.Endpoint)
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(io.LimitReader(response.Body, 4<<20))
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s: the reply broke off", call)
	case response.StatusCode/100 == 2:
		return reply, nil
	case response.StatusCode == http.StatusForbidden:
		return nil, fmt.Errorf("%s: %w", call, ErrDenied)
	}
	var refusal struct{ Code, Message string }
	_ = xml.Unmarshal(reply, &refusal) // Garage 2.2 says "not set" with an empty 404.
	if method == http.MethodGet && response.StatusCode == http.StatusNotFound &&
		(len(reply) == 0 || refusal.Code == "NoSuch"+setting.root) {
		return nil, nil
	}
	return nil, fmt.Errorf("%s: S3 answered %d %s: %.300s", call, response.StatusCode, refusal.Code, refusal.Message)
}
