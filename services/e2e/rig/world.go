// Package rig runs Pitcrew for tests: real NATS, Kubernetes API and Garage, and each service as a process.
//
// Tests share one [World]. A test that only uses it calls t.Parallel and keeps to a [Space] of its
// own. A test that stops a part of it must not be parallel, and Go runs those one at a time.
package rig

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pitcrew/pitcrew/services/internal/hooks"
	"github.com/pitcrew/pitcrew/services/internal/install"
	"github.com/pitcrew/pitcrew/services/internal/kinds"
	"github.com/pitcrew/pitcrew/services/internal/kube"
	"github.com/pitcrew/pitcrew/services/internal/programs"
	"github.com/pitcrew/pitcrew/services/internal/stack"
)

// Services are those that a whole world runs.
var Services = []string{
	"watcher",
	"reconciler",
	"adapter",
	"converter",
	"compute",
	"gateway",
}

// Amend, if TestMain sets it, may rewrite the flags of each program and service that a world starts.
var Amend = func(_ string, flags []string) []string { return flags }

// World is one running system.
type World struct {
	*stack.Stack
	// Kube may do anything.
	Kube *kube.Client
	// Garage is the world's own.
	Garage *Garage
	// Env is added to the environment of each service that is started.
	Env []string

	NATS              *stack.NATS
	Etcd              *stack.Etcd
	APIServer         *stack.Child
	ControllerManager *stack.Child

	mu        sync.Mutex
	services  map[string]*stack.Child
	restarted bool
}

var shared struct {
	sync.Mutex
	world  *World
	broken bool
}

// Main runs a package's tests, and then stops the shared world and looks through its logs.
func Main(m *testing.M) {
	code := m.Run()
	if w := shared.world; w != nil {
		if problems := w.close(); problems != "" {
			fmt.Println(problems)
			code = 1
		}
		if code == 0 {
			_ = os.RemoveAll(w.Dir)
		} else {
			fmt.Println("The shared world's logs are in", w.Path("logs"))
		}
	}
	os.Exit(code)
}

// Shared returns the package's world, with every service running. TestMain must call [Main].
func Shared(t testing.TB) *World {
	t.Helper()
	shared.Lock()
	defer shared.Unlock()
	require.False(t, shared.broken, "the shared world did not start; see the first failure")
	if shared.world == nil {
		shared.broken = true
		dir, err := os.MkdirTemp("", "pitcrew-test-")
		require.NoError(t, err)
		shared.world = open(t, dir)
		shared.world.Env = []string{"PITCREW_DRIFT_INTERVAL=1s"}
		shared.world.boot(t)
		shared.world.Start(t, Services...)
		shared.broken = false
	}
	return shared.world
}

// NewWorld returns a world for one test, with the CRDs installed and no service running yet. It costs several seconds.
// It has no webhooks until [World.StartWebhooks].
func NewWorld(t testing.TB) *World {
	t.Helper()
	w := open(t, t.TempDir())
	t.Cleanup(func() {
		assert.Empty(t, w.close())
		for _, name := range Services {
			if log := w.Log(name); t.Failed() && log != "" {
				t.Logf("the %s's log ends with:\n%s", name, log[max(0, len(log)-4000):])
			}
		}
	})
	w.boot(t)
	return w
}

func open(t testing.TB, dir string) *World {
	s, err := stack.Open(dir, PortBase(t))
	require.NoError(t, err)
	s.Programs, s.Amend = Programs(t), Amend
	return &World{Stack: s, services: map[string]*stack.Child{}}
}

func (w *World) boot(t testing.TB) {
	ctx := context.Background()
	var err error
	w.NATS, err = w.StartNATS(ctx)
	require.NoError(t, err)
	w.Etcd, err = w.StartEtcd(ctx)
	require.NoError(t, err)
	w.APIServer, err = w.StartAPIServer(ctx)
	require.NoError(t, err)
	w.Kube, err = w.AdminClient()
	require.NoError(t, err)
	options := w.InstallOptions()
	if w != shared.world {
		options.Converter = hooks.Address{} // Its test may never start the converter.
	}
	require.NoError(t, install.Run(ctx, w.Kube, options))
	w.ControllerManager, err = w.StartControllerManager()
	require.NoError(t, err)
	w.Garage = &Garage{Stack: w.Stack}
	w.Garage.Start(t)
}

// InstallOptions are those with which the world was installed.
func (w *World) InstallOptions() install.Options {
	return install.Options{Namespace: "pitcrew-system", LocalUsers: true, Compute: true, Converter: w.Converter(w.Address(stack.PortWebhook))}
}

var alarming = regexp.MustCompile(`(?m)^.*(DATA RACE|panic:|is forbidden: User \\?"pitcrew:|Permissions Violation).*$`)

// close stops everything, and returns the lines in the services' logs that no test may leave there.
func (w *World) close() (problems string) {
	for _, child := range w.services {
		child.Stop()
	}
	if w.Garage != nil {
		w.Garage.Stop()
	}
	for _, child := range []*stack.Child{w.ControllerManager, w.APIServer} {
		if child != nil {
			child.Kill()
		}
	}
	if w.Etcd != nil {
		w.Etcd.Stop()
	}
	if w.NATS != nil {
		w.NATS.Stop()
	}
	_ = w.Close()
	for _, name := range Services {
		lines := alarming.FindAllString(w.Log(name), -1)
		// A starting API server refuses everyone until it has read the roles.
		lines = slices.DeleteFunc(lines, func(line string) bool { return w.restarted && strings.Contains(line, "is forbidden") })
		if len(lines) > 0 {
			problems += fmt.Sprintf("in the %s's log: %s\n", name, lines[0])
		}
	}
	return problems
}

// HealthURL returns where a service serves /healthz, /readyz and /metrics.
func (w *World) HealthURL(service string) string { return w.URL(healthPort(service)) }

func healthPort(service string) stack.Port {
	return stack.PortSpare + stack.Port(slices.Index(stack.Services, service))
}

// Launch starts a service without waiting for it. Later flags override the usual ones.
func (w *World) Launch(t testing.TB, service string, flags ...string) *stack.Child {
	t.Helper()
	child := w.Replica(t, service, append([]string{"--health-listen=" + w.Address(healthPort(service))}, flags...)...)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.services[service] = child
	return child
}

// Replica starts one more process of a service, which the caller must stop.
func (w *World) Replica(t testing.TB, service string, flags ...string) *stack.Child {
	t.Helper()
	cmd := Command(t, slices.Concat([]string{service}, Amend(service, w.ServiceFlags(service)), flags)...)
	cmd.Env = append(cmd.Env, w.Env...)
	path, err := serviceBinary()
	require.NoError(t, err)
	cmd.Path = path
	child, err := stack.StartChild(service, w.Path("logs", service+".log"), cmd)
	require.NoError(t, err)
	return child
}

// Start starts those of the services that are not running, and waits until all are ready.
func (w *World) Start(t testing.TB, services ...string) {
	t.Helper()
	for _, service := range services {
		if w.Process(service) == nil {
			w.Launch(t, service)
		}
	}
	for _, service := range services {
		Eventually(t, func(c *assert.CollectT) {
			log := w.Log(service)
			log = log[max(0, len(log)-1000):]
			response, err := http.Get(w.HealthURL(service) + "/readyz")
			require.NoError(c, err, "the %s's log ends with:\n%s", service, log)
			defer response.Body.Close()
			body, _ := io.ReadAll(response.Body)
			assert.Equal(c, http.StatusOK, response.StatusCode, "the %s is not ready: %s\n%s", service, body, log)
		})
	}
	if slices.Contains(services, "converter") {
		w.awaitAdmission(t)
	}
}

// StartWebhooks registers the converter in a new world, starts it with flags, and waits until the API server calls it.
func (w *World) StartWebhooks(t testing.TB, flags ...string) {
	t.Helper()
	require.NoError(t, install.Run(context.Background(), w.Kube, w.InstallOptions()))
	w.Launch(t, "converter", flags...)
	w.Start(t, "converter")
}

// awaitAdmission waits out the moment that the API server needs to trust a new certificate.
func (w *World) awaitAdmission(t testing.TB) {
	const probe = `{"apiVersion":"garage.rajsingh.info/v1beta1","kind":"GarageBucket","metadata":{"generateName":"probe-"},"spec":{"clusterRef":{"name":"none"}}}`
	Eventually(t, func(c *assert.CollectT) {
		assert.NoError(c, kinds.Bucket.Request(w.Kube, "POST", kube.Ref{Namespace: "default"}).Param("dryRun", "All").
			SetHeader("Content-Type", "application/json").Body([]byte(probe)).Do(context.Background()).Error())
	})
}

// Process returns a service's process, or nil if it is stopped.
func (w *World) Process(service string) *stack.Child {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.services[service]
}

// Kill ends a service with SIGKILL. If it is the shared world's, it runs again after the test.
func (w *World) Kill(t testing.TB, service string) {
	t.Helper()
	w.take(t, service).Kill()
}

// Stop is [World.Kill] with SIGTERM, and checks that the service stops cleanly.
func (w *World) Stop(t testing.TB, service string) {
	t.Helper()
	child := w.take(t, service)
	child.Stop()
	require.Zero(t, child.ExitCode(), child.Wait())
}

func (w *World) take(t testing.TB, service string) *stack.Child {
	if w == shared.world {
		t.Cleanup(func() { w.Start(t, Services...) })
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	child := w.services[service]
	require.NotNil(t, child, "the %s is not running", service)
	delete(w.services, service)
	return child
}

// RestartNATS stops NATS, deletes all its data if wipe is set, and starts it again.
func (w *World) RestartNATS(t testing.TB, wipe bool) {
	t.Helper()
	w.NATS.Stop()
	if wipe {
		require.NoError(t, os.RemoveAll(w.Path("data", "nats")))
	}
	var err error
	w.NATS, err = w.StartNATS(context.Background())
	require.NoError(t, err)
}

// BackUpNATS restarts NATS to copy its data, and returns a function that restarts it with that copy.
// It then has lost its latest messages, as it may in a power cut.
func (w *World) BackUpNATS(t testing.TB) (restore func()) {
	t.Helper()
	data, backup := w.Path("data", "nats"), t.TempDir()
	w.NATS.Stop()
	require.NoError(t, os.CopyFS(backup, os.DirFS(data)))
	w.RestartNATS(t, false)
	return func() {
		w.NATS.Stop()
		require.NoError(t, os.RemoveAll(data))
		require.NoError(t, os.CopyFS(data, os.DirFS(backup)))
		w.RestartNATS(t, false)
	}
}

// RestartAPIServer kills kube-apiserver and starts it again, which also expires every watch.
func (w *World) RestartAPIServer(t testing.TB) {
	t.Helper()
	w.APIServer.Kill()
	var err error
	w.restarted = true
	w.APIServer, err = w.StartAPIServer(context.Background())
	require.NoError(t, err)
}

// Log returns what a service has logged.
func (w *World) Log(service string) string {
	log, _ := os.ReadFile(w.Path("logs", service+".log")) // There is none before it has run.
	return string(log)
}

// Connect returns a NATS connection for the test, as [stack.Subscriber], [stack.Admin] or a service.
func (w *World) Connect(t testing.TB, user string, options ...nats.Option) *nats.Conn {
	t.Helper()
	nc, err := nats.Connect(w.NATSURL(w.Address(stack.PortNATS), user),
		append(options, nats.MaxReconnects(-1), nats.ReconnectWait(Poll), nats.ReconnectJitter(0, 0))...)
	require.NoError(t, err)
	t.Cleanup(nc.Close)
	return nc
}

// Kubectl runs the real kubectl as the administrator.
func (w *World) Kubectl(t testing.TB, stdin string, args ...string) Result {
	t.Helper()
	flags := []string{"--kubeconfig=" + w.KubeconfigPath(stack.Admin), "--cache-dir=" + w.Path("kubectl")}
	return Run(t, exec.Command(w.Programs[programs.Kubectl], append(flags, args...)...), stdin)
}

// Pitcrew runs a pitcrew command with the variables that `pitcrew up` writes.
func (w *World) Pitcrew(t testing.TB, stdin string, args ...string) Result {
	t.Helper()
	cmd := Command(t, args...)
	cmd.Env = append(cmd.Env, "KUBECONFIG="+w.KubeconfigPath(stack.Admin), "PITCREW_URL="+w.URL(stack.PortGateway),
		"NATS_URL="+w.NATSURL(w.Address(stack.PortNATS), stack.Subscriber))
	return Run(t, cmd, stdin)
}
