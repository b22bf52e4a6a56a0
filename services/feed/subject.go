// Package feed reads Pitcrew's change feed from NATS JetStream.
//
// [Follow] gives a snapshot and then every change, and suits a program that keeps state in memory.
// [Consume] is durable and acknowledged, and suits one that must act on each change even across restarts.
// Both outlast broker restarts and say when the feed was rebuilt. docs/events.md is the wire contract.
package feed

import (
	"fmt"
	"slices"
	"strings"

	pitcrewv1 "github.com/pitcrew/pitcrew/gen/pitcrew/v1"
)

// Stream is a JetStream stream of changes and checkpoints.
type Stream struct {
	// Name is the stream's name in JetStream.
	Name string
	// Root is what its subjects start with.
	Root string
}

var (
	// Changes holds every public kind at its storage version.
	Changes = Stream{Name: "PITCREW_CHANGES", Root: "pitcrew.v1"}
	// Legacy holds GarageClusters as v1beta1.
	Legacy = Stream{Name: "PITCREW_LEGACY", Root: "pitcrew.v1.legacy"}
)

// ActivityStream holds what the services did outside Kubernetes.
const ActivityStream = "PITCREW_ACTIVITY"

// Names of the message header and the stream metadata that readers need.
const (
	HeaderIncarnation   = "Pitcrew-Incarnation"
	MetadataIncarnation = "pitcrew.dev/incarnation"
	MetadataHorizon     = "pitcrew.dev/purge-horizon"
	MetadataTrimHorizon = "pitcrew.dev/trim-horizon"
	MetadataFormat      = "pitcrew.dev/format"
)

var verbTokens = map[pitcrewv1.Verb]string{
	pitcrewv1.Verb_VERB_CREATED: "created",
	pitcrewv1.Verb_VERB_UPDATED: "updated",
	pitcrewv1.Verb_VERB_STATUS:  "status",
	pitcrewv1.Verb_VERB_DELETED: "deleted",
}

// VerbToken returns the verb as subjects spell it, such as "created".
func VerbToken(verb pitcrewv1.Verb) string { return verbTokens[verb] }

// ChangeSubject returns the subject that a change is published on.
func (s Stream) ChangeSubject(c *pitcrewv1.Change) string {
	return s.Root + ".change." + objectTokens(c.GetKind(), c.GetNamespace(), c.GetName()) + "." + VerbToken(c.GetVerb())
}

// ObjectSubjects returns the pattern that matches every change to one object.
func (s Stream) ObjectSubjects(kind, namespace, name string) string {
	return s.Root + ".change." + objectTokens(kind, namespace, name) + ".*"
}

// Tombstones returns the pattern that matches every deletion.
func (s Stream) Tombstones() string {
	return s.Root + ".change.*.*.*." + VerbToken(pitcrewv1.Verb_VERB_DELETED)
}

// CheckpointSubject returns the subject of a kind's checkpoints. An empty kind matches all kinds.
func (s Stream) CheckpointSubject(kind string) string {
	return s.checkpointRoot() + escapeOrAny(strings.ToLower(kind))
}

// Subjects returns the patterns that match everything in the stream.
func (s Stream) Subjects() []string {
	return []string{s.Root + ".change.>", s.CheckpointSubject("")}
}

func (s Stream) checkpointRoot() string { return s.Root + ".checkpoint." }

// ActivitySubjects matches everything in [ActivityStream].
const ActivitySubjects = "pitcrew.v1.activity.>"

// ActivitySubject returns the subject of what was done for one object.
func ActivitySubject(kind, namespace, name string) string {
	return strings.TrimSuffix(ActivitySubjects, ">") + objectTokens(kind, namespace, name)
}

func objectTokens(kind, namespace, name string) string {
	return Escape(strings.ToLower(kind)) + "." + Escape(namespace) + "." + Escape(name)
}

// Escape turns a name into one subject token. Letters, digits and hyphens stay, any other byte
// becomes %XX, and the empty string (no namespace) becomes "_".
func Escape(name string) string {
	if name == "" {
		return "_"
	}
	var token strings.Builder
	for _, c := range []byte(name) {
		if c == '-' || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' {
			token.WriteByte(c)
		} else {
			fmt.Fprintf(&token, "%%%02X", c)
		}
	}
	return token.String()
}

func escapeOrAny(name string) string {
	if name == "" {
		return "*"
	}
	return Escape(name)
}

// Filter chooses objects, in the broker. Its zero value chooses everything in [Changes].
type Filter struct {
	// Stream defaults to [Changes].
	Stream Stream
	// Kinds are Kubernetes kinds, such as "GarageBucket", in any case. One that does not exist is refused.
	Kinds []string
	// Namespace and Name match exactly when set.
	Namespace, Name string
}

func (f Filter) stream() Stream {
	if f.Stream == (Stream{}) {
		return Changes
	}
	return f.Stream
}

// subjects returns the filter's subject patterns. They do not overlap, since JetStream refuses patterns that do.
func (f Filter) subjects(verbs []pitcrewv1.Verb) []string {
	kinds := distinct(f.Kinds, strings.ToLower)
	var subjects []string
	for _, kind := range kinds {
		subjects = append(subjects, f.stream().CheckpointSubject(kind))
		for _, verb := range distinct(verbs, VerbToken) {
			subjects = append(subjects, strings.Join([]string{
				f.stream().Root, "change", escapeOrAny(kind), escapeOrAny(f.Namespace), escapeOrAny(f.Name),
				escapeOrAny(verb),
			}, "."))
		}
	}
	return subjects
}

// distinct returns each value's token once. The empty token matches everything, so it is returned alone if it is among
// them, or if there are no values.
func distinct[T any](values []T, token func(T) string) []string {
	var tokens []string
	for _, value := range values {
		if t := token(value); !slices.Contains(tokens, t) {
			tokens = append(tokens, t)
		}
	}
	if len(tokens) == 0 || slices.Contains(tokens, "") {
		return []string{""}
	}
	return tokens
}
