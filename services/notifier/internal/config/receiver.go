package config

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/notifier/internal/plan"
)

// Format is the shape of the requests that a receiver takes.
type Format string

// The formats.
const (
	CloudEvents Format = "cloudevents"
	Ntfy        Format = "ntfy"
	Slack       Format = "slack"
	Discord     Format = "discord"
)

// shortestKey is the least that the Standard Webhooks specification asks of a signing key, in bytes.
const shortestKey = 24

// Receiver is somewhere to send messages. Only its name and format may be logged.
type Receiver struct {
	// Name is also the key under which the receiver's progress is stored.
	Name   string
	Format Format
	URL    *url.URL
	// Token, if set, is sent as a bearer token.
	Token string
	// SigningKey, if set, signs each request.
	SigningKey []byte
	// Routes has at least one route.
	Routes plan.Routes
}

// ReceiverEntry is a receiver as it is written.
type ReceiverEntry struct {
	Name   string      `yaml:"name"`
	URL    string      `yaml:"url"`
	Format string      `yaml:"format"`
	Token  string      `yaml:"token"`
	Secret string      `yaml:"secret"`
	Routes plan.Routes `yaml:"routes"`
}

var (
	receiverName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]{0,62}$`)
	ntfyTopic    = regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`)
	bearerToken  = regexp.MustCompile(`^[!-~]*$`)
)

// Check returns the receiver that an entry stands for. Its error starts with the name of the field that is wrong.
func (e ReceiverEntry) Check() (Receiver, error) {
	r := Receiver{Name: strings.TrimSpace(e.Name), Token: strings.TrimSpace(e.Token)}
	if !receiverName.MatchString(r.Name) {
		return r, fmt.Errorf("name is %s; use 1 to 63 letters, digits, hyphens and underscores", quote(e.Name))
	}
	var err error
	address := strings.TrimSpace(e.URL)
	r.URL, err = url.Parse(address)
	if err != nil || r.URL.Hostname() == "" || r.URL.Scheme != "http" && r.URL.Scheme != "https" ||
		strings.Contains(address, " ") {
		return r, errors.New("url is not a URL such as https://host/path")
	}
	r.Format = cmp.Or(Format(strings.ToLower(strings.TrimSpace(e.Format))), formatOf(r.URL))
	if !slices.Contains([]Format{CloudEvents, Ntfy, Slack, Discord}, r.Format) {
		return r, fmt.Errorf("format is %s; use cloudevents, ntfy, slack or discord", quote(e.Format))
	}
	if r.Format == Ntfy && !ntfyTopic.MatchString(path.Base(r.URL.Path)) {
		return r, errors.New("url does not end in an ntfy topic, which has 1 to 64 letters, digits, hyphens and underscores")
	}
	if !bearerToken.MatchString(r.Token) {
		return r, errors.New("token has a space or a character that is not ASCII; give the token alone, without Bearer")
	}
	r.SigningKey, err = signingKey(strings.TrimSpace(e.Secret), r.Format)
	if err != nil {
		return r, err
	}
	r.Routes, err = checkRoutes(e.Routes, r.Format)
	return r, err
}

// formatOf returns the format that a URL's host is known to take.
func formatOf(u *url.URL) Format {
	host := strings.ToLower(u.Hostname())
	switch {
	case strings.HasPrefix(host, "ntfy."):
		return Ntfy
	case host == "hooks.slack.com":
		return Slack
	case host == "discord.com" || strings.HasSuffix(host, ".discord.com") || host == "discordapp.com":
		return Discord
	}
	return CloudEvents
}

func signingKey(secret string, format Format) ([]byte, error) {
	if secret == "" {
		return nil, nil
	}
	if format != CloudEvents {
		return nil, fmt.Errorf("secret signs only the format cloudevents, and this receiver's is %s; leave it out", format)
	}
	key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(secret, "whsec_"))
	if err != nil || len(key) < shortestKey {
		return nil, fmt.Errorf("secret is not %d or more bytes in base64; make one with `openssl rand -base64 32`",
			shortestKey)
	}
	return key, nil
}

// checkRoutes returns the routes with each kind spelt as the feed spells it.
func checkRoutes(written plan.Routes, format Format) (plan.Routes, error) {
	if len(written) == 0 {
		return plan.Routes{{}}, nil
	}
	var routes plan.Routes
	for i, route := range written {
		checked, err := checkRoute(route)
		if err != nil {
			return nil, fmt.Errorf("routes[%d].%w", i, err)
		}
		routes = append(routes, checked)
	}
	if routes.WantChanges() && format != CloudEvents {
		return nil, fmt.Errorf("routes ask for the type change, which would flood %s; use the format cloudevents", format)
	}
	return routes, nil
}

func checkRoute(written plan.Route) (plan.Route, error) {
	route := plan.Route{Namespaces: written.Namespaces, Types: written.Types}
	for _, namespace := range written.Namespaces {
		if len(validation.IsDNS1123Label(namespace)) > 0 {
			return route, fmt.Errorf("namespaces has an entry that is %s; name a namespace, or leave the list out for all",
				quote(namespace))
		}
	}
	for _, name := range written.Kinds {
		kind, err := catalog.Named(name)
		if err != nil {
			return route, fmt.Errorf("kinds has an entry that is %s; name a kind, such as GarageBucket", quote(name))
		}
		route.Kinds = append(route.Kinds, kind.Kind)
	}
	for _, name := range written.Types {
		if !slices.Contains(plan.Types(), name) {
			return route, fmt.Errorf("types has an entry that is %s; use %s", quote(name), strings.Join(plan.Types(), ", "))
		}
	}
	return route, nil
}
