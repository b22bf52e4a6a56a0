# Runs one Node, containerd and a kubelet, in a mount namespace of its own. The Nodes share the network.
mkdir -p "$DIR/cni" "$DIR/disks" "$DIR/log" /var/lib/cni /var/lib/kubelet
cd "$DIR"
mount --make-rshared /
for private in /run /var/lib/cni /var/lib/kubelet; do mount -t tmpfs tmpfs $private; done
mount --bind log /var/log
mkdir "$DISKS"
mount --bind disks "$DISKS"

cat >cni/pods.conflist <<JSON
{"cniVersion": "1.0.0", "name": "pods", "plugins": [
  {"type": "ptp", "ipam": {"type": "host-local", "subnet": "10.244.$INDEX.0/24", "routes": [{"dst": "0.0.0.0/0"}]}}]}
JSON
cat >containerd.toml <<TOML
version = 2
root = "$DIR/containerd"
grpc.address = "$DIR/containerd.sock"
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "local.test/pause:1"
restrict_oom_score_adj = true
disable_apparmor = true
cni = { bin_dir = "/usr/lib/cni", conf_dir = "$DIR/cni" }
TOML
cat >kubelet.yaml <<YAML
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
containerRuntimeEndpoint: unix://$DIR/containerd.sock
port: 1026$INDEX
healthzPort: 0
cgroupDriver: cgroupfs
cgroupsPerQOS: false
enforceNodeAllocatable: []
failSwapOn: false
oomScoreAdj: 0
imageGCHighThresholdPercent: 100
evictionHard: {memory.available: 1Mi}
clusterDomain: $DOMAIN
clusterDNS: [$ADDRESS]
resolvConf: ""
authentication: {anonymous: {enabled: true}, webhook: {enabled: false}}
authorization: {mode: AlwaysAllow}
YAML

containerd -c containerd.toml >containerd.log 2>&1 &
until ctr -a containerd.sock version >/dev/null 2>&1; do sleep 0.1; done
exec kubelet --config kubelet.yaml --kubeconfig "$KUBECONFIG" --root-dir "$DIR/kubelet" \
  --hostname-override "$NAME" --node-ip "$ADDRESS" --node-labels "topology.kubernetes.io/zone=$NAME"
