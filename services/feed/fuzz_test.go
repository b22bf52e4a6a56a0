package feed

import (
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	pitcrewv1 "github.com/pitcrew/pitcrew/gen/pitcrew/v1"
)

// A subject gives its names back, so two objects never share one, and no name can act as a wildcard.
func FuzzSubject(f *testing.F) {
	f.Add("default", "photos")
	f.Add("", "www.example.com")
	f.Add("_", "* >")
	f.Add("%2E", "\x00\xff\r\n")
	f.Fuzz(func(t *testing.T, namespace, name string) {
		subject := Changes.ChangeSubject(&pitcrewv1.Change{
			Kind: "GarageBucket", Namespace: namespace, Name: name, Verb: pitcrewv1.Verb_VERB_CREATED,
		})
		require.False(t, strings.ContainsAny(subject, "*> \t\r\n"), subject)
		tokens := strings.Split(subject, ".")
		require.Len(t, tokens, 7)
		require.NotContains(t, tokens, "")
		require.Equal(t, namespace, unescape(t, tokens[4]))
		require.Equal(t, name, unescape(t, tokens[5]))
	})
}

// unescape reads a token as docs/events.md tells subscribers to.
func unescape(t *testing.T, token string) string {
	if token == "_" {
		return ""
	}
	name, err := url.PathUnescape(token)
	require.NoError(t, err)
	return name
}

// Text is either refused, or names a position that survives being written and read again.
func FuzzCursor(f *testing.F) {
	for _, text := range []string{"", "A:0", "A:007", "A:18446744073709551615", "A:18446744073709551616", ":0", "A:1:2", "A:-1"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		cursor, err := ParseCursor(text)
		if err != nil {
			require.Zero(t, cursor)
			return
		}
		require.Equal(t, text == "", cursor == Cursor{}, "only empty text may mean starting from a snapshot")
		again, err := ParseCursor(cursor.String())
		require.NoError(t, err)
		require.Equal(t, cursor, again)
	})
}
