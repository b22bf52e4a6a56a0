package stack

import (
	"context"
	"fmt"
	"os/exec"
	"time"

	"github.com/pitcrew/pitcrew/services/internal/local/programs"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

// APIServerFlags returns kube-apiserver's flags. A later flag overrides an earlier one.
func (s *Stack) APIServerFlags() []string {
	file := func(name string) string { return s.Path("credentials", "kubernetes", name) }
	return []string{
		"--bind-address=127.0.0.1", fmt.Sprint("--secure-port=", s.PortBase+int(PortKubernetes)),
		"--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none", "--service-cluster-ip-range=10.96.0.0/16",
		"--tls-cert-file=" + file("tls.crt"), "--tls-private-key-file=" + file("tls.key"),
		"--anonymous-auth=false", "--token-auth-file=" + file("tokens.csv"), "--authorization-mode=RBAC",
		"--service-account-key-file=" + file("service-account.key"),
		"--service-account-signing-key-file=" + file("service-account.key"),
		"--service-account-issuer=https://kubernetes.default.svc",
		"--etcd-servers=https://" + s.Address(PortEtcd),
		"--etcd-cafile=" + file("ca.crt"), "--etcd-certfile=" + file("etcd.crt"), "--etcd-keyfile=" + file("etcd.key"),
		"--feature-gates=StorageVersionAPI=true", "--runtime-config=internal.apiserver.k8s.io/v1alpha1=true",
		// No controller runs here that would make service accounts, or lift these finalizers.
		"--disable-admission-plugins=ServiceAccount,StorageObjectInUseProtection",
		"--enable-priority-and-fairness=false", "--profiling=false", "--shutdown-watch-termination-grace-period=1s",
	}
}

// StartAPIServer returns once kube-apiserver is ready. Etcd must be running.
func (s *Stack) StartAPIServer(ctx context.Context, extraFlags ...string) (*Child, error) {
	client, err := s.AdminClient()
	if err != nil {
		return nil, err
	}
	child, err := s.startProgram(programs.APIServer, append(s.APIServerFlags(), extraFlags...)...)
	if err != nil {
		return nil, err
	}
	child.Grace = 2 * time.Second // It keeps no state, and would wait a minute for open connections.
	return child, await(ctx, programs.APIServer, child, func(ctx context.Context) error {
		return client.REST().Get().AbsPath("/readyz").MaxRetries(0).Do(ctx).Error()
	})
}

// StartControllerManager runs only what deletion needs. Its garbage collector looks for new kinds
// twice a minute, so start it after installing CRDs.
func (s *Stack) StartControllerManager() (*Child, error) {
	return s.startProgram(programs.ControllerManager,
		"--kubeconfig="+s.Path("credentials", "kubernetes", "kubeconfig"), "--secure-port=0", "--leader-elect=false",
		"--kube-api-qps=200", "--kube-api-burst=400",
		"--controllers=garbage-collector-controller,namespace-controller")
}

// AdminClient returns a client of the local API server that may do anything.
func (s *Stack) AdminClient() (*kube.Client, error) {
	config, err := kube.LoadConfig(s.KubeconfigPath(Admin))
	if err != nil {
		return nil, err
	}
	return kube.New(config, "pitcrew-install")
}

func (s *Stack) startProgram(name string, args ...string) (*Child, error) {
	if s.Amend != nil {
		args = s.Amend(name, args)
	}
	cmd := exec.Command(s.Programs[name], args...)
	cmd.Dir = s.Path("data")
	// A nil Env would pass on the user's GARAGE_ and proxy variables, which are not meant for these programs.
	cmd.Env = append([]string{}, s.ProgramEnv...)
	return StartChild(name, s.Path("logs", name+".log"), cmd)
}
