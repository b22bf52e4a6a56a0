package notifier

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"strings"
	"time"

	"github.com/pitcrew/pitcrew/services/notifier/internal/config"
	"github.com/pitcrew/pitcrew/services/notifier/internal/plan"
	"github.com/pitcrew/pitcrew/services/notifier/internal/send"
)

// Describe checks the settings, and writes what they mean. It writes no URL, token or secret.
func (s Settings) Describe(out io.Writer) error {
	loaded, err := s.load()
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "grace %s, gather %s\n", loaded.Grace, loaded.Gather)
	for _, receiver := range loaded.Receivers {
		fmt.Fprintf(out, "%s: %s\n", receiver.Name, describeRequests(receiver))
		for _, route := range receiver.Routes {
			fmt.Fprintf(out, "  %s, of %s, in %s\n", listOr(route.Types, "every notice"),
				listOr(route.Kinds, "every kind"), listOr(route.Namespaces, "every namespace"))
		}
	}
	return nil
}

func describeRequests(receiver config.Receiver) string {
	description := string(receiver.Format)
	if receiver.SigningKey != nil {
		description += ", signed"
	} else if receiver.Format == config.CloudEvents {
		description += ", not signed"
	}
	if receiver.Token != "" {
		description += ", with a token"
	}
	return description
}

func listOr(list []string, otherwise string) string {
	if len(list) == 0 {
		return otherwise
	}
	return strings.Join(list, " and ")
}

// SendTest sends each receiver one message, once, and writes which took it. It needs no NATS.
func (s Settings) SendTest(ctx context.Context, out io.Writer) error {
	loaded, err := s.load()
	if err != nil {
		return err
	}
	message := plan.Messages([]plan.Notice{{
		ID: plan.ID(rand.Text()), Type: "test", Severity: plan.Info, Time: time.Now(),
		Object: plan.Object{Kind: "Pitcrew", Name: "notifier"}, Summary: "can reach you",
		Message: "This is a test. Nothing is wrong.",
	}})[0]
	var failures []error
	for _, receiver := range loaded.Receivers {
		if err := sendOnce(ctx, receiver, message); err != nil {
			failures = append(failures, fmt.Errorf("%s did not take the test message: %w", receiver.Name, err))
		} else {
			fmt.Fprintf(out, "%s took the test message\n", receiver.Name)
		}
	}
	return errors.Join(failures...)
}

func sendOnce(ctx context.Context, receiver config.Receiver, message plan.Message) error {
	request, err := send.Render(receiver, message)
	if err != nil {
		return err
	}
	sender := send.NewSender(receiver, slog.New(slog.DiscardHandler))
	defer sender.Close()
	if failure := sender.Post(ctx, request); failure != nil {
		return failure
	}
	return nil
}
