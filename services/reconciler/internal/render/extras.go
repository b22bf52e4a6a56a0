package render

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
)

// addExtras puts the user's containers and volumes after ours. Validation has seen to it that they can be read.
func addExtras(spec *corev1.PodSpec, extras core.PodExtras) {
	spec.InitContainers = append(spec.InitContainers, containers(extras.InitContainers)...)
	spec.Containers = append(spec.Containers, containers(extras.ExtraContainers)...)
	for _, part := range extras.ExtraVolumes {
		volume, _ := part.Volume()
		spec.Volumes = append(spec.Volumes, volume)
	}
}

func containers(parts []core.PodPart) (all []corev1.Container) {
	for _, part := range parts {
		container, _ := part.Container()
		container.Env = mergedEnv(container.Env) // An apply may not list a name twice.
		all = append(all, container)
	}
	return all
}
