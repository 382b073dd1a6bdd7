package wire

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
)

// A child is a plugin's process, as go-plugin's runner. It leads a process group, so
// that whatever it starts ends with it, and it cannot read the user's input.
type child struct {
	cmd            *exec.Cmd
	sockets        string // a folder that only its owner can enter
	stdout, stderr *os.File
	pid            atomic.Int64
	exited         chan struct{}
}

func (c *child) Start(context.Context) (err error) {
	var outs [2]*os.File
	for i, in := range []**os.File{&c.stdout, &c.stderr} {
		if *in, outs[i], err = os.Pipe(); err != nil {
			return err
		}
		defer outs[i].Close()
	}
	c.cmd.Stdout = outs[0]
	c.cmd.Stderr = outs[1]
	c.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := c.cmd.Start(); err != nil {
		return whyNotStarted(c.cmd.Path, err)
	}
	c.pid.Store(int64(c.cmd.Process.Pid))
	go func() {
		_ = c.cmd.Wait() // its state is read once it has exited
		_ = syscall.Kill(-c.cmd.Process.Pid, syscall.SIGKILL)
		close(c.exited)
	}()
	return nil
}

// whyNotStarted names the interpreter of a script that is there, when the system says that it is not.
func whyNotStarted(path string, err error) error {
	f, openErr := os.Open(path)
	if openErr != nil {
		return err
	}
	defer f.Close()
	line, _, _ := bufio.NewReader(f).ReadLine() // an empty file has no interpreter either
	if interpreter, isScript := strings.CutPrefix(string(line), "#!"); isScript && errors.Is(err, os.ErrNotExist) {
		return fmt.Errorf("%s needs the interpreter %.200q, which is not there; "+
			"if its Python environment was moved or deleted, install the plugin again", path, interpreter)
	}
	return err
}

func (c *child) hasExited() bool {
	select {
	case <-c.exited:
		return true
	default:
		return false
	}
}

func (c *child) Kill(context.Context) error {
	if pid := int(c.pid.Load()); pid > 0 && !c.hasExited() {
		return syscall.Kill(-pid, syscall.SIGKILL)
	}
	return nil
}

func (c *child) kill() { _ = c.Kill(context.Background()) } // it fails only if they have all ended

func (c *child) Wait(context.Context) error {
	<-c.exited
	return nil
}

func (c *child) ID() string {
	if pid := c.pid.Load(); pid > 0 {
		return strconv.FormatInt(pid, 10)
	}
	return ""
}

// PluginToHost refuses an address that other users of the machine could reach.
func (c *child) PluginToHost(network, address string) (string, string, error) {
	if network != "unix" || filepath.Dir(address) != filepath.Clean(c.sockets) {
		return "", "", fmt.Errorf("it listens at %s %s; "+
			"a plugin must use a Unix socket in the folder that PLUGIN_UNIX_SOCKET_DIR names", network, address)
	}
	return network, address, nil
}

func (*child) HostToPlugin(string, string) (string, string, error) {
	return "", "", errors.New("the host serves nothing")
}

func (c *child) Stdout() io.ReadCloser         { return c.stdout }
func (c *child) Stderr() io.ReadCloser         { return c.stderr }
func (c *child) Name() string                  { return c.cmd.Path }
func (*child) Diagnose(context.Context) string { return "" }
