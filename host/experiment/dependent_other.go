//go:build !linux

package experiment

import "syscall"

func dependent() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }
