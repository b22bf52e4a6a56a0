// Package keytemplate renders the templates of a GarageKey's Secret.
//
// A template comes from a tenant, and runs in a service that everyone shares. So it may use only a part of Go's
// template language, whose cost can be counted before it runs, and its functions share one budget of memory.
package keytemplate

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/template"
)

// The limits of one key's templates together.
const (
	// MaxText is in bytes of template.
	MaxText = 16 << 10
	// MaxOutput is in bytes of Secret.
	MaxOutput = 64 << 10
	// MaxSources is in Secrets that are read.
	MaxSources = 8

	// maxSteps is in nodes of the syntax trees. Those in a loop count once for each bucket.
	maxSteps = 50_000
	// maxWork is in bytes that functions may make.
	maxWork = 1 << 20
)

// Source is one entry of another Secret in the key's namespace.
type Source struct{ Secret, Key string }

// Error says what is wrong with the template of one entry. An error of [Set.Render] never repeats a value.
type Error struct {
	Entry string
	Err   error
}

func (e *Error) Error() string { return fmt.Sprintf("the template of %s: %v", e.Entry, e.Err) }
func (e *Error) Unwrap() error { return e.Err }

// Set is the parsed templates of one key. It is not safe for concurrent use.
type Set struct {
	templates map[string]*template.Template
	shape     shape
	// run is what the functions of the templates work on.
	run *run
}

// Parse reads the templates, which go by the entry that each one fills. Its error is an [*Error].
func Parse(texts map[string]string) (*Set, error) {
	set := &Set{templates: map[string]*template.Template{}, run: &run{}}
	size := 0
	for _, entry := range slices.Sorted(maps.Keys(texts)) {
		if size += len(texts[entry]); size > MaxText {
			return nil, &Error{entry, fmt.Errorf("the templates pass %d bytes; put fixed text in additionalData", MaxText)}
		}
		parsed, err := template.New("line").Funcs(set.run.functions()).Parse(texts[entry])
		if err == nil {
			err = set.shape.add(parsed)
		}
		if err != nil {
			return nil, &Error{entry, withoutPrefix(err)}
		}
		set.templates[entry] = parsed
	}
	return set, nil
}

func withoutPrefix(err error) error { return errors.New(strings.TrimPrefix(err.Error(), "template: ")) }

// Sources lists the entries of other Secrets that the templates read.
func (s *Set) Sources() []Source { return s.shape.sources }

// Try renders the templates with made-up values, to find the mistakes that parsing does not. Its error is an [*Error].
func (s *Set) Try() error {
	values := Values{
		AccessKeyID: "GK0123456789abcdef01234567", SecretAccessKey: strings.Repeat("0123456789abcdef", 4),
		Endpoint: "http://s3.example.com:3900", PublicEndpoint: "https://s3.example.com", Region: "garage",
		Bucket: "example", Buckets: slices.Repeat([]string{"example"}, 16), Sources: map[Source]string{},
	}
	for _, source := range s.Sources() {
		values.Sources[source] = strings.Repeat("example ", 8)
	}
	_, err := s.render(values, withoutPrefix)
	return err
}

// Render returns the entries. If a template fails, it returns the others, and the first [*Error].
func (s *Set) Render(values Values) (map[string]string, error) {
	// The template package's own messages can quote a value.
	return s.render(values, func(error) error {
		return errors.New("it cannot be evaluated with this key's values; look for an index that is out of range")
	})
}

func (s *Set) render(values Values, explain func(error) error) (map[string]string, error) {
	*s.run = run{values: values, work: maxWork}
	entries, output := map[string]string{}, &boundedText{room: MaxOutput}
	var first error
	for _, entry := range slices.Sorted(maps.Keys(s.templates)) {
		output.Reset()
		var err error = refusal("the key has too many buckets for so long a loop; shorten it, or name the buckets")
		if s.shape.steps(len(values.Buckets)) <= maxSteps {
			err = s.templates[entry].Execute(output, dot{s.run})
		}
		switch own, isOwn := errors.AsType[refusal](err); {
		case err == nil:
			entries[entry] = output.String()
		case first != nil:
		case isOwn:
			first = &Error{entry, own}
		default:
			first = &Error{entry, explain(err)}
		}
	}
	return entries, first
}

// refusal is an error of our own, which holds no value.
type refusal string

func (r refusal) Error() string { return string(r) }

// boundedText takes a limited number of bytes, however often it is reset.
type boundedText struct {
	strings.Builder
	room int
}

func (b *boundedText) Write(data []byte) (int, error) {
	if b.room -= len(data); b.room < 0 {
		return 0, refusal(fmt.Sprintf("the templates give more than %d bytes; shorten them", MaxOutput))
	}
	return b.Builder.Write(data)
}
