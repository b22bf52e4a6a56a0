package cluster

import (
	"cmp"
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
	"github.com/pitcrew/pitcrew/services/internal/runtime/optional"
	"github.com/pitcrew/pitcrew/services/reconciler/internal/render"
)

func revisionOf(meta *metav1.ObjectMeta) string { return meta.Annotations[render.AnnotationRevision] }

// stamp says on a rendered workload which revision its template is.
func stamp(meta *metav1.ObjectMeta, template *corev1.PodTemplateSpec) {
	setKey(&meta.Annotations, render.AnnotationRevision, revisionOf(&template.ObjectMeta))
}

// standsFor returns the revision that a workload's template stands for. One that garage-operator wrote is taken to
// be the one that is wanted when we first see it, so that a takeover restarts nothing.
func standsFor(meta *metav1.ObjectMeta, template *corev1.PodTemplateSpec, wanted string) string {
	return cmp.Or(revisionOf(&template.ObjectMeta), revisionOf(meta), wanted)
}

// advance brings a workload's template to the wanted one if it may, and undoes edits to one that is there already.
// It leaves in wantMeta the revision that the template then stands for.
func advance(meta *metav1.ObjectMeta, template *corev1.PodTemplateSpec, wantMeta *metav1.ObjectMeta, want *corev1.PodTemplateSpec, may bool) {
	wanted := revisionOf(&want.ObjectMeta)
	have := standsFor(meta, template, wanted)
	edited := revisionOf(&template.ObjectMeta) == wanted && !equality.Semantic.DeepDerivative(withoutProbes(want), withoutProbes(template))
	if have != wanted && may || edited {
		*template, have = *want, wanted
	}
	setKey(&wantMeta.Annotations, render.AnnotationRevision, have)
}

// withoutProbes drops what DeepDerivative cannot compare: the API server fills in a probe's zeros.
func withoutProbes(template *corev1.PodTemplateSpec) *corev1.PodTemplateSpec {
	template = template.DeepCopy()
	for i := range template.Spec.Containers {
		template.Spec.Containers[i].StartupProbe, template.Spec.Containers[i].ReadinessProbe = nil, nil
	}
	return template
}

// current reports whether a Pod was made from a template as it is now.
func current(pod *corev1.Pod, template *corev1.PodTemplateSpec) bool {
	return revisionOf(&pod.ObjectMeta) == revisionOf(&template.ObjectMeta)
}

func (p *pass) ensureConfig(ctx context.Context, config render.Config) error {
	p.configs = append(p.configs, config.Name)
	if config.Secret != nil {
		return ensure(ctx, p.env.Kube, kube.Secret, p.secrets, config.Secret, nil)
	}
	return ensure(ctx, p.env.Kube, kube.ConfigMap, p.configMaps, config.ConfigMap, nil)
}

// modeOf returns the consistency mode in the configuration that a Pod mounts, or nothing if that is not known.
func (p *pass) modeOf(pod *corev1.Pod) string {
	for _, volume := range optional.OrZero(pod).Spec.Volumes {
		config := p.configIn(volume)
		if _, parsed := p.modes[config]; !parsed {
			p.modes[config] = config.ConsistencyMode()
		}
		if mode := p.modes[config]; mode != "" {
			return mode
		}
	}
	return ""
}

// prune deletes the revisions of the configuration and the credentials that no Pod or template mounts, or is about to.
func (p *pass) prune(ctx context.Context) error {
	inUse := sets.New(p.configs...).Insert(p.c.CredentialsSecret().Name)
	for _, volume := range p.mountedVolumes() {
		inUse.Insert(optional.OrZero(volume.ConfigMap).Name, optional.OrZero(volume.Secret).SecretName)
	}
	stale := func(meta metav1.ObjectMeta) bool {
		return !inUse.Has(meta.Name) && (meta.Annotations[render.AnnotationConfigBase] != "" || meta.Labels[render.LabelCredentials] != "")
	}
	if err := discard(ctx, p, p.configMaps, func(have *corev1.ConfigMap) bool { return stale(have.ObjectMeta) }); err != nil {
		return err
	}
	return discard(ctx, p, p.secrets, func(have *corev1.Secret) bool { return stale(have.ObjectMeta) })
}
