package release

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// surface is what a build offers of one sort, such as its flags. It holds the traits of each item, by the item's name.
type surface map[string]traits

// traits are what users of an item rely on, as JSON values.
type traits map[string]any

// String gives each item a line, with a tab between its name and its traits.
func (s surface) String() string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	for _, name := range slices.Sorted(maps.Keys(s)) {
		if len(s[name]) == 0 {
			fmt.Fprintln(&text, name)
			continue
		}
		fmt.Fprint(&text, name, "\t")
		_ = encoder.Encode(s[name]) // The traits are JSON values.
	}
	return text.String()
}

func parseSurface(text string) (surface, error) {
	s := surface{}
	for line := range strings.Lines(text) {
		name, encoded, hasTraits := strings.Cut(strings.TrimSpace(line), "\t")
		var item traits
		if hasTraits {
			if err := json.Unmarshal([]byte(encoded), &item); err != nil {
				return nil, fmt.Errorf("%s: %w", name, err)
			}
		}
		s[name] = item
	}
	return s, nil
}

// breaks lists what a user of the pinned surface would find gone or changed. New items break nobody.
func breaks(pin, have surface) (found []string) {
	for name, was := range pin {
		now, exists := have[name]
		if !exists {
			found = append(found, name+" is gone")
			continue
		}
		for trait := range maps.Keys(merged(was, now)) {
			if !compatible(trait, was[trait], now[trait]) {
				found = append(found, fmt.Sprintf("%s: %s was %v, and is %v", name, trait, was[trait], now[trait]))
			}
		}
	}
	slices.Sort(found)
	return found
}

func merged(a, b traits) traits {
	both := traits{}
	maps.Copy(both, a)
	maps.Copy(both, b)
	return both
}

// compatible reports whether a trait may go from one value to another. Nil means that the trait is absent.
// A limit may be loosened or dropped, and a list of what is offered may grow. Everything else must stay as it is.
func compatible(trait string, was, now any) bool {
	if reflect.DeepEqual(was, now) {
		return true
	}
	switch trait {
	case "maximum", "maxLength", "maxItems", "maxProperties":
		return now == nil || was != nil && now.(float64) >= was.(float64)
	case "minimum", "minLength", "minItems", "minProperties":
		return now == nil || was != nil && now.(float64) <= was.(float64)
	case "enum":
		return now == nil || was != nil && includes(now, was)
	case "required", "rules":
		return includes(was, now)
	case "pattern", "uniqueItems", "additionalProperties", "propertyNames":
		return now == nil
	case "labels", "headers", "shortNames", "categories":
		return includes(now, was)
	}
	return false
}

// includes reports whether one JSON list has every element of another. Nil is an empty list.
func includes(whole, part any) bool {
	all, _ := whole.([]any)
	some, _ := part.([]any)
	return !slices.ContainsFunc(some, func(element any) bool { return !slices.Contains(all, element) })
}

// listOf returns names as a sorted JSON list.
func listOf(names []string) (list []any) {
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		list = append(list, name)
	}
	return list
}

func TestWhatBreaksASurface(t *testing.T) {
	for name, tc := range map[string]struct {
		was, now string
		broken   bool
	}{
		"a new item":           {"a", "a\nb", false},
		"an item that is gone": {"a\nb", "a", true},
		"another default":      {`a	{"default":"8s"}`, `a	{"default":"9s"}`, true},
		"a first default":      {`a`, `a	{"default":"9s"}`, true},
		"another stream":       {`a	{"stream":"A"}`, `a	{"stream":"B"}`, true},
		"a new label":          {`a	{"labels":["x"]}`, `a	{"labels":["x","y"]}`, false},
		"a renamed label":      {`a	{"labels":["x"]}`, `a	{"labels":["y"]}`, true},
	} {
		t.Run(name, func(t *testing.T) {
			was, err := parseSurface(tc.was)
			assert.NoError(t, err)
			now, err := parseSurface(tc.now)
			assert.NoError(t, err)
			assert.Equal(t, tc.broken, len(breaks(was, now)) > 0, "%q", breaks(was, now))
		})
	}
}
