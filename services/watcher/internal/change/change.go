package change

import (
	"cmp"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"
	kjson "k8s.io/apimachinery/pkg/util/json"

	pitcrewv1 "github.com/pitcrew/pitcrew/gen/pitcrew/v1"
	"github.com/pitcrew/pitcrew/services/feed"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
	"github.com/pitcrew/pitcrew/services/internal/runtime/status"
	"github.com/pitcrew/pitcrew/services/watcher/internal/watched"
)

const mostPaths = 100

// Last is what the watcher remembers of a name's latest change. The zero value is a name never seen.
type Last struct {
	ID, UID, ResourceVersion string
	Exists                   bool

	generation int64
	json       []byte
	// redacted says that json came from the stream, and so can be compared only with a redacted object.
	redacted bool
	written  time.Time
}

// LastOf returns what a change from the stream tells.
func LastOf(c *pitcrewv1.Change) Last {
	last := Last{ID: c.GetId(), UID: c.GetUid(), ResourceVersion: c.GetResourceVersion(), generation: c.GetGeneration(), redacted: true}
	if last.Exists = c.GetVerb() != pitcrewv1.Verb_VERB_DELETED; last.Exists {
		last.json = c.GetObjectJson()
	}
	return last
}

// Seen returns the change that leads from last to an object, or nil if there is no news, and what
// to remember once it is published. If last exists it must be the same object, by UID.
func Seen(entry watched.Entry, last Last, o Object) (*pitcrewv1.Change, Last) {
	public := redacted(o.fields)
	next := Last{ID: last.ID, UID: o.UID, ResourceVersion: o.ResourceVersion, Exists: true, generation: o.Generation, json: encode(o.fields), written: lastWrite(o.managers)}
	verb, paths := pitcrewv1.Verb_VERB_CREATED, []path(nil)
	if last.Exists {
		if last.ResourceVersion == o.ResourceVersion {
			return nil, next
		}
		var known bool
		if paths, known = last.diff(o, public); known && len(paths) == 0 && !entry.EveryVersion {
			return nil, next
		}
		verb = pitcrewv1.Verb_VERB_UPDATED
		if len(paths) > 0 && !slices.ContainsFunc(paths, func(p path) bool { return p[0] != "status" }) {
			verb = pitcrewv1.Verb_VERB_STATUS
		}
	}
	c := describe(entry, verb, last, o, public)
	if last.Exists {
		c.Manager = manager(o.managers, paths, last.written)
	} else {
		c.Manager = manager(o.managers, []path{{"spec"}}, time.Time{})
	}
	for _, p := range paths {
		c.ChangedPaths = append(c.ChangedPaths, p.String())
	}
	slices.Sort(c.ChangedPaths)
	c.ChangedPaths = c.ChangedPaths[:min(len(paths), mostPaths)]
	next.ID = c.GetId()
	return c, next
}

// diff reports known as false if the earlier state was too large to have been published.
func (l Last) diff(o Object, public map[string]any) (paths []path, known bool) {
	var before map[string]any
	if kjson.Unmarshal(l.json, &before) != nil {
		return nil, false
	}
	if l.redacted {
		paths = diff(nil, before, public)
	} else {
		paths = diff(nil, before, o.fields)
	}
	if l.generation != o.Generation && !slices.ContainsFunc(paths, func(p path) bool { return p[0] != "status" }) {
		paths = append(paths, path{"spec"}) // Something that we do not keep.
	}
	return paths, true
}

// Deleted returns the change for an object whose deletion was seen.
func Deleted(entry watched.Entry, last Last, o Object) *pitcrewv1.Change {
	return describe(entry, pitcrewv1.Verb_VERB_DELETED, last, o, redacted(o.fields))
}

// Vanished returns the change for an object that was found to be gone, as of a resource version.
func Vanished(entry watched.Entry, ref kube.Ref, last Last, resourceVersion string) *pitcrewv1.Change {
	o := Object{Ref: ref, UID: last.UID, ResourceVersion: cmp.Or(resourceVersion, last.ResourceVersion), Generation: last.generation}
	_ = kjson.Unmarshal(last.json, &o.fields) // There is none if it was too large.
	return Deleted(entry, last, o)
}

func describe(entry watched.Entry, verb pitcrewv1.Verb, last Last, o Object, public map[string]any) *pitcrewv1.Change {
	c := &pitcrewv1.Change{
		Id: o.UID + "." + o.ResourceVersion + "." + feed.VerbToken(verb), PreviousId: last.ID, Verb: verb,
		ApiVersion: entry.APIVersion(), Kind: entry.Kind, Namespace: o.Namespace, Name: o.Name,
		Uid: o.UID, ResourceVersion: o.ResourceVersion, Generation: o.Generation, ObjectOmitted: public == nil,
	}
	if public == nil {
		return c
	}
	c.ObjectJson = encode(public)
	if entry.Summarize != nil {
		var err error
		if c.Summary, err = entry.Summarize(c.GetObjectJson()); err != nil {
			c.DecodeError = status.Clip(err.Error(), 1024)
			c.Summary = outline(entry, public, c.GetDecodeError())
		}
	}
	return c
}

// outline summarises such an object by its metadata, so that lists show it.
func outline(entry watched.Entry, public map[string]any, cause string) *pitcrewv1.Summary {
	summary, _ := entry.Summarize(encode(map[string]any{"metadata": public["metadata"]})) // The API server has checked that part.
	if state := feed.Common(summary).GetState(); state != nil {
		f := fault.Terminal(reason.Undecodable, "the object cannot be read: "+cause, "correct it")
		state.Ready, state.Reason, state.Message = false, f.Reason, f.Error()
		state.Cause, state.Remedy = f.Cause, f.Remedy
	}
	return summary
}

// Fit drops the bulkiest parts of a change until it is at most limit bytes.
func Fit(c *pitcrewv1.Change, limit int) {
	if proto.Size(c) > limit {
		c.ObjectJson, c.ObjectOmitted = nil, true
	}
	if proto.Size(c) > limit {
		c.Summary = nil
	}
	if proto.Size(c) > limit {
		c.ChangedPaths = nil
	}
}
