package cluster

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/internal/model/topology"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
	"github.com/pitcrew/pitcrew/services/internal/runtime/optional"
)

// world stands in for the API server and the StatefulSet controller, so that a test can follow a plan to its end.
type world struct {
	snapshot
	// refused names the steps that fail.
	refused map[string]error
	// reported holds the conditions that the last pass would have written.
	reported []metav1.Condition
}

// reasonOf returns the reason of a reported condition, or "" if it is absent.
func (w *world) reasonOf(kind string) string {
	return optional.OrZero(meta.FindStatusCondition(w.reported, kind)).Reason
}

func newWorld(replicas int32) *world {
	cluster := &v1beta2.GarageCluster{ObjectMeta: metav1.ObjectMeta{Name: "c", Namespace: "ns", UID: "c"}}
	size := v1beta2.VolumeSource{Size: new(resource.MustParse("1Gi"))}
	cluster.Spec.Replication = &v1beta2.Replication{Factor: 2}
	cluster.Spec.Storage = &v1beta2.StorageTier{}
	cluster.Spec.Storage.Replicas = replicas
	cluster.Spec.Storage.Metadata = &v1beta2.Volume{VolumeSource: size}
	cluster.Spec.Storage.Data = &v1beta2.Volume{VolumeSource: size}
	return &world{snapshot: snapshot{Settings: Settings{Kubelet: true}, cluster: cluster}}
}

// runningWorld returns a cluster of three nodes that needs nothing more.
func runningWorld(t *testing.T) *world {
	w := newWorld(3)
	w.run(t)
	return w
}

// run takes a new cluster to where it needs nothing more.
func (w *world) run(t *testing.T) {
	w.pass(t)
	w.cluster.Status.LayoutVersion, w.cluster.Status.Health = 1, &v1beta2.Health{Healthy: true, Available: true}
	w.cluster.Status.Conditions = []metav1.Condition{{Type: topology.ConditionLayoutReady, Status: metav1.ConditionTrue}}
	for _, node := range w.nodes {
		w.start(node)
	}
	w.pass(t)
}

// start gives a node its claims and a Pod that has joined.
func (w *world) start(node *v1beta1.GarageNode) {
	set := w.statefulSets.get(node.Name)
	pod := &corev1.Pod{ObjectMeta: *set.Spec.Template.ObjectMeta.DeepCopy(), Spec: *set.Spec.Template.Spec.DeepCopy()}
	pod.Name, pod.Spec.NodeName = node.Name+"-0", "host-"+node.Name
	pod.OwnerReferences = []metav1.OwnerReference{kube.StatefulSet.OwnerReference(set)}
	pod.Status = corev1.PodStatus{
		PodIP: "fd00::1", Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}},
		ContainerStatuses: []corev1.ContainerStatus{
			{Name: topology.Container, State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}},
		},
	}
	put(w, pod)
	for _, template := range set.Spec.VolumeClaimTemplates {
		claim := template.DeepCopy()
		claim.Name, claim.Status.Phase = template.Name+"-"+pod.Name, corev1.ClaimBound
		put(w, claim)
	}
	node.Status = v1beta1.GarageNodeStatus{
		NodeID: node.Name, ObservedPodUID: string(pod.UID), Connected: true, InLayout: true,
		Conditions: []metav1.Condition{{Type: core.ConditionJoined, Status: metav1.ConditionTrue}},
	}
	w.cluster.Status.Nodes = append(w.cluster.Status.Nodes,
		v1beta2.NodeStatus{NodeID: node.Name, Connected: true, Capacity: node.Spec.Capacity})
}

// digestSuffix matches the revision in the name of a configuration or of the credentials.
var digestSuffix = regexp.MustCompile(`-[0-9a-f]{12,}`)

// pass takes the steps of plan after plan. It returns their names, and the reason why the cluster is not Ready.
func (w *world) pass(t *testing.T) (names []string, why string) {
	var taken []result
	for range 100 {
		steps, facts, outcome := plan(w.snapshot, taken, time.Time{})
		if len(steps) == 0 {
			status := w.cluster.Status.DeepCopy()
			facts.describe(status, outcome)
			w.reported = status.Conditions
			return names, w.reasonOf(core.ConditionReady)
		}
		for _, step := range steps {
			if slices.ContainsFunc(taken, func(r result) bool { return r.String() == step.String() }) {
				continue
			}
			err := w.refused[step.String()]
			if refused, isRefusal := step.change.(refusal); isRefusal {
				err = refused.fault
			}
			names, taken = append(names, digestSuffix.ReplaceAllString(step.String(), "")), append(taken, result{step, err})
			if err != nil {
				break
			}
			if simulated, writes := step.change.(interface{ simulate(*world) }); writes {
				simulated.simulate(w)
			}
		}
	}
	require.FailNow(t, "the plan does not end", names)
	return nil, ""
}

func objectsOf[T any](w *world) *named[T] {
	for _, objects := range []any{
		&w.nodes, &w.pods, &w.statefulSets, &w.daemonSets, &w.services, &w.budgets, &w.configMaps, &w.claims, &w.secrets,
		&w.hosts, &named[v1beta2.GarageCluster]{w.cluster},
	} {
		if found, isKind := objects.(*named[T]); isKind {
			return found
		}
	}
	panic("the world has no such kind")
}

// put stores an object as if we had applied all of it.
func put[T any](w *world, object *T) {
	stored, objects := metaOf(object), objectsOf[T](w)
	stored.SetUID(types.UID(stored.GetName()))
	stored.SetManagedFields([]metav1.ManagedFieldsEntry{managerOf(fieldManager, metav1.ManagedFieldsOperationApply,
		`{"f:metadata": {"f:labels": {}, "f:annotations": {}, "f:ownerReferences": {}}, "f:spec": {}}`)})
	drop[T](w, stored.GetName())
	*objects = append(*objects, object)
	slices.SortFunc(*objects, func(a, b *T) int { return strings.Compare(metaOf(a).GetName(), metaOf(b).GetName()) })
}

func drop[T any](w *world, name string) {
	*objectsOf[T](w) = objectsOf[T](w).where(func(object *T) bool { return metaOf(object).GetName() != name })
}

func (c creation[T]) simulate(w *world)         { put(w, c.want) }
func (a application[T]) simulate(w *world)      { put(w, a.want) }
func (p patch[T]) simulate(w *world)            { p.edit(objectsOf[T](w).get(p.name)) }
func (d deletion[T]) simulate(w *world)         { drop[T](w, d.name) }
func (r finalizerRemoval[T]) simulate(w *world) { drop[T](w, r.name) }
func (g secretGeneration) simulate(w *world) {
	secretCreation(g.meta, g.key, bytes.Repeat([]byte("ab"), 32)).simulate(w)
}
