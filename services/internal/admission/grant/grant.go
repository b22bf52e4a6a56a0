// Package grant decides whether a GarageReferenceGrant lets one namespace refer into another.
package grant

import (
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

// MostUsers is the most entries that a grant's status.inUseBy holds.
const MostUsers = 500

// Reference is one kind in one namespace referring to an object.
type Reference struct {
	FromKind, FromNamespace string
	ToKind                  string
	To                      kube.Ref
}

// Allows reports whether a grant in the target's namespace covers a reference from a namespace with these labels.
func Allows(spec v1beta1.GarageReferenceGrantSpec, r Reference, namespaceLabels labels.Set) bool {
	from := slices.ContainsFunc(spec.From, func(from v1beta1.GrantFrom) bool {
		if from.Kind != r.FromKind || from.NamespaceSelector == nil {
			return from.Kind == r.FromKind && from.Namespace == r.FromNamespace
		}
		selector, err := metav1.LabelSelectorAsSelector(from.NamespaceSelector)
		return err == nil && from.Namespace == "" && selector.Matches(namespaceLabels)
	})
	return from && Covers(spec.To, r.ToKind, r.To.Name)
}

// Covers reports whether a grant's spec.to includes an object of its namespace.
func Covers(targets []v1beta1.GrantTo, kind, name string) bool {
	if len(targets) == 0 {
		return kind != core.KindKey // A grant shares keys only if it names their kind.
	}
	return slices.ContainsFunc(targets, func(to v1beta1.GrantTo) bool {
		return to.Kind == kind && (to.Name == "" || to.Name == name)
	})
}

// Checker answers from live reads and caches them, so make a new Checker for each pass.
type Checker struct {
	client *kube.Client
	grants map[string][]*kube.Live[v1beta1.GarageReferenceGrant]
	labels map[string]labels.Set
}

// NewChecker returns a checker that has read nothing yet.
func NewChecker(client *kube.Client) *Checker {
	return &Checker{client, map[string][]*kube.Live[v1beta1.GarageReferenceGrant]{}, map[string]labels.Set{}}
}

// Check returns nil if the reference, made in the named field, is allowed. A refusal is a waiting
// fault with [reason.ReferenceNotPermitted]. Any other error means that the answer is not known.
func (c *Checker) Check(ctx context.Context, field string, r Reference) error {
	if r.FromNamespace == r.To.Namespace {
		return nil
	}
	if err := c.read(ctx, r); err != nil {
		return err
	}
	for _, grant := range c.grants[r.To.Namespace] {
		if !grant.Deleting() && Allows(grant.Object.Spec, r, c.labels[r.FromNamespace]) {
			return nil
		}
	}
	return fault.Waiting(reason.ReferenceNotPermitted,
		fmt.Sprintf("%s leads to %s %s, and no grant there allows that", field, r.ToKind, r.To),
		fmt.Sprintf("add a GarageReferenceGrant to namespace %q from %s in %q to %s", r.To.Namespace, r.FromKind,
			r.FromNamespace, r.ToKind)).
		For(core.KindGrant, kube.Ref{Namespace: r.To.Namespace})
}

func (c *Checker) read(ctx context.Context, r Reference) error {
	if _, known := c.grants[r.To.Namespace]; !known {
		grants, err := catalog.Grant.List(ctx, c.client, r.To.Namespace, "")
		if err != nil {
			return err
		}
		c.grants[r.To.Namespace] = grants
	}
	if _, known := c.labels[r.FromNamespace]; known || len(c.grants[r.To.Namespace]) == 0 {
		return nil
	}
	namespace, err := kube.Namespace.Get(ctx, c.client, kube.Ref{Name: r.FromNamespace})
	if namespace != nil {
		c.labels[r.FromNamespace] = namespace.Object.Labels
	}
	return err
}
