package feed_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	pitcrewv1 "github.com/pitcrew/pitcrew/gen/pitcrew/v1"
	"github.com/pitcrew/pitcrew/services/feed"
	"github.com/pitcrew/pitcrew/services/internal/runtime/bus"
)

func ExampleFollow() {
	nc, done := connect() // In a program: nats.Connect(os.Getenv("NATS_URL"), nats.MaxReconnects(-1))
	defer done()
	ctx, stop := context.WithCancel(context.Background())
	defer stop()

	err := feed.Follow(ctx, nc, feed.FollowConfig{Filter: feed.Filter{Kinds: []string{"GarageBucket"}}},
		func(_ context.Context, e feed.Event) error {
			switch e.Type {
			case feed.Snapshot, feed.Changed:
				fmt.Println(e.Change.GetName(), "at generation", e.Change.GetGeneration())
			case feed.Synced:
				stop() // A program would go on, and hear of each change.
			}
			return nil
		})
	fmt.Println(err)
	// Output:
	// photos at generation 2
	// context canceled
}

func ExampleConsume() {
	nc, done := connect()
	defer done()
	ctx, stop := context.WithCancel(context.Background())
	defer stop()

	deletions := feed.ConsumeConfig{Durable: "audit", Verbs: []pitcrewv1.Verb{pitcrewv1.Verb_VERB_DELETED}}
	err := feed.Consume(ctx, nc, deletions, func(_ context.Context, e feed.Event) error {
		if e.Type == feed.Changed {
			fmt.Println(e.Change.GetKind(), e.Change.GetName(), "was deleted")
			stop()
		}
		return nil // An error would bring the event again.
	})
	fmt.Println(err)
	// Output:
	// GarageBucket scratch was deleted
	// context canceled
}

func ExampleEscape() {
	fmt.Println(feed.Escape("www.example.com"), feed.Escape(""), feed.Escape("_ *>"))
	// Output: www%2Eexample%2Ecom _ %5F%20%2A%3E
}

// connect starts a real NATS server that holds a short history.
func connect() (*nats.Conn, func()) {
	ctx := context.Background()
	dir := must(os.MkdirTemp("", "feed-"))
	s := must(server.NewServer(&server.Options{DontListen: true, JetStream: true, StoreDir: dir, NoSigs: true}))
	s.Start()
	if !s.ReadyForConnections(time.Minute) {
		log.Fatal("NATS did not start")
	}
	nc := must(nats.Connect("", nats.InProcessServer(s)))
	js := must(jetstream.New(nc))
	must(0, bus.EnsureStreams(ctx, js, bus.StreamLimits{Replicas: 1, MaxBytes: 1 << 20}))
	incarnation := feed.ExtentOf(must(js.Stream(ctx, feed.Changes.Name)).CachedInfo()).Incarnation
	for _, c := range []*pitcrewv1.Change{
		{Name: "photos", Verb: pitcrewv1.Verb_VERB_CREATED, Generation: 1},
		{Name: "scratch", Verb: pitcrewv1.Verb_VERB_CREATED},
		{Name: "photos", Verb: pitcrewv1.Verb_VERB_UPDATED, Generation: 2},
		{Name: "scratch", Verb: pitcrewv1.Verb_VERB_DELETED},
	} {
		c.Kind, c.Namespace = "GarageBucket", "default"
		must(js.PublishMsg(ctx, must(bus.Message(ctx, feed.Changes.ChangeSubject(c), incarnation, c))))
	}
	return nc, func() { nc.Close(); s.Shutdown(); must(0, os.RemoveAll(dir)) }
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
