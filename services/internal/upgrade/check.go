package upgrade

import (
	"context"
	"fmt"
	"path"
	"strings"
	"time"
	"unicode"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	pitcrewv1 "github.com/pitcrew/pitcrew/gen/pitcrew/v1"
	"github.com/pitcrew/pitcrew/services/internal/model/readiness"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
	"github.com/pitcrew/pitcrew/services/internal/runtime/service"
)

const pollEvery = 2 * time.Second

// Check decides from live reads whether an upgrade is safe.
// Until the timeout has passed, it asks again after an unsafe answer or a failed read.
func Check(ctx context.Context, client *kube.Client, timeout time.Duration) (*pitcrewv1.UpgradeReadiness, error) {
	for deadline := time.Now().Add(timeout); ; {
		var answer *pitcrewv1.UpgradeReadiness
		facts, err := Read(ctx, client)
		if err == nil {
			answer = readiness.Decide(facts)
		}
		denied := apierrors.IsForbidden(err) || apierrors.IsUnauthorized(err)
		if answer.GetSafe() || denied || time.Now().After(deadline) {
			return answer, err
		}
		if !service.Sleep(ctx, min(pollEvery, time.Until(deadline))) {
			return answer, err
		}
	}
}

// Describe returns an answer as the command line prints it.
func Describe(answer *pitcrewv1.UpgradeReadiness) string {
	var out strings.Builder
	label := "Blocker"
	if answer.GetSafe() {
		label = "Overridden"
		fmt.Fprintln(&out, "Safe to upgrade.")
	} else {
		fmt.Fprintln(&out, "Not safe to upgrade.")
	}
	for _, b := range answer.GetBlockers() {
		fmt.Fprintf(&out, "%s: %s, %s: %s\n  Remedy: %s\n", label, b.GetReason(), nameOf(b.GetObject()),
			printable(b.GetMessage()), b.GetRemedy())
	}
	for _, o := range answer.GetOverrides() {
		effect := "holds"
		if o.GetAllows() {
			effect = "allows"
		}
		fmt.Fprintf(&out, "Override: %s %s the upgrade (%s): %q\n", nameOf(o.GetObject()), effect,
			o.GetReason(), o.GetMessage())
	}
	if answer.GetApiServers() == pitcrewv1.Agreement_AGREEMENT_UNKNOWN {
		fmt.Fprintln(&out, "Whether the API servers agree is unknown: the StorageVersion API is off, or may not be read.")
	}
	return out.String()
}

func nameOf(ref *pitcrewv1.Reference) string {
	return ref.GetKind() + " " + path.Join(ref.GetNamespace(), ref.GetName())
}

// printable removes control characters, so that text from an object cannot send commands to the terminal.
func printable(text string) string {
	return strings.Join(strings.FieldsFunc(text, unicode.IsControl), " ")
}
