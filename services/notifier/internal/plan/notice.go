// Package plan decides what the notifier tells, to whom, and in how many messages.
// It does no I/O and has no clock: a problem's age is measured by the times that the feed carries.
package plan

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"time"
	"unicode"

	"github.com/pitcrew/pitcrew/services/internal/runtime/status"
)

// longestMessage bounds a notice's message, in bytes.
const longestMessage = 1000

// Object names a Kubernetes object.
type Object struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

// Path returns namespace/name, or the name alone if there is no namespace.
func (o Object) Path() string { return strings.TrimPrefix(o.Namespace+"/"+o.Name, "/") }

// Severity says whether a notice needs a person.
type Severity string

// The severities.
const (
	Warning Severity = "warning"
	Info    Severity = "info"
)

// Notice is one thing to tell. Its JSON is stored, and is the data of a CloudEvent, so its fields are API.
type Notice struct {
	// ID is the same each time that the notice is made or sent.
	ID   string `json:"id"`
	Type string `json:"type"`
	// Resolves is the id of the notice that told of the problem that is now over.
	Resolves string   `json:"resolves,omitempty"`
	Severity Severity `json:"severity"`
	Object
	UID string `json:"uid"`
	// Time is when the problem began or ended, or when the thing was done.
	Time time.Time `json:"time"`
	// Summary completes a sentence that starts with the object, as "is not Ready" does.
	Summary string `json:"summary"`
	Reason  string `json:"reason,omitempty"`
	// Message may hold text that a tenant chose.
	Message string `json:"message,omitempty"`
}

// Title returns the notice as one short sentence.
func (n Notice) Title() string { return n.Kind + " " + n.Path() + " " + n.Summary }

// ID returns an id that depends on nothing but its parts.
func ID(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:16])
}

// oneLine keeps a tenant's text from passing for a further line of a message, and from reordering the text around it.
func oneLine(text string) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsGraphic(r) })
	return status.Clip(strings.Join(words, " "), longestMessage)
}
