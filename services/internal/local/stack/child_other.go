//go:build !linux

package stack

import (
	"os/exec"
	"strconv"
	"syscall"
)

// runTied runs a command in a process group of its own, so that Ctrl-C reaches only us and the parts stop in order.
// Only Linux has a death signal, so here a shell kills the command when a pipe from this process closes.
func runTied(cmd *exec.Cmd, started chan<- error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	err := cmd.Start()
	started <- err
	if err != nil {
		return
	}
	guard := exec.Command("/bin/sh", "-c", `read -r _; kill -9 "$0"`, strconv.Itoa(cmd.Process.Pid))
	guard.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if pipe, err := guard.StdinPipe(); err == nil && guard.Start() == nil {
		defer func() { _, _, _ = guard.Process.Kill(), pipe.Close(), guard.Wait() }()
	}
	_ = cmd.Wait() // The outcome is in cmd.ProcessState.
}
