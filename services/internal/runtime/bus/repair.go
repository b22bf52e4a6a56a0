package bus

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"syscall"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/pitcrew/pitcrew/services/feed"
)

// unusedSubject is in no stream, so purging it removes nothing.
const unusedSubject = "pitcrew.unused"

// The notifier's streams. It makes them itself, and may not delete them.
const (
	NoticeStream        = "PITCREW_NOTICES"
	NotifierStateStream = "PITCREW_NOTIFIER"
)

// DropUnwritable deletes each stream that NATS has stopped writing to, so that [EnsureStreams] or the notifier makes it again.
// It returns an error that names those streams.
//
// After one failed write, as on a full disk, NATS drops every later message to that stream without a reply, until the
// server restarts. Deleting the stream is the only other cure, and it needs no control over the server.
// A replicated stream is left alone, since it goes on with its other servers.
func DropUnwritable(ctx context.Context, js jetstream.JetStream) error {
	var dropped []error
	ofNotifier := []jetstream.StreamConfig{{Name: NoticeStream}, {Name: NotifierStateStream}}
	for _, config := range append(streamConfigs(StreamLimits{}), ofNotifier...) {
		stream, err := js.Stream(ctx, config.Name)
		if errors.Is(err, jetstream.ErrStreamNotFound) {
			continue
		}
		if err != nil {
			return fmt.Errorf("check stream %s: %w", config.Name, err)
		}
		found := stream.CachedInfo().Config
		if found.Replicas > 1 || found.Metadata[feed.MetadataFormat] != format || found.Sealed {
			continue
		}
		// A purge is the one request that NATS answers with the stream's write error.
		err = stream.Purge(ctx, jetstream.WithPurgeSubject(unusedSubject))
		if refusal, refused := errors.AsType[*jetstream.APIError](err); refused && refusal.ErrorCode == codeStreamError {
			cause := fmt.Errorf("NATS can no longer write %s (%w), so it is being rebuilt; check NATS' disk",
				config.Name, err)
			dropped = append(dropped, cause, js.DeleteStream(ctx, config.Name))
		}
	}
	return errors.Join(dropped...)
}

// CheckDirectory fails if NATS' directory has been removed. NATS does not notice that by itself until it needs a
// new file, so this has it write a stream's settings again. [EnsureStreams] then makes the streams anew.
func CheckDirectory(ctx context.Context, js jetstream.JetStream, s feed.Stream) error {
	if err := setMetadata(ctx, js, s, feed.MetadataFormat, format); filesAreGone(err) {
		return fmt.Errorf("the files of %s are gone: %w", s.Name, err)
	}
	return nil
}

// filesAreGone reports whether NATS has refused a request for want of a stream's directory. Only the text tells.
func filesAreGone(err error) bool {
	refusal, refused := errors.AsType[*jetstream.APIError](err)
	return refused && strings.HasSuffix(refusal.Description, syscall.ENOENT.Error())
}
