package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	pb "github.com/pitcrew/pitcrew/gen/pitcrew/v1"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
)

// History prints what happened to an object, oldest first.
func (c *Client) History(ctx context.Context, t Target) error {
	request, whole := &pb.GetHistoryRequest{Kind: t.Kind, Namespace: c.Namespace, Name: t.Name, PageSize: 1000}, new(pb.GetHistoryResponse)
	for more := true; more; more = request.GetPageToken() != "" {
		page, err := ask(ctx, c, c.api.GetHistory, request)
		if err != nil {
			return err
		}
		whole.Entries, whole.Freshness, request.PageToken = append(whole.Entries, page.GetEntries()...), page.GetFreshness(), page.GetNextPageToken()
	}
	if c.out.structured() {
		return c.out.message(whole)
	}
	rows := [][]string{{"TIME", "WHAT", "WHO", "DETAILS"}}
	for _, entry := range slices.Backward(whole.GetEntries()) {
		when := entry.GetTime().AsTime().Local().Format(time.DateTime)
		if change := entry.GetChange(); change != nil {
			rows = append(rows, []string{when, verbOf(change), cmp.Or(change.GetManager(), "-"), c.paths(change)})
			continue
		}
		a := entry.GetActivity()
		details := fmt.Sprintf("%s (%s)", a.GetMessage(), a.GetCause())
		if a.GetBefore() != "" && a.GetAfter() != "" {
			details += ": " + a.GetBefore() + " -> " + a.GetAfter()
		}
		rows = append(rows, []string{when, a.GetAction(), a.GetService(), details})
	}
	return c.out.table(rows)
}

func (c *Client) paths(change *pb.Change) string {
	const few = 4
	paths := change.GetChangedPaths()
	if len(paths) <= few || c.Output == "wide" {
		return strings.Join(paths, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(paths[:few], ", "), len(paths)-few)
}

// Explain prints why an object is not Ready, and fails if it is not.
func (c *Client) Explain(ctx context.Context, t Target) error {
	answer, err := ask(ctx, c, c.api.Explain, &pb.ExplainRequest{Kind: t.Kind, Namespace: c.Namespace, Name: t.Name})
	switch {
	case err != nil:
		return err
	case c.out.structured():
		err = c.out.message(answer)
	case answer.GetReady():
		c.out.printf("%s %s is Ready.\n", t.Kind, t.Name)
	default:
		for depth, step := range answer.GetSteps() {
			state := step.GetReason()
			if step.GetMissing() {
				state = "missing"
			}
			c.out.printf("%s%s %s: %s\n", strings.Repeat("  ", depth), step.GetObject().GetKind(), plain(nameOf(step.GetObject())), plain(state))
		}
		c.out.printf("\nCause:  %s\nRemedy: %s\n", plain(answer.GetCause()), plain(cmp.Or(answer.GetRemedy(), "wait; if this lasts, look up the reason in docs/troubleshooting.md")))
	}
	if err = cmp.Or(err, c.out.err); err == nil && !answer.GetReady() {
		return fmt.Errorf("%s %s is not Ready", t.Kind, t.Name)
	}
	return err
}

// Access prints who can reach a bucket, or what a key can reach.
func (c *Client) Access(ctx context.Context, t Target) error {
	request, whole := &pb.ListAccessRequest{PageSize: 1000}, new(pb.ListAccessResponse)
	switch ref := (&pb.Reference{Namespace: c.Namespace, Name: t.Name}); t.Type {
	case catalog.Bucket.Type:
		request.Bucket = ref
	case catalog.Key.Type:
		request.Key = ref
	default:
		return Mistake{errors.New("only buckets and keys have access; use `access bucket NAME` or `access key NAME`")}
	}
	for more := true; more; more = request.GetPageToken() != "" {
		page, err := ask(ctx, c, c.api.ListAccess, request)
		if err != nil {
			return err
		}
		whole.Access, whole.Freshness, request.PageToken = append(whole.Access, page.GetAccess()...), page.GetFreshness(), page.GetNextPageToken()
	}
	if c.out.structured() {
		return c.out.message(whole)
	}
	rows := [][]string{{"BUCKET", "KEY", "RIGHTS", "BECAUSE OF"}}
	for _, a := range whole.GetAccess() {
		rows = append(rows, []string{cmp.Or(nameOf(a.GetBucket()), a.GetGlobalAlias(), a.GetBucketId()), cmp.Or(nameOf(a.GetKey()), a.GetAccessKeyId()), rights(a.GetRights()), because(a)})
	}
	return c.out.table(rows)
}

func because(a *pb.Access) string {
	var reasons []string
	for _, d := range a.GetDeclarations() {
		reason := fmt.Sprintf("%s %s %s (%s)", d.GetObject().GetKind(), nameOf(d.GetObject()), d.GetField(), rights(d.GetRights()))
		for _, grant := range d.GetGrants() {
			reason += ", by grant " + nameOf(grant)
		}
		if d.GetNeedsGrant() {
			reason += ", which has no grant"
		}
		reasons = append(reasons, reason)
	}
	return cmp.Or(strings.Join(reasons, "; "), "given outside Pitcrew")
}
