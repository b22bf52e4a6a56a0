// Package takeover moves a running garage-operator installation over to Pitcrew, and keeps Pitcrew from acting beside
// one. Workloads need no moving, since the reconciler adopts them as they are.
// The takeover only removes what would get in the reconciler's way.
package takeover

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
	"github.com/pitcrew/pitcrew/services/internal/runtime/service"
)

// ErrBlocked is returned, with nothing changed, while the installation is not fit to be taken over.
var ErrBlocked = errors.New("nothing was changed; clear what blocks the takeover, and run it again")

// plan is what the checks have found: what blocks the takeover, what it would change, and what the user should know.
type plan struct {
	client   *kube.Client
	options  Options
	blockers []string
	steps    []step
	notes    []string
}

// step is one change. It may be repeated.
type step struct {
	what string
	do   func(context.Context) error
}

// webhookLag is how long an API server may go on calling a webhook that an earlier step has deleted.
const webhookLag = 30 * time.Second

func (s step) run(ctx context.Context) error {
	for deadline := time.Now().Add(webhookLag); ; {
		err := s.do(ctx)
		lagging := apierrors.IsInternalError(err) && strings.Contains(err.Error(), "failed calling webhook")
		if !lagging || time.Now().After(deadline) {
			return err
		}
		service.Sleep(ctx, 200*time.Millisecond)
		if ctx.Err() != nil {
			return err
		}
	}
}

// Options is what the user has asked for.
type Options struct {
	// OperatorNamespaces are where a Lease or Pod of garage-operator blocks the takeover.
	OperatorNamespaces Namespaces
	// Apply carries the plan out.
	Apply bool
	// AcceptLostAccess lets the takeover go on although the default bucket scope will stop some declarations.
	AcceptLostAccess bool
}

// Run prints the plan, and carries it out if the options say so. It may be run again after a failure.
func Run(ctx context.Context, client *kube.Client, out io.Writer, options Options) error {
	p := &plan{client: client, options: options}
	// The webhooks are removed first, since with no backend they would refuse the other changes.
	checks := []func(context.Context) error{
		p.checkOperator, p.checkWebhooks, p.checkCRDs, p.checkClusters, p.checkNodes, p.checkClaims, p.checkBuckets,
		p.checkScopes,
	}
	for _, check := range checks {
		if err := check(ctx); err != nil {
			return err
		}
	}
	var changes []string
	for _, s := range p.steps {
		changes = append(changes, s.what)
	}
	section(out, "Blocked by:", p.blockers)
	section(out, "Changes:", changes)
	section(out, "Notes:", p.notes)

	switch {
	case len(p.blockers) > 0:
		return ErrBlocked
	case len(p.steps) == 0:
		fmt.Fprintln(out, "There is nothing to change.")
	case !options.Apply:
		fmt.Fprintln(out, "Nothing was changed. Run this again with --apply to make these changes.")
	default:
		for _, s := range p.steps {
			if err := s.run(ctx); err != nil {
				return fmt.Errorf("%s: %w; run this again to go on", s.what, err)
			}
		}
		fmt.Fprintln(out, "The changes are made.")
	}
	return nil
}

func section(out io.Writer, title string, lines []string) {
	if len(lines) == 0 {
		return
	}
	fmt.Fprintln(out, title)
	for _, line := range lines {
		fmt.Fprintln(out, "  -", line)
	}
	fmt.Fprintln(out)
}

func (p *plan) block(format string, args ...any) {
	p.blockers = append(p.blockers, fmt.Sprintf(format, args...))
}

func (p *plan) note(format string, args ...any) {
	p.notes = append(p.notes, fmt.Sprintf(format, args...))
}

// edit plans a patch of an object.
func edit[T any](p *plan, live *kube.Live[T], what string, change func(*T)) {
	p.steps = append(p.steps, step{
		fmt.Sprintf("%s %s: %s", live.Type().Kind, strings.TrimPrefix(live.Ref().String(), "/"), what),
		func(ctx context.Context) error { return live.Patch(ctx, change) },
	})
}
