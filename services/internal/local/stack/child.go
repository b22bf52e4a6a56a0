package stack

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"
)

// Child is a process that does not outlive this one, however this one ends.
type Child struct {
	// Grace is how long Stop waits after SIGTERM before it kills.
	Grace time.Duration

	name, log string
	cmd       *exec.Cmd
	ended     chan struct{}
}

// StartChild runs a command with its output added to a log file.
func StartChild(name, log string, cmd *exec.Cmd) (*Child, error) {
	flags := os.O_CREATE | os.O_WRONLY | os.O_APPEND
	if info, err := os.Stat(log); err == nil && info.Size() > 16<<20 {
		flags |= os.O_TRUNC
	}
	output, err := os.OpenFile(log, flags, 0o600)
	if err != nil {
		return nil, err
	}
	defer output.Close()
	cmd.Stdout, cmd.Stderr = output, output
	c := &Child{Grace: 10 * time.Second, name: name, log: log, cmd: cmd, ended: make(chan struct{})}
	started := make(chan error)
	go func() {
		defer close(c.ended)
		runTied(cmd, started)
	}()
	if err := <-started; err != nil {
		return nil, fmt.Errorf("start %s: %w", name, err)
	}
	return c, nil
}

// PID returns the process's id.
func (c *Child) PID() int { return c.cmd.Process.Pid }

// Signal sends a signal, unless the process has ended.
func (c *Child) Signal(signal os.Signal) { _ = c.cmd.Process.Signal(signal) }

// Kill ends the process with SIGKILL and waits.
func (c *Child) Kill() {
	c.Signal(syscall.SIGKILL)
	<-c.ended
}

// Stop ends the process, gently if it can, and waits.
func (c *Child) Stop() {
	c.Signal(syscall.SIGTERM)
	select {
	case <-c.ended:
	case <-time.After(c.Grace):
		c.Kill()
	}
}

// ExitCode waits for the process to end, and returns its exit code, or -1 if a signal ended it.
func (c *Child) ExitCode() int {
	<-c.ended
	return c.cmd.ProcessState.ExitCode()
}

// Wait blocks until the process has ended, and says how, with the end of its log.
func (c *Child) Wait() error {
	<-c.ended
	output, _ := os.ReadFile(c.log) // The message is of use without it too.
	lines := strings.Split(strings.TrimSpace(string(output[max(0, len(output)-1500):])), "\n")
	return fmt.Errorf("%s stopped (%s). Its log, %s, ends with:\n  %s", c.name, c.cmd.ProcessState, c.log,
		strings.Join(lines[max(0, len(lines)-5):], "\n  "))
}
