// Package grant reads GarageReferenceGrants, and the objects that rely on them, for the access model.
package grant

import (
	"context"

	"github.com/pitcrew/pitcrew/services/internal/model/access"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

// Reference is one kind in one namespace referring to an object.
type Reference = access.Reference

// Checker answers from live reads and caches them, so make a new Checker for each pass.
type Checker struct {
	client *kube.Client
	read   map[crossing]access.Grants
}

type crossing struct{ from, to string }

// NewChecker returns a checker that has read nothing yet.
func NewChecker(client *kube.Client) *Checker {
	return &Checker{client: client, read: map[crossing]access.Grants{}}
}

// Check returns nil if the reference, made in the named field, is allowed. A refusal is a waiting
// fault with the reason ReferenceNotPermitted. Any other error means that the answer is not known.
func (c *Checker) Check(ctx context.Context, field string, r Reference) error {
	namespaces := crossing{from: r.FromNamespace, to: r.To.Namespace}
	if _, known := c.read[namespaces]; !known {
		grants, err := Read(ctx, c.client, r)
		if err != nil {
			return err
		}
		c.read[namespaces] = grants
	}
	if refusal := c.read[namespaces].Check(field, r); refusal != nil {
		return refusal
	}
	return nil
}
