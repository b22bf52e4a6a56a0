package catalog

import (
	pitcrewv1 "github.com/pitcrew/pitcrew/gen/pitcrew/v1"
	"github.com/pitcrew/pitcrew/services/api/convert"
	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/validate"
	"github.com/pitcrew/pitcrew/services/internal/catalog/judge"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

// AdminToken is the GarageAdminToken kind.
var AdminToken = kube.Namespaced[v1beta1.GarageAdminToken](
	core.Group, "v1beta1", core.KindAdminToken, "garageadmintokens")

var adminTokenDescriptor = Descriptor{
	Type:             AdminToken.Type,
	ShortNames:       []string{"gat", "token", "tokens"},
	Installed:        true,
	InStatus:         true,
	ValidateWrite:    judge.Writes(convert.V1beta1, validate.AdminTokenChange, validate.AdminTokenWarnings),
	ValidateDeletion: judge.AdminTokenDeletion,
	Summarize:        fromJSON(summarizeAdminToken),
	Columns: []Column{
		{"SECRET", false, func(s *pitcrewv1.Summary) any { return s.GetAdminToken().GetSecret().GetName() }},
	},
}

func summarizeAdminToken(t *v1beta1.GarageAdminToken) *pitcrewv1.Summary {
	s := t.Status
	return &pitcrewv1.Summary{Kind: &pitcrewv1.Summary_AdminToken{AdminToken: &pitcrewv1.AdminToken{
		Metadata: metadata(core.KindAdminToken, &t.ObjectMeta),
		State:    state(t.Generation, s.ObservedGeneration, string(s.Phase), s.Conditions, s.Problems),
		Cluster:  reference(core.KindCluster, t.Cluster()), Secret: secret(t.Namespace, s.SecretRef),
	}}}
}
