package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	pb "github.com/pitcrew/pitcrew/gen/pitcrew/v1"
)

// History prints what happened to an object, oldest first.
func (c *Client) History(ctx context.Context, t Target) error {
	request := &pb.GetHistoryRequest{Kind: t.Kind, Namespace: c.Namespace, Name: t.Name, PageSize: 1000}
	whole := new(pb.GetHistoryResponse)
	for more := true; more; more = request.GetPageToken() != "" {
		page, err := ask(ctx, c, c.api.GetHistory, request)
		if err != nil {
			return err
		}
		whole.Entries = append(whole.Entries, page.GetEntries()...)
		whole.Freshness, request.PageToken = page.GetFreshness(), page.GetNextPageToken()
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
