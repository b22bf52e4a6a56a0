package send

import (
	"encoding/json"
	"time"

	"github.com/cloudevents/sdk-go/v2/event"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	pitcrewv1 "github.com/pitcrew/pitcrew/gen/pitcrew/v1"
	"github.com/pitcrew/pitcrew/services/feed"
	"github.com/pitcrew/pitcrew/services/notifier/internal/config"
	"github.com/pitcrew/pitcrew/services/notifier/internal/plan"
)

// These and the shapes of the data below are API.
const (
	source     = "/pitcrew"
	typePrefix = "dev.pitcrew."
)

// attributes are what differs between CloudEvents, besides their data.
type attributes struct {
	id, eventType, subject string
	time                   time.Time
}

type digestData struct {
	Title   string        `json:"title"`
	Text    string        `json:"text"`
	Notices []plan.Notice `json:"notices"`
}

type changeData struct {
	Change json.RawMessage `json:"change"`
	Object json.RawMessage `json:"object,omitempty"`
}

type resetData struct {
	Reason string `json:"reason"`
}

func renderCloudEvent(to config.Receiver, message plan.Message) (Request, error) {
	last := message.Notices[len(message.Notices)-1]
	if len(message.Notices) > 1 {
		return structured(to, attributes{id: message.ID, eventType: "digest", time: last.Time},
			digestData{message.Title, message.Text, message.Notices})
	}
	eventType := last.Type
	if last.Resolves != "" {
		eventType += ".resolved"
	}
	return structured(to, attributes{last.ID, eventType, subjectOf(last.Object), last.Time}, last)
}

// RenderChange makes a CloudEvent of a raw change.
func RenderChange(to config.Receiver, change *pitcrewv1.Change) (Request, error) {
	// The object goes beside the change, where it is JSON and not base64.
	bare := proto.CloneOf(change)
	bare.ObjectJson = nil
	encoded, err := protojson.Marshal(bare)
	if err != nil {
		return Request{}, err
	}
	return structured(to, attributes{
		id: plan.ID(change.GetId()), eventType: plan.TypeChange + "." + feed.VerbToken(change.GetVerb()),
		subject: subjectOf(plan.ObjectOf(change)), time: change.GetTime().AsTime(),
	}, changeData{encoded, change.GetObjectJson()})
}

// RenderReset makes the CloudEvent that says that the raw changes after a cursor cannot be had.
func RenderReset(to config.Receiver, after feed.Cursor, reason string) (Request, error) {
	return structured(to, attributes{id: plan.ID(after.String(), "reset"), eventType: "reset"}, resetData{reason})
}

// RenderTrimmed makes the CloudEvent that says that some raw changes after a cursor may be gone.
func RenderTrimmed(to config.Receiver, after feed.Cursor) (Request, error) {
	return structured(to, attributes{id: plan.ID(after.String(), "trimmed"), eventType: "trimmed"},
		resetData{"the stream was trimmed to make room"})
}

func subjectOf(object plan.Object) string { return object.Kind + "/" + object.Path() }

// structured uses the content mode that has the attributes in the body, so that the signature covers them.
func structured(to config.Receiver, a attributes, data any) (Request, error) {
	e := event.New()
	e.SetID(a.id)
	e.SetSource(source)
	e.SetType(typePrefix + a.eventType)
	e.SetSubject(a.subject)
	e.SetTime(a.time)
	if err := e.SetData(event.ApplicationJSON, data); err != nil {
		return Request{}, err
	}
	body, err := json.Marshal(e)
	return Request{ID: a.id, URL: *to.URL, ContentType: event.ApplicationCloudEventsJSON, Body: body}, err
}
