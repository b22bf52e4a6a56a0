// Package stack runs the services' dependencies on one machine: NATS and etcd in this process,
// and kube-apiserver, kube-controller-manager and Garage as its children. `pitcrew up` and the
// tests share it, and compose uses its credentials.
package stack

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"github.com/pitcrew/pitcrew/services/internal/admission/registration"
)

// Port is an offset from the stack's first port.
type Port int

// The ports, all on loopback.
const (
	PortGateway Port = iota
	PortNATS
	PortKubernetes
	PortS3
	PortGarageAdmin
	PortGarageRPC
	PortGarageWeb
	PortEtcd
	PortEtcdPeer
	PortWebhook
	// PortSpare and those after it, up to PortCount, are unused.
	PortSpare
	PortCount Port = 20
)

// Stack is a state directory and a range of ports. Its parts are started one by one.
type Stack struct {
	Dir      string
	PortBase int
	*Credentials
	// Programs maps a program's name to its path.
	Programs map[string]string
	// Amend, if set, may rewrite the flags of each program that is started.
	Amend func(program string, flags []string) []string
	// ProgramEnv is the whole environment of each program that is started.
	ProgramEnv []string

	lock *os.File
}

// Open takes a directory for this process alone, making it and its credentials if need be.
func Open(dir string, portBase int) (*Stack, error) {
	if portBase < 1024 || portBase > 65536-int(PortCount) {
		return nil, fmt.Errorf("--port-base is %d; use 1024 to %d", portBase, 65536-int(PortCount))
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	s := &Stack{Dir: dir, PortBase: portBase}
	// Everything is one level down, in directories of our own making, so dir's own mode does not matter.
	for _, name := range []string{"credentials", "data", "logs"} {
		if err := os.MkdirAll(s.Path(name), 0o700); err != nil {
			return nil, fmt.Errorf("%w; choose another --dir", err)
		}
	}
	s.lock, err = os.OpenFile(s.Path("data", "lock"), os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, fmt.Errorf("%w; choose another --dir", err)
	}
	if err := syscall.Flock(int(s.lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		inUse := fmt.Errorf("another `pitcrew up` is using %s; stop it, or choose another --dir and --port-base", dir)
		return nil, errors.Join(inUse, s.Close())
	}
	s.Credentials, err = OpenCredentials(s.Path("credentials"))
	if err == nil {
		err = s.Write(s.Path("credentials"), "https://"+s.Address(PortKubernetes))
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Close unlocks the directory. Stop the parts first.
func (s *Stack) Close() error { return s.lock.Close() }

// Path returns the path of something in the state directory.
func (s *Stack) Path(elements ...string) string {
	return filepath.Join(append([]string{s.Dir}, elements...)...)
}

// Address returns host:port.
func (s *Stack) Address(port Port) string {
	return net.JoinHostPort("127.0.0.1", strconv.Itoa(s.PortBase+int(port)))
}

// URL returns the http URL of a port.
func (s *Stack) URL(port Port) string { return "http://" + s.Address(port) }

// KubeconfigPath returns the path of a service's kubeconfig, or of [Admin]'s.
func (s *Stack) KubeconfigPath(user string) string { return s.Path("credentials", user, "kubeconfig") }

// CheckPorts fails if any of the ports is taken.
func (s *Stack) CheckPorts(ports ...Port) error {
	for _, port := range ports {
		listener, err := net.Listen("tcp", s.Address(port))
		if err != nil {
			return fmt.Errorf(
				"port %d is taken; stop what listens there, or choose another --port-base (it needs %d free ports)",
				s.PortBase+int(port), PortCount)
		}
		if err := listener.Close(); err != nil {
			return err
		}
	}
	return nil
}

// ServiceFlags returns the flags with which a service runs against this stack.
func (s *Stack) ServiceFlags(name string) []string {
	flags := []string{
		"--nats-url=nats://" + s.Address(PortNATS), "--nats-user=" + name,
		"--nats-password-file=" + s.Path("credentials", name, "nats-password"),
	}
	if name == "gateway" {
		return append(flags, "--listen="+s.Address(PortGateway))
	}
	if name == "notifier" {
		return flags
	}
	// The directory's lock makes the replica's name unique. Keeping the name gets the Lease back at once after a crash.
	flags = append(flags, "--kubeconfig="+s.KubeconfigPath(name), "--replica=local-"+name+"-"+s.Secret("replica")[:8])
	if name == "reconciler" {
		flags = append(flags, "--kubelet=false")
	}
	if name == "converter" {
		flags = append(flags, "--webhook-listen="+s.Address(PortWebhook),
			"--webhook-path-file="+s.Path("credentials", name, "webhook-path"))
	}
	return flags
}

// Converter returns the address of this stack's webhooks, given the host:port at which the API server finds them.
func (s *Stack) Converter(hostPort string) registration.Address {
	return registration.Address{URL: "https://" + hostPort + "/" + s.Secret("webhook")}
}

// Part is something that runs until it is stopped.
type Part interface {
	// Stop ends it and waits. It may be called again.
	Stop()
	// Wait blocks until it has ended, and says how.
	Wait() error
}

// await polls until ready returns nil, and fails if the part ends first.
func await(ctx context.Context, name string, part Part, ready func(context.Context) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go func() { cancel(part.Wait()) }()
	deadline := time.Now().Add(3 * time.Minute)
	for {
		attempt, done := context.WithTimeout(ctx, 5*time.Second)
		err := ready(attempt)
		done()
		switch {
		case err == nil:
			return nil
		case ctx.Err() != nil:
			err = context.Cause(ctx)
		case time.Now().After(deadline):
			err = fmt.Errorf("%s did not become ready: %w", name, err)
		default:
			time.Sleep(50 * time.Millisecond)
			continue
		}
		part.Stop()
		return err
	}
}
