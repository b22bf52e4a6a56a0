package stack

import (
	"os/exec"
	"runtime"
	"syscall"
)

// runTied runs a command in a process group of its own, so that Ctrl-C reaches only us and the parts stop in order.
func runTied(cmd *exec.Cmd, started chan<- error) {
	// The kernel sends the death signal when the thread that forked ends, so keep that thread.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	err := cmd.Start()
	started <- err
	if err == nil {
		_ = cmd.Wait() // The outcome is in cmd.ProcessState.
	}
}
