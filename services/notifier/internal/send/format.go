// Package send puts messages into each receiver's format, and delivers them over HTTP.
// A receiver's URL, token and secret appear in none of its errors or logs.
package send

import (
	"bytes"
	"encoding/json"
	"net/url"
	"path"
	"strings"
	"unicode"

	"github.com/pitcrew/pitcrew/services/notifier/internal/config"
	"github.com/pitcrew/pitcrew/services/notifier/internal/plan"
)

// Request is a message that is ready to be posted, as often as that takes.
type Request struct {
	ID          string
	URL         url.URL
	ContentType string
	Body        []byte
}

// Render puts a message into a receiver's format.
func Render(to config.Receiver, message plan.Message) (Request, error) {
	request := Request{ID: message.ID, URL: *to.URL, ContentType: "application/json"}
	var body any
	switch to.Format {
	case config.Ntfy:
		// ntfy takes JSON at its root, with the topic in the body. Text in JSON cannot be mistaken for a header.
		topicPath := path.Clean(to.URL.Path)
		request.URL.Path, request.URL.RawPath = strings.TrimSuffix(topicPath, path.Base(topicPath)), ""
		body = forNtfy(path.Base(topicPath), message)
	case config.Slack:
		body = forSlack(message)
	case config.Discord:
		// Without wait, Discord answers with success even for a message that it does not save.
		query := to.URL.Query()
		query.Set("wait", "true")
		request.URL.RawQuery = query.Encode()
		body = forDiscord(message)
	default:
		return renderCloudEvent(to, message)
	}
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false) // Those escapes could take a message past the size of request that ntfy accepts.
	err := encoder.Encode(body)
	request.Body = encoded.Bytes()
	return request, err
}

// ntfyMessage is shown as plain text, since it does not ask for Markdown.
type ntfyMessage struct {
	Topic    string   `json:"topic"`
	Title    string   `json:"title,omitempty"`
	Message  string   `json:"message"`
	Priority int      `json:"priority"`
	Tags     []string `json:"tags,omitempty"`
}

const (
	ntfyDefaultPriority = 3
	ntfyHighPriority    = 4
)

func forNtfy(topic string, message plan.Message) ntfyMessage {
	body := ntfyMessage{Topic: topic, Title: message.Title, Message: message.Text, Priority: ntfyDefaultPriority}
	if message.Text == "" {
		body.Title, body.Message = "", message.Title // In place of an empty message, ntfy shows "triggered".
	}
	if message.Severity == plan.Warning {
		body.Priority, body.Tags = ntfyHighPriority, []string{"warning"}
	}
	return body
}

// slackMessage is shown as a block of plain text, in which Slack parses nothing.
type slackMessage struct {
	Blocks []slackBlock `json:"blocks"`
	// Text is what a push notification shows.
	Text        string `json:"text"`
	Markup      bool   `json:"mrkdwn"`
	UnfurlLinks bool   `json:"unfurl_links"`
	UnfurlMedia bool   `json:"unfurl_media"`
}

type slackBlock struct {
	Type string    `json:"type"`
	Text slackText `json:"text"`
}

type slackText struct {
	Type  string `json:"type"`
	Text  string `json:"text"`
	Emoji bool   `json:"emoji"`
}

// slackEscapes are for the three characters with which Slack's mentions and links are written.
var slackEscapes = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

func forSlack(message plan.Message) slackMessage {
	text := wholeText(message)
	return slackMessage{
		Blocks: []slackBlock{{Type: "section", Text: slackText{Type: "plain_text", Text: text}}},
		Text:   slackEscapes.Replace(text),
	}
}

type discordMessage struct {
	Content         string          `json:"content"`
	AllowedMentions discordMentions `json:"allowed_mentions"`
	Flags           int             `json:"flags"`
}

type discordMentions struct {
	Parse []string `json:"parse"`
}

const (
	discordLongestContent = 2000
	discordSuppressEmbeds = 1 << 2
)

func forDiscord(message plan.Message) discordMessage {
	return discordMessage{
		Content:         escapeForDiscord(wholeText(message)),
		AllowedMentions: discordMentions{Parse: []string{}}, Flags: discordSuppressEmbeds,
	}
}

// escapeForDiscord puts a backslash before all ASCII punctuation, since Discord cannot be told to ignore Markdown.
// It cuts the result to Discord's limit, but never between a backslash and its character.
func escapeForDiscord(text string) string {
	const ellipsis = "…"
	var escaped strings.Builder
	for _, r := range text {
		piece := string(r)
		if r <= unicode.MaxASCII && (unicode.IsPunct(r) || unicode.IsSymbol(r)) {
			piece = `\` + piece
		}
		if escaped.Len()+len(piece)+len(ellipsis) > discordLongestContent {
			return escaped.String() + ellipsis
		}
		escaped.WriteString(piece)
	}
	return escaped.String()
}

func wholeText(message plan.Message) string {
	return strings.TrimSuffix(message.Title+"\n"+message.Text, "\n")
}
