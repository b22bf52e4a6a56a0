package registration

import (
	"encoding/json"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
)

// Admission returns the webhook configurations. judged lists the annotations that the rules look at.
func (a Address) Admission(judged []string) (*registrationv1.ValidatingWebhookConfiguration, *registrationv1.MutatingWebhookConfiguration) {
	noSideEffects, reviews := new(registrationv1.SideEffectClassNone), []string{"v1"}
	writes := []registrationv1.OperationType{registrationv1.Create, registrationv1.Update}
	conditions := []registrationv1.MatchCondition{{Name: "something-to-judge", Expression: somethingToJudge(judged)}}

	// These change nothing. Only a mutating webhook runs before the schema, whose refusal would leave the
	// webhook's faults for a second try, and would word the scaling of a cluster with no storage as something else.
	mutating := &registrationv1.MutatingWebhookConfiguration{
		ObjectMeta: metav1.ObjectMeta{Name: Name},
		Webhooks: []registrationv1.MutatingWebhook{{
			Name: "write.pitcrew.dev", ClientConfig: a.client(PathValidate), SideEffects: noSideEffects, AdmissionReviewVersions: reviews,
			Rules:           rules(writes, catalog.Cluster.Plural, catalog.Node.Plural, catalog.Bucket.Plural, catalog.Key.Plural, catalog.AdminToken.Plural, catalog.Grant.Plural),
			MatchConditions: conditions, FailurePolicy: new(registrationv1.Fail), ReinvocationPolicy: new(registrationv1.IfNeededReinvocationPolicy),
		}, {
			Name: "scale.pitcrew.dev", ClientConfig: a.client(PathValidate), SideEffects: noSideEffects, AdmissionReviewVersions: reviews,
			Rules:         rules([]registrationv1.OperationType{registrationv1.Update}, catalog.Cluster.Plural+"/scale"),
			FailurePolicy: new(registrationv1.Fail),
		}},
	}
	validating := &registrationv1.ValidatingWebhookConfiguration{
		ObjectMeta: metav1.ObjectMeta{Name: Name},
		Webhooks: []registrationv1.ValidatingWebhook{{
			// The kinds that hold data are judged again in their final form, whatever other webhooks did to them.
			Name: "final.pitcrew.dev", ClientConfig: a.client(PathValidate), SideEffects: noSideEffects, AdmissionReviewVersions: reviews,
			Rules:           rules(writes, catalog.Cluster.Plural, catalog.Node.Plural),
			MatchConditions: conditions, FailurePolicy: new(registrationv1.Fail),
		}, {
			Name: "delete.pitcrew.dev", ClientConfig: a.client(PathValidate), SideEffects: noSideEffects, AdmissionReviewVersions: reviews,
			Rules: rules([]registrationv1.OperationType{registrationv1.Delete}, catalog.Cluster.Plural, catalog.Node.Plural, catalog.AdminToken.Plural),
			// A namespace must be able to go while the converter is down. Finalizers guard the data either way.
			FailurePolicy: new(registrationv1.Ignore), TimeoutSeconds: new(int32(3)),
		}},
	}
	return validating, mutating
}

// rules matches every version, so that a webhook sees each object as its client wrote it.
func rules(operations []registrationv1.OperationType, resources ...string) []registrationv1.RuleWithOperations {
	return []registrationv1.RuleWithOperations{{
		Operations: operations,
		Rule:       registrationv1.Rule{APIGroups: []string{core.Group}, APIVersions: []string{"*"}, Resources: resources},
	}}
}

// somethingToJudge is the CEL by which the API server itself passes an update of finalizers, labels
// or bookkeeping, so that those work while the converter is down.
func somethingToJudge(annotations []string) string {
	list, _ := json.Marshal(annotations) // Strings always encode.
	return "oldObject == null || object.?spec != oldObject.?spec || " +
		string(list) + ".exists(a, object.metadata.?annotations[?a] != oldObject.metadata.?annotations[?a])"
}
