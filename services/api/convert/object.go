package convert

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
)

// object is one level of a JSON object, with its members left encoded.
type object map[string]json.RawMessage

func parse(data []byte) (object, error) {
	var o object
	if err := json.Unmarshal(data, &o); err != nil || o == nil {
		return nil, errors.New("it is not a JSON object")
	}
	return o, nil
}

// child returns the object in a member, which is empty if the member is absent or null.
func (o object) child(name string) (object, error) {
	if !o.has(name) {
		return object{}, nil
	}
	child, err := parse(o[name])
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return child, nil
}

// edit changes the object in a member, if there is one.
func (o object) edit(name string, change step) error {
	if !o.has(name) {
		return nil
	}
	child, err := o.child(name)
	if err != nil {
		return err
	}
	if err := change(child); err != nil {
		return err
	}
	o[name] = child.encode()
	return nil
}

func (o object) has(name string) bool { return len(o[name]) > 0 && !o.is(name, "null") }

func (o object) is(name, literal string) bool { return string(o[name]) == literal }

// text returns a member that is a string, and "" for any other.
func (o object) text(name string) string {
	var s string
	_ = json.Unmarshal(o[name], &s)
	return s
}

func (o object) set(name, text string) { o[name] = quote(text) }

// take removes the named members, and returns those that were there.
func (o object) take(names ...string) object {
	taken := object{}
	for _, name := range names {
		if value, found := o[name]; found {
			taken[name] = value
			delete(o, name)
		}
	}
	return taken
}

// putUnlessEmpty stores child in a member, or removes the member if child is empty.
func (o object) putUnlessEmpty(name string, child object) {
	delete(o, name)
	if len(child) > 0 {
		o[name] = child.encode()
	}
}

// encode writes the members in order of name. Unlike json.Marshal it does not scan them again.
func (o object) encode() json.RawMessage {
	out := []byte{'{'}
	for i, name := range slices.Sorted(maps.Keys(o)) {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(append(append(out, quote(name)...), ':'), o[name]...)
	}
	return append(out, '}')
}

func quote(text string) json.RawMessage {
	quoted, _ := json.Marshal(text) // A string always encodes.
	return quoted
}
