package render

import (
	"flag"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"sigs.k8s.io/yaml"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/api/validate"
	"github.com/pitcrew/pitcrew/services/internal/model/topology"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// read returns the cluster in a file of testdata, and the nodes that follow it.
func read(t *testing.T, name string) (*v1beta2.GarageCluster, []*v1beta1.GarageNode) {
	text, err := os.ReadFile(filepath.Join("testdata", name+".yaml"))
	require.NoError(t, err)
	documents, cluster := strings.Split(string(text), "\n---\n"), new(v1beta2.GarageCluster)
	require.NoError(t, yaml.UnmarshalStrict([]byte(documents[0]), cluster))
	var nodes []*v1beta1.GarageNode
	for _, document := range documents[1:] {
		nodes = append(nodes, new(v1beta1.GarageNode))
		require.NoError(t, yaml.UnmarshalStrict([]byte(document), nodes[len(nodes)-1]))
	}
	return cluster, nodes
}

// given stands in for the Secrets, each of which holds its own name.
func given(cluster *v1beta2.GarageCluster) Cluster {
	c := Cluster{
		GarageCluster: cluster, Factor: cluster.ReplicationFactor(), Consistency: cluster.ConsistencyMode(),
		RPCSecret: "rpc", Images: Images{Shared: cluster.Status.Image},
	}
	c.Defaults, _ = strconv.Atoi(cluster.Annotations[core.AnnotationDefaults])
	c.Credentials = Credentials{RPCSecret: []byte("rpc"), Values: map[string][]byte{}}
	for _, source := range CredentialSources(cluster) {
		c.Credentials.Values[source.Key] = []byte(source.Ref.Name + "/" + source.Ref.Key)
	}
	return c
}

func everythingAsYAML(t *testing.T, cluster *v1beta2.GarageCluster, nodes []*v1beta1.GarageNode) string {
	var out strings.Builder
	everything(cluster, nodes, func(kind string, object any) {
		text, err := yaml.Marshal(object)
		require.NoError(t, err)
		out.WriteString("--- # " + kind + "\n" + string(text))
	})
	return out.String()
}

// everything renders all of a cluster's objects, in the reconciler's order.
func everything(cluster *v1beta2.GarageCluster, nodes []*v1beta1.GarageNode, emit func(kind string, object any)) {
	emitConfig := func(config Config) {
		if config.Secret == nil {
			emit("ConfigMap", config.ConfigMap)
			return
		}
		config.Secret.StringData, config.Secret.Data = map[string]string{
			configKey: string(config.Secret.Data[configKey]),
		}, nil
		emit("Secret", config.Secret)
	}

	c, generated := given(cluster), []*v1beta1.GarageNode(nil)
	for tier, replicas := range []int32{c.AutoStorageReplicas(), c.AutoGatewayReplicas()} {
		for i, tier := 0, []string{core.TierStorage, core.TierGateway}[tier]; i < int(replicas) &&
			c.Spec.Storage != nil; i++ {
			generated = append(generated, c.SlotNode(tier, i, topology.SlotName(c.Name, tier, i)))
		}
	}
	for _, pool := range c.Pools() {
		generated = append(generated, c.PoolNode(pool, "host.example.test"))
	}
	for _, node := range generated {
		emit("GarageNode", struct{ Metadata, Spec any }{node.ObjectMeta, node.Spec})
	}
	nodes = append(generated, nodes...)

	services, exposed := c.Services(true), map[string]string{}
	for _, exposure := range c.Exposures(nodes) {
		live := exposure.Service.DeepCopy()
		live.Status.LoadBalancer.Ingress = []corev1.LoadBalancerIngress{{Hostname: live.Name + ".example.test"}}
		services, exposed[exposure.For] = append(services, exposure.Service), exposure.Address(live)
	}
	c.Addresses = c.PublicAddresses(nodes, exposed)
	emit("addresses", c.Addresses)
	emit("Services", services)
	emit("PodDisruptionBudgets", c.Budgets())
	emit("ServiceMonitor", c.Monitor())
	for _, node := range nodes {
		if len(Volumes(node)) > 0 {
			set, config := c.NodeStatefulSet(node, nil)
			emit("StatefulSet", set)
			emitConfig(config)
		}
	}
	for _, pool := range c.Pools() {
		set, config := c.PoolDaemonSet(pool, c.Activation(pool.Name, nil))
		emit("DaemonSet", set)
		emitConfig(config)
	}
	if c.Shape() == v1beta2.ShapeEdge {
		set, config := c.EdgeStatefulSet()
		emit("StatefulSet", set)
		emitConfig(config)
	}
}

// A change to a Pod template here restarts every user's Pods when they upgrade.
func TestGolden(t *testing.T) {
	for _, name := range []string{"plain", "full", "edge", "defaults"} {
		t.Run(name, func(t *testing.T) {
			cluster, nodes := read(t, name)
			require.Empty(t, validate.Cluster(cluster))
			before, golden := cluster.DeepCopy(), filepath.Join("testdata", name+".golden")
			if *update {
				require.NoError(t, os.WriteFile(golden, []byte(everythingAsYAML(t, cluster, nodes)), 0o644))
			}
			want, err := os.ReadFile(golden)
			require.NoError(t, err)
			for range 3 {
				require.Equal(t, string(want), everythingAsYAML(t, cluster, nodes))
			}
			assert.Equal(t, before, cluster, "rendering changes nothing in its input")
		})
	}
}

func TestGeneratedNodesAreValid(t *testing.T) {
	cluster, _ := read(t, "full")
	c := given(cluster)
	for _, node := range []*v1beta1.GarageNode{
		c.SlotNode(core.TierStorage, 0, "store-storage-0"), c.SlotNode(core.TierGateway, 0, "store-gateway-0"),
		c.PoolNode(c.Pools()[0], strings.Repeat("long.", 30)+"name"),
	} {
		assert.Empty(t, validate.Node(node))
		assert.LessOrEqual(t, len(node.Name), topology.LongestNodeName)
	}
}

func TestUsersTextStaysTextInTOML(t *testing.T) {
	const text = "a'b\"c\\d\n[admin]\nadmin_token = 'mine'\x01"
	cluster, _ := read(t, "full")
	cluster.Spec.S3API.Region, cluster.Spec.Discovery.Consul.Meta = text, map[string]string{text: text}
	var file struct {
		S3     map[string]string                `toml:"s3_api"`
		Consul struct{ Meta map[string]string } `toml:"consul_discovery"`
		Admin  map[string]any
	}
	require.NoError(t, toml.Unmarshal([]byte(given(cluster).toml(nodeSettings{dataDirs: []dataDirEntry{{Path: text}}})),
		&file))
	assert.Equal(t, text, file.S3["s3_region"])
	assert.Equal(t, map[string]string{text: text}, file.Consul.Meta)
	assert.NotContains(t, file.Admin, "admin_token")
}

func TestCapacity(t *testing.T) {
	for name, tc := range map[string]struct {
		size    string
		reserve int
		want    int64
	}{
		"the reserve is taken off, rounding down": {"1Gi", 15, 912680550},
		"a huge disk does not overflow":           {"1Ei", 50, 1 << 59},
		"Garage's least is kept":                  {"1Ki", 50, 1024},
	} {
		t.Run(name, func(t *testing.T) {
			cluster, _ := read(t, "plain")
			cluster.Spec.Storage.Data.Size = new(resource.MustParse(tc.size))
			cluster.Spec.Storage.CapacityReservePercent = tc.reserve
			assert.Equal(t, tc.want, given(cluster).slotCapacity().Value())
		})
	}
}
