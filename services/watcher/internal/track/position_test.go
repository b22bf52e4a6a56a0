package track

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pitcrew/pitcrew/services/feed"
)

func TestAStreamIsTrustedOnlyIfItCanHaveLostNothing(t *testing.T) {
	marks := map[string]mark{feed.Changes.Name: {"A", 100}, feed.Legacy.Name: {"A", 100}}
	died := position{Server: "first", Streams: marks}
	stopped := position{Server: "first", Final: true, Streams: marks}
	for name, tc := range map[string]struct {
		known   position
		of      feed.Stream
		have    mark
		server  string
		trusted bool
	}{
		"a stream of a release that kept no position":     {position{}, feed.Changes, mark{"A", 7}, "second", true},
		"the watcher died, and NATS went on":              {died, feed.Changes, mark{"A", 150}, "first", true},
		"the watcher died, and NATS restarted":            {died, feed.Changes, mark{"A", 150}, "second", false},
		"the watcher stopped, and NATS restarted":         {stopped, feed.Changes, mark{"A", 100}, "second", true},
		"the stream is behind the position":               {stopped, feed.Changes, mark{"A", 99}, "first", false},
		"a copy of an earlier incarnation":                {stopped, feed.Changes, mark{"Z", 500}, "second", false},
		"a stream that has just been made":                {died, feed.Changes, mark{"B", 0}, "second", true},
		"the watcher died beside a cluster":               {position{Streams: marks}, feed.Changes, mark{"A", 150}, "", true},
		"a cluster is behind the position":                {position{Streams: marks}, feed.Changes, mark{"A", 99}, "", false},
		"the converter has started the legacy feed again": {died, feed.Legacy, mark{"B", 120}, "second", true},
		"the legacy stream is behind the position":        {stopped, feed.Legacy, mark{"A", 99}, "second", false},
	} {
		assert.Equal(t, tc.trusted, tc.known.doubt(tc.of, tc.have, tc.server) == "", name)
	}
}
