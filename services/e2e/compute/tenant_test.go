package compute

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	kubeform "github.com/pitcrew/pitcrew/services/api/kubeform/v1alpha1"
	"github.com/pitcrew/pitcrew/services/e2e/rig"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

// cloud is a world in which the compute service calls the simulator.
type cloud struct {
	*rig.World
	google *google
	flags  []string
	traces *rig.Collector
}

func newCloud(t testing.TB, flags ...string) cloud {
	g := newGoogle(t)
	traces := rig.NewCollector(t) // First, so that it outlasts the services.
	c := cloud{
		rig.NewWorld(t), g,
		append(flags, "--google-endpoint="+g.URL+"/compute/v1", "--google-token-url="+g.URL+"/token"), traces,
	}
	c.Env = traces.Env
	c.Launch(t, "compute", c.flags...)
	c.Start(t, "watcher", "compute")
	return c
}

// tenant is a namespace, with a Google project of the same name and a Secret for it.
type tenant struct {
	*rig.Space
	google *google
}

func (c cloud) tenant(t testing.TB) tenant {
	s := tenant{c.Space(t), c.google}
	s.secret(map[string]string{"credentials": c.google.keyFile("pitcrew", s.Name)})
	return s
}

func (s tenant) secret(entries map[string]string) {
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: s.Name, Name: "google"}, Data: map[string][]byte{}}
	for key, value := range entries {
		secret.Data[key] = []byte(value + "\n")
	}
	_, err := kube.Secret.Apply(s.T.Context(), s.Kube, secret)
	require.NoError(s.T, err)
}

// manifestOf returns a ComputeReservation for the reservation called name at Google.
func manifestOf(object, name string, count int, more string) string {
	return fmt.Sprintf(
		`{kind: ComputeReservation, metadata: {name: %s}, spec: {providerRef: {name: google}, name: %s, zone: europe-west1-b,
  specificReservation: [{count: %d, instanceProperties: [{machineType: n2-standard-8, localSsds: [{diskSizeGb: 375}],
  guestAccelerators: [{acceleratorType: nvidia-l4, acceleratorCount: 1}]}]}], %s}}`, object, name, count, more)
}

// reserve applies the object r, which stands for the reservation r.
func (s tenant) reserve(count int, more string) {
	s.T.Helper()
	s.Apply(manifestOf("r", "r", count, more))
}

func (s tenant) ready() *kubeform.ComputeReservation {
	s.T.Helper()
	return rig.Ready(s.Space, catalog.Reservation, "r")
}

func (s tenant) because(reason string) string {
	s.T.Helper()
	return rig.Because(s.Space, catalog.Reservation, "r", reason)
}

func (s tenant) atGoogle(f func(*project)) { s.google.with(s.Name, f) }

// awaitGoogle waits until the project passes check.
func (s tenant) awaitGoogle(check func(*assert.CollectT, *project)) {
	s.T.Helper()
	rig.Eventually(s.T, func(c *assert.CollectT) { s.atGoogle(func(p *project) { check(c, p) }) })
}

// awaitDone waits until exactly these changes have taken effect.
func (s tenant) awaitDone(inserts, resizes, deletes int) {
	s.T.Helper()
	s.awaitGoogle(func(c *assert.CollectT, p *project) {
		assert.Equal(c, []int{inserts, resizes, deletes}, []int{p.done["insert"], p.done["resize"], p.done["delete"]})
	})
}
