package upgrade

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pitcrew/pitcrew/deploy/crds"
	pitcrewv1 "github.com/pitcrew/pitcrew/gen/pitcrew/v1"
	"github.com/pitcrew/pitcrew/services/api/convert"
	pitcrewapi "github.com/pitcrew/pitcrew/services/api/pitcrew/v1"
	"github.com/pitcrew/pitcrew/services/e2e/rig"
	"github.com/pitcrew/pitcrew/services/internal/admission/registration"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
	"github.com/pitcrew/pitcrew/services/internal/upgrade/replica"
)

func TestUpgrade(t *testing.T) {
	t.Parallel()
	const slowly = "--migration-rate=1" // Pages of ten, with time to stop the converter between them.
	shared := newWorld(t, slowly)
	// Each step leaves the world to the next.
	for _, step := range []struct {
		name string
		run  func(*testing.T, world)
	}{
		{"versions are reported", versionsAreReported},
		{"objects are migrated", objectsAreMigrated},
		{"the condition follows operations and overrides", conditionFollows},
		{"install takes conversion over, by Service or by URL", installRedirects},
		{"install keeps a later release's fields", installKeepsNewerSchemas},
		{"install refuses to drop a stored version", installKeepsStoredVersions},
		{"the check waits only for a Pitcrew that is installed", checkWaitsOnlyForAnInstalledPitcrew},
	} {
		w := shared
		require.True(t, t.Run(step.name, func(t *testing.T) {
			w.Space = &rig.Space{T: t, Kube: w.World.Kube, Name: shared.Name}
			step.run(t, w)
		}))
	}
}

func versionsAreReported(t *testing.T, w world) {
	w.published("StorageVersion", "apps.deployments", func(c *assert.CollectT, s *pitcrewv1.Summary) {
		require.Len(c, s.GetStorageVersion().GetStorageVersions(), 1)
		assert.Equal(c, "apps/v1", s.GetStorageVersion().GetCommonEncodingVersion())
		assert.Contains(c, s.GetStorageVersion().GetStorageVersions()[0].GetDecodableVersions(), "apps/v1")
	})
	w.published("StorageReport", "garage.rajsingh.info.garageclusters", func(c *assert.CollectT, s *pitcrewv1.Summary) {
		require.Len(c, s.GetStorageReport().GetStorageVersions(), 2)
		assert.Equal(c, convert.V1beta2, s.GetStorageReport().GetCommonEncodingVersion())
		assert.Equal(c, []string{convert.V1beta2, convert.V1beta1},
			s.GetStorageReport().GetStorageVersions()[0].GetServedVersions())
	})
	assert.Contains(t, w.Pitcrew(t, "", "upgrade", "check", "--wait", "-o", "json").OK(t), "AGREEMENT_AGREED")
}

// oldReplica adds the Lease and the entry of a replica that writes v1beta1.
func (w world) oldReplica(decodes ...pitcrewapi.Version) {
	_, err := kube.Lease.Apply(w.T.Context(), w.World.Kube, &coordinationv1.Lease{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: "pitcrew-system", Name: "old", Labels: map[string]string{replica.Label: "adapter"},
		},
		Spec: coordinationv1.LeaseSpec{RenewTime: new(metav1.NowMicro()), LeaseDurationSeconds: new(int32(3600))},
	})
	require.NoError(w.T, err)
	report, err := catalog.StorageReport.Get(w.T.Context(), w.World.Kube,
		kube.Ref{Name: replica.ReportName(catalog.Cluster.Type)})
	require.NoError(w.T, err)
	require.NoError(w.T, report.MergeStatus(w.T.Context(), func(r *pitcrewapi.StorageReport) {
		others := slices.DeleteFunc(r.Status.StorageVersions, func(e pitcrewapi.ReplicaVersions) bool {
			return e.APIServerID == "old"
		})
		r.Status.StorageVersions = append(others, pitcrewapi.ReplicaVersions{
			APIServerID: "old", EncodingVersion: convert.V1beta1, DecodableVersions: decodes,
		})
		r.Status.CommonEncodingVersion = ""
	}))
}

const freezeC3 = `
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: freeze}
spec:
  matchConstraints: {resourceRules: [{apiGroups: [garage.rajsingh.info], apiVersions: ["*"], operations: [UPDATE], resources: [garageclusters]}]}
  validations: [{expression: "object.metadata.name != 'c3'"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: freeze}
spec: {policyName: freeze, validationActions: [Deny]}
`

func objectsAreMigrated(t *testing.T, w world) {
	const count = 30
	w.storeAsLegacy(count - 1)
	w.Apply(legacyCluster("edge",
		"gateway: true, replicas: 1, priorityClassName: high, connectTo: {clusterRef: {name: c0}}"))
	w.kubectl(freezeC3, "apply", "-f-")
	w.migration(pitcrewapi.MigrationPaused, "the CRD stores garage.rajsingh.info/v1beta1")

	w.oldReplica(convert.V1beta1)
	assert.Contains(t, w.Pitcrew(t, "", "install").Stderr,
		"replica old of Pitcrew cannot decode garage.rajsingh.info/v1beta2")
	w.oldReplica(convert.V1beta1, convert.V1beta2)
	w.Pitcrew(t, "", "install").OK(t) // With no flags, it keeps the webhooks as they are.
	w.migration(pitcrewapi.MigrationPaused, "replicas of Pitcrew write different versions")
	w.verdict(1, "ReplicasDisagree", "MigrationInProgress", "Remedy: ")
	require.Equal(t, map[string]int{"v1beta1": count}, w.stored(t))

	w.kubectl("", "-n", "pitcrew-system", "patch", "lease", "old", "-p", `{"spec":{"leaseDurationSeconds":1}}`)
	rig.Await(w.Space, catalog.StorageReport, replica.ReportName(catalog.Cluster.Type),
		func(c *assert.CollectT, r *pitcrewapi.StorageReport) {
			assert.NotEmpty(c, r.Status.Migration.Continue)
		})
	w.Kill(t, "converter")
	require.Len(t, w.stored(t), 2, "it was stopped midway")
	w.verdict(1, "MigrationInProgress")
	w.StartWebhooks(t, "--migration-settle=0s")

	w.migration(pitcrewapi.MigrationFailed, w.Name+"/c3 was not rewritten")
	assert.Equal(t, map[string]int{"v1beta1": 1, "v1beta2": count - 1}, w.stored(t))
	assert.ElementsMatch(t, []string{"v1beta1", "v1beta2"}, w.storedVersions())

	w.kubectl(freezeC3, "delete", "-f-")
	w.migration(pitcrewapi.MigrationSucceeded, "")
	assert.Equal(t, map[string]int{"v1beta2": count}, w.stored(t))
	assert.Equal(t, []string{"v1beta2"}, w.storedVersions())
	assert.EqualValues(t, 1, rig.Get(w.Space, catalog.Cluster, "edge").Generation, "an edit would restart Pods")
	assert.NotContains(t, w.kubectl("", "get", "gc", "-A", "-o", "json", "--show-managed-fields"), "v1beta1")

	w.kubectl("", "patch", "crd", catalog.Cluster.CRDName(), "--type=json", "-p",
		`[{"op":"remove","path":"/spec/versions/1"}]`)
	rig.Eventually(t, func(c *assert.CollectT) { assert.Error(c, w.TryApply(legacyCluster("c1", legacyStorage))) })
	assert.Len(t, strings.Fields(w.kubectl("", "get", "gc", "-A", "-o", "name")), count)
	w.Apply("{kind: GarageCluster, metadata: {name: edge}, " +
		"spec: {gateway: {replicas: 2}, connectTo: {clusterRef: {name: c0}}}}")
	assert.Empty(t, rig.Get(w.Space, catalog.Cluster, "edge").Spec.Gateway.PriorityClassName,
		"the applier still owned the field that it dropped")
	w.install()
}

func conditionFollows(t *testing.T, w world) {
	override := func(value string) {
		w.Patch(catalog.UpgradeCondition.Type, "pitcrew", "{spec: {overrides: "+value+"}}")
	}
	w.verdict(0, "Safe to upgrade")
	w.rollout(true)
	w.published("UpgradeCondition", "pitcrew", func(c *assert.CollectT, s *pitcrewv1.Summary) {
		state := s.GetUpgradeCondition().GetState()
		require.Len(c, state.GetConditions(), 1)
		assert.Equal(c, reason.RolloutInProgress, state.GetConditions()[0].GetReason())
		assert.Equal(c, s.GetUpgradeCondition().GetMetadata().GetGeneration(), state.GetObservedGeneration())
	})
	assert.Equal(t, 1, w.Pitcrew(t, "", "upgrade", "check", "--wait", "--timeout=100ms").Code)

	override(`[{type: Upgradeable, status: "True", reason: Urgent, message: a fix}]`)
	w.verdict(0, "Overridden: RolloutInProgress, GarageCluster "+w.Name+"/c0", "allows the upgrade (Urgent)")
	w.rollout(false)
	override(`[{type: Upgradeable, status: "False", reason: Freeze, message: ""}]`)
	w.verdict(1, "HeldByOverride")

	w.Stop(t, "converter")
	override("null")
	w.verdict(1, "ConditionOutdated")
	w.Start(t, "converter")
	w.Pitcrew(t, "", "upgrade", "check", "--wait").OK(t)
}

func installRedirects(t *testing.T, w world) {
	w.Stop(t, "converter")
	// As garage-operator's chart leaves it.
	w.kubectl("", "patch", "crd", catalog.Cluster.CRDName(), "--type=merge", "-p",
		`{"metadata":{"annotations":{"cert-manager.io/inject-ca-from":"a/b"}},
		"spec":{"conversion":{"webhook":{"clientConfig":{"url":null,"service":{"namespace":"pitcrew-system","name":"other"}}}}}}`)
	w.Pitcrew(t, "", "install", "--webhook-service=converter").OK(t)
	crd := rig.Get(w.Space, kube.CRD, catalog.Cluster.CRDName())
	assert.Equal(t, "converter", crd.Spec.Conversion.Webhook.ClientConfig.Service.Name)
	assert.NotContains(t, crd.Annotations, "cert-manager.io/inject-ca-from")
	assert.Equal(t, "converter.pitcrew-system.svc",
		registration.AddressIn(rig.Get(w.Space, kube.ValidatingWebhooks, registration.Name)).Host())
	assert.Contains(t, w.Pitcrew(t, "", "install", "--namespace=elsewhere").Stderr, "pass --namespace pitcrew-system")

	w.StartWebhooks(t)
	rig.Eventually(t, func(c *assert.CollectT) { assert.NoError(c, w.TryApply(legacyCluster("c1", legacyStorage))) })
}

func installKeepsNewerSchemas(t *testing.T, w world) {
	const field = "/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/later"
	for _, tc := range []struct {
		revision string
		kept     bool
	}{{"1000", true}, {"0", false}} {
		w.kubectl("", "patch", "crd", catalog.Grant.CRDName(), "--type=json", "-p",
			`[{"op":"add","path":"`+field+`","value":{"type":"string"}},
			{"op":"add","path":"/metadata/annotations/pitcrew.dev~1schema-revision","value":"`+tc.revision+`"}]`)
		w.Pitcrew(t, "", "install").OK(t)
		crd := rig.Get(w.Space, kube.CRD, catalog.Grant.CRDName())
		_, kept := crd.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["spec"].Properties["later"]
		assert.Equal(t, tc.kept, kept, tc.revision)
		assert.Equal(t, tc.kept, crd.Annotations[crds.AnnotationSchemaRevision] == tc.revision)
	}
}

func installKeepsStoredVersions(t *testing.T, w world) {
	w.kubectl("", "patch", "crd", catalog.Grant.CRDName(), "--type=json", "-p",
		`[{"op":"replace","path":"/spec/versions/0/storage","value":false},
		{"op":"add","path":"/spec/versions/-","value":{"name":"v9","served":true,"storage":true,"schema":{"openAPIV3Schema":{"type":"object"}}}}]`)
	refused := w.Pitcrew(t, "", "install")
	assert.Equal(t, 1, refused.Code)
	assert.Contains(t, refused.Stderr, "may be stored as v9, which this release drops")
	assert.Len(t, rig.Get(w.Space, kube.CRD, catalog.Grant.CRDName()).Spec.Versions, 2)
}

// The step before has left a CRD that needs a migration.
func checkWaitsOnlyForAnInstalledPitcrew(t *testing.T, w world) {
	w.verdict(1, "MigrationInProgress")
	w.Stop(t, "converter")
	w.kubectl("", "delete", "crd", catalog.StorageReport.CRDName(), catalog.UpgradeCondition.CRDName())
	w.verdict(0, "Safe to upgrade")
}
