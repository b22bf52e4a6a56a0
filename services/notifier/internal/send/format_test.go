package send

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/cloudevents/sdk-go/v2/event"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/pitcrew/pitcrew/gen/pitcrew/v1"
	"github.com/pitcrew/pitcrew/services/feed"
	"github.com/pitcrew/pitcrew/services/notifier/internal/config"
	"github.com/pitcrew/pitcrew/services/notifier/internal/plan"
)

var lost = plan.Notice{
	ID: "1", Type: "bucket-lost", Severity: plan.Warning, Object: plan.Object{Kind: "GarageBucket", Namespace: "a", Name: "b"},
	UID: "u", Time: time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC), Summary: "has lost its data", Reason: "BucketVanished",
	Message: "<!channel> @everyone *x* & [a](b)",
}

func receiver(t *testing.T, entry config.ReceiverEntry) config.Receiver {
	entry.Name = "test"
	to, err := entry.Check()
	require.NoError(t, err)
	return to
}

func render(t *testing.T, format, url string, notices ...plan.Notice) Request {
	request, err := Render(receiver(t, config.ReceiverEntry{URL: url, Format: format}), plan.Messages(notices)[0])
	require.NoError(t, err)
	return request
}

func TestEachFormatKeepsTextAsText(t *testing.T) {
	for format, want := range map[string]struct{ url, body string }{
		"ntfy": {"https://host/under/?auth=x", `{"topic": "hook", "title": "GarageBucket a/b has lost its data",
			"message": "<!channel> @everyone *x* & [a](b)", "priority": 4, "tags": ["warning"]}`},
		"slack": {"https://host/under/hook?auth=x", `{
			"blocks": [{"type": "section", "text": {"type": "plain_text", "emoji": false,
				"text": "GarageBucket a/b has lost its data\n<!channel> @everyone *x* & [a](b)"}}],
			"text": "GarageBucket a/b has lost its data\n&lt;!channel&gt; @everyone *x* &amp; [a](b)",
			"mrkdwn": false, "unfurl_links": false, "unfurl_media": false}`},
		"discord": {"https://host/under/hook?auth=x&wait=true", `{"allowed_mentions": {"parse": []}, "flags": 4,
			"content": "GarageBucket a\\/b has lost its data\n\\<\\!channel\\> \\@everyone \\*x\\* \\& \\[a\\]\\(b\\)"}`},
		"cloudevents": {"https://host/under/hook?auth=x", `{"specversion": "1.0", "id": "1", "source": "/pitcrew",
			"type": "dev.pitcrew.bucket-lost", "subject": "GarageBucket/a/b", "time": "2026-01-02T03:04:05Z",
			"datacontenttype": "application/json", "data": {"id": "1", "type": "bucket-lost", "severity": "warning",
				"kind": "GarageBucket", "namespace": "a", "name": "b", "uid": "u", "time": "2026-01-02T03:04:05Z",
				"summary": "has lost its data", "reason": "BucketVanished", "message": "<!channel> @everyone *x* & [a](b)"}}`},
	} {
		request := render(t, format, "https://host/under/hook?auth=x", lost)
		assert.Equal(t, want.url, request.URL.String(), format)
		assert.JSONEq(t, want.body, string(request.Body), format)
	}
}

func TestTheLongestMessagesFitEachService(t *testing.T) {
	long := lost
	long.Name, long.Namespace, long.Message = strings.Repeat("n", 253), strings.Repeat("s", 63), strings.Repeat(`<"`, 500)
	var storm []plan.Notice
	for i := range 100 {
		other := lost
		other.Name, other.Reason, other.Message = strings.Repeat("n", i+1), strings.Repeat("r", i), long.Message
		storm = append(storm, other)
	}
	for _, notices := range [][]plan.Notice{{long}, storm} {
		var discord discordMessage
		require.NoError(t, json.Unmarshal(render(t, "discord", "http://host/a", notices...).Body, &discord))
		assert.LessOrEqual(t, len(discord.Content), 2000)
		assert.NotRegexp(t, `\\…$`, discord.Content)

		var slack slackMessage
		require.NoError(t, json.Unmarshal(render(t, "slack", "http://host/a", notices...).Body, &slack))
		assert.LessOrEqual(t, len(slack.Blocks[0].Text.Text), 3000)

		assert.LessOrEqual(t, len(render(t, "ntfy", "http://host/a", notices...).Body), 4096)
	}
}

func TestEveryKindOfCloudEventIsValid(t *testing.T) {
	to, over := receiver(t, config.ReceiverEntry{URL: "http://host"}), lost
	over.Resolves = "0"
	change, err := RenderChange(to, &pb.Change{
		Id: "u.7.created", Verb: pb.Verb_VERB_CREATED, Kind: "GarageKey", Namespace: "a", Name: "b",
		Time: timestamppb.New(lost.Time), ObjectJson: []byte(`{"spec": {}}`),
	})
	require.NoError(t, err)
	decode := func(request Request) (e event.Event) {
		require.NoError(t, json.Unmarshal(request.Body, &e))
		require.NoError(t, e.Validate())
		assert.Equal(t, "application/cloudevents+json", request.ContentType)
		assert.Equal(t, request.ID, e.ID())
		return e
	}
	assert.Equal(t, "dev.pitcrew.bucket-lost.resolved", decode(render(t, "", "http://host", over)).Type())
	assert.Equal(t, "dev.pitcrew.digest", decode(render(t, "", "http://host", lost, lost, lost, lost)).Type())
	trimmed, err := RenderTrimmed(to, feed.Cursor{})
	require.NoError(t, err)
	assert.Equal(t, "dev.pitcrew.trimmed", decode(trimmed).Type())
	assert.Equal(t, "dev.pitcrew.change.created", decode(change).Type())
	assert.JSONEq(t, `{"object": {"spec": {}}, "change": {"id": "u.7.created", "verb": "VERB_CREATED", "kind": "GarageKey",
		"namespace": "a", "name": "b", "time": "2026-01-02T03:04:05Z"}}`, string(decode(change).Data()))
}
