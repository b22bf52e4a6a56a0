package render

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/internal/model/topology"
)

// secretFile says where a key of a Secret is mounted in the Pod.
type secretFile struct {
	dir, name string
	mode      int32
	// variable, if set, also carries the value. Garage then skips the file, which it would refuse once fsGroup has
	// widened the file's mode.
	variable string
}

func (f secretFile) path() string { return f.dir + "/" + f.name }

var secretFiles = map[string]secretFile{
	v1beta2.DefaultRPCSecretKey: {"/secrets/rpc", "rpc-secret", 0o600, "GARAGE_RPC_SECRET"},
	topology.VolumeAdminToken:   {"/secrets/admin", "admin-token", 0o600, "GARAGE_ADMIN_TOKEN"},
	topology.VolumeMetricsToken: {"/secrets/metrics", "metrics-token", 0o600, "GARAGE_METRICS_TOKEN"},
	consulCA:                    {"/secrets/consul/ca", "ca.crt", 0o440, ""},
	consulCert:                  {"/secrets/consul/client-cert", "tls.crt", 0o440, ""},
	consulKey:                   {"/secrets/consul/client-key", "tls.key", 0o440, ""},
}

// mountSecrets gives a Pod its garage.toml and its credentials, and returns the variables that go with them.
func (c Cluster) mountSecrets(p *pod) []corev1.EnvVar {
	config := corev1.VolumeSource{
		ConfigMap: &corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: p.config.Name}},
	}
	if p.config.Secret != nil {
		config = corev1.VolumeSource{
			Secret: &corev1.SecretVolumeSource{SecretName: p.config.Name, DefaultMode: new(int32(0o440))},
		}
	}
	p.mount(corev1.VolumeMount{Name: "config", MountPath: configDir, ReadOnly: true}, config)

	var env []corev1.EnvVar
	mount := func(secret, key string) {
		file, mounted := secretFiles[key]
		if !mounted {
			return
		}
		p.mount(corev1.VolumeMount{Name: key, MountPath: file.dir, ReadOnly: true},
			corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{
				SecretName: secret, Items: []corev1.KeyToPath{{Key: key, Path: file.name}}, DefaultMode: &file.mode,
			}})
		if file.variable != "" {
			ref := &corev1.SecretKeySelector{LocalObjectReference: corev1.LocalObjectReference{Name: secret}, Key: key}
			env = append(env, corev1.EnvVar{Name: file.variable, ValueFrom: &corev1.EnvVarSource{SecretKeyRef: ref}})
		}
	}
	mount(c.RPCSecret, v1beta2.DefaultRPCSecretKey)
	credentials := c.CredentialsSecret().Name
	for _, key := range slices.Sorted(maps.Keys(c.Credentials.Values)) {
		mount(credentials, key)
	}
	return append(env, corev1.EnvVar{Name: "GARAGE_CONFIG_FILE", Value: configDir + "/" + configKey})
}
