package experiment

import "syscall"

// dependent makes a child die with its parent. Its own process group keeps a terminal's
// Ctrl-C from reaching it twice.
func dependent() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL, Setpgid: true}
}
