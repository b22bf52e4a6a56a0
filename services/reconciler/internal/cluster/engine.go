package cluster

import (
	"context"

	corev1 "k8s.io/api/core/v1"

	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/internal/runtime/optional"
	"github.com/pitcrew/pitcrew/services/reconciler/internal/plan"
	"github.com/pitcrew/pitcrew/services/reconciler/internal/render"
)

// guardEngine records the database engine that holds the metadata, and stops the pass if the spec asks for another.
func (p *pass) guardEngine(ctx context.Context) error {
	var mounted []string
	if p.c.Status.DatabaseEngine == "" {
		mounted = p.mountedEngines()
	}
	engine, hold := plan.Engine(p.live.Object, p.units(), mounted)
	if err := p.live.PatchStatus(ctx, func(c *v1beta2.GarageCluster) { c.Status.DatabaseEngine = engine }); err != nil {
		return err
	}
	if hold != nil {
		return hold
	}
	return nil
}

func (p *pass) mountedEngines() (engines []string) {
	for _, volume := range p.mountedVolumes() {
		if engine := p.configIn(volume).Engine(); engine != "" {
			engines = append(engines, engine)
		}
	}
	return engines
}

// mountedVolumes returns the volumes of every Pod and every Pod template.
func (p *pass) mountedVolumes() (volumes []corev1.Volume) {
	for _, pod := range p.pods.all() {
		volumes = append(volumes, pod.Spec.Volumes...)
	}
	for _, set := range p.statefulSets.all() {
		volumes = append(volumes, set.Spec.Template.Spec.Volumes...)
	}
	for _, set := range p.daemonSets.all() {
		volumes = append(volumes, set.Spec.Template.Spec.Volumes...)
	}
	return volumes
}

// configIn returns the object behind a volume, which may or may not hold a garage.toml.
func (p *pass) configIn(volume corev1.Volume) render.Config {
	return render.Config{
		ConfigMap: p.configMaps.get(optional.OrZero(volume.ConfigMap).Name),
		Secret:    p.secrets.get(optional.OrZero(volume.Secret).SecretName),
	}
}
