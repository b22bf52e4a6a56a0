//go:build corpus

package upgrade

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	pitcrewv1 "github.com/pitcrew/pitcrew/gen/pitcrew/v1"
	"github.com/pitcrew/pitcrew/services/e2e/rig"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/install"
	"github.com/pitcrew/pitcrew/services/internal/model/olm"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

func testData(t *testing.T, path ...string) string {
	root := os.Getenv("PITCREW_TEST_DATA")
	require.NotEmpty(t, root, "set PITCREW_TEST_DATA to the directory that holds corpus/ and upstream/")
	return filepath.Join(append([]string{root}, path...)...)
}

// OLM does not run here: the test makes what it would, and copies the status as it would.
func TestUnderOLM(t *testing.T) {
	const name, namespace = "pitcrew.v1", "--namespace=pitcrew-system"
	w := newWorld(t, "--operator-condition="+name)
	w.create(0, 1)
	own := &rig.Space{T: t, Kube: w.World.Kube, Name: "pitcrew-system"}
	crd := testData(t, "upstream", "operators.coreos.com_operatorconditions.yaml")
	w.kubectl("", namespace, "create", "role", name, "--verb=get", "--resource=pods")
	allow := func(resources string) {
		own.Patch(kube.Role.Type, name,
			`{rules: [{apiGroups: [operators.coreos.com], resources: [`+resources+`], `+
				`resourceNames: [`+name+`], verbs: [get, update, patch]}]}`)
	}
	allow("operatorconditions")
	w.kubectl("", namespace, "create", "rolebinding", name, "--role="+name, "--user="+install.LocalUser("converter"))
	w.kubectl("", "create", "-f", crd)
	w.verdict(0, "Safe") // There is no object.

	create := func(version, spec string) {
		rig.Eventually(t, func(c *assert.CollectT) {
			assert.NoError(c, own.TryApply("{apiVersion: operators.coreos.com/%s, kind: OperatorCondition, "+
				"metadata: {name: %s}, spec: {%s}}", version, name, spec))
		})
	}
	reported := func(value metav1.ConditionStatus) *olm.OperatorCondition {
		return rig.Await(own, catalog.OperatorCondition, name, func(c *assert.CollectT, o *olm.OperatorCondition) {
			assert.True(c, meta.IsStatusConditionPresentAndEqual(o.Spec.Conditions, "Upgradeable", value), o.Spec)
		})
	}
	observe := func(value string, lag int64) {
		w.kubectl("", namespace, "patch", "operatorcondition", name, "--subresource=status", "--type=merge",
			"-p", fmt.Sprintf(
				`{"status":{"conditions":[{"type":"Upgradeable","status":%q,"reason":"Copied","message":"",`+
					`"lastTransitionTime":"2030-01-01T00:00:00Z","observedGeneration":%d}]}}`,
				value, rig.Get(own, catalog.OperatorCondition, name).Generation-lag))
	}
	override := func(value string) {
		own.Patch(catalog.OperatorCondition.Type, name,
			`{spec: {overrides: [{type: Upgradeable, status: "`+value+`", reason: Admin, message: ""}]}}`)
	}
	create("v2", `deployments: [d], conditions: [{type: Other, status: "True", reason: R, message: "", `+
		`lastTransitionTime: "2030-01-01T00:00:00Z"}]`)
	assert.Len(t, reported("True").Spec.Conditions, 2)
	w.verdict(0, "Safe") // There is no status.
	for _, row := range []struct {
		status string
		lag    int64
		code   int
		says   string
	}{
		{"True", 1, 1, "ConditionOutdated"}, {"False", 0, 1, "ReportedNotUpgradeable"}, {"Unknown", 0, 0, "Safe"},
		{"True", 0, 0, "Safe"},
	} {
		observe(row.status, row.lag)
		w.verdict(row.code, row.says)
	}
	for _, value := range []string{"False", "Unknown"} {
		override(value)
		w.verdict(1, "HeldByOverride, OperatorCondition pitcrew-system/"+name, "to "+value)
	}
	override("True")
	w.rollout(true)
	have := reported("False")
	assert.Equal(t, []string{"d"}, have.Spec.Deployments)
	w.verdict(0, "Overridden: RolloutInProgress")
	w.published("OperatorCondition", name, func(c *assert.CollectT, s *pitcrewv1.Summary) {
		assert.Len(c, s.GetOperatorCondition().GetOverrides(), 1)
		assert.Len(c, s.GetOperatorCondition().GetReported(), 2)
	})

	// The OLM of the v1 era had the operator write the status.
	w.kubectl("", "delete", "-f", crd)
	var old apiextensionsv1.CustomResourceDefinition
	require.NoError(t, json.Unmarshal([]byte(w.kubectl("", "create", "--dry-run=client", "-o", "json", "-f", crd)), &old))
	old.Spec.Versions = old.Spec.Versions[:1]
	old.Spec.Versions[0].Storage = true
	allow("operatorconditions, operatorconditions/status")
	_, err := kube.CRD.Create(t.Context(), w.World.Kube, &old)
	require.NoError(t, err)
	create("v1", "")
	w.published("OperatorCondition", name, func(c *assert.CollectT, s *pitcrewv1.Summary) {
		assert.Equal(c, reason.ReportedNotUpgradeable, s.GetOperatorCondition().GetState().GetReason())
	})

	w.Stop(t, "converter")
	w.kubectl("", namespace, "delete", "rolebinding", name)
	rig.Eventually(t, func(c *assert.CollectT) {
		assert.Contains(c, w.Pitcrew(t, "", "upgrade", "check", "--kubeconfig="+w.KubeconfigPath("converter")).Stdout,
			"ConditionUnreadable")
	})
}

func TestInstallLeavesKubeformsCRDAlone(t *testing.T) {
	w := rig.NewWorld(t)
	w.Kubectl(t, "", "delete", "crd", catalog.Reservation.CRDName()).OK(t)
	w.Kubectl(t, "", "create", "-f", testData(t, "upstream", "google.kubeform.com_computereservations.v1.yaml")).OK(t)
	assert.Contains(t, w.Pitcrew(t, "", "install", "--compute").Stderr, "belongs to Kubeform")
	w.Pitcrew(t, "", "install").OK(t)
	assert.EqualValues(t, 1, rig.Get(w.Space(t), kube.CRD, catalog.Reservation.CRDName()).Generation)
}
