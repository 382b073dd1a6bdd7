// Package usage measures a process together with its descendants. It needs /proc.
package usage

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/procfs"
)

// Usage is a sum over processes.
type Usage struct {
	// Known is false if nothing could be measured.
	Known bool
	// Allocated is in bytes. Mapped files, such as libraries, do not count.
	Allocated int64
	CPU       time.Duration
	// OnDisk says that one of the processes is waiting for a disk.
	OnDisk bool
}

// Of measures a process and its descendants. It ignores errors, since a process may end at any time.
func Of(pid int) (u Usage) {
	process, err := procfs.NewProc(pid)
	if err != nil {
		return u
	}
	status, _ := process.NewStatus()
	stat, err := process.Stat()
	const tick = 10 * time.Millisecond
	ticks := int(stat.UTime+stat.STime) + stat.CUTime + stat.CSTime
	u = Usage{
		Known:     err == nil,
		Allocated: int64(status.RssAnon),
		CPU:       tick * time.Duration(ticks),
		OnDisk:    stat.State == "D",
	}
	lists, _ := filepath.Glob(filepath.Join("/proc", strconv.Itoa(pid), "task/*/children"))
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for field := range strings.FieldsSeq(string(children)) {
			child, _ := strconv.Atoi(field)
			ofChild := Of(child)
			u.Allocated += ofChild.Allocated
			u.CPU += ofChild.CPU
			u.OnDisk = u.OnDisk || ofChild.OnDisk
		}
	}
	return u
}
