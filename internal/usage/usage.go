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

// Of passes over errors, since a process may end at any time.
func Of(pid int) (u Usage) {
	process, err := procfs.NewProc(pid)
	if err != nil {
		return u
	}
	status, _ := process.NewStatus()
	stat, err := process.Stat()
	const tick = 10 * time.Millisecond
	u = Usage{err == nil, int64(status.RssAnon), tick * time.Duration(int(stat.UTime+stat.STime)+stat.CUTime+stat.CSTime), stat.State == "D"}
	lists, _ := filepath.Glob(filepath.Join("/proc", strconv.Itoa(pid), "task/*/children"))
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for field := range strings.FieldsSeq(string(children)) {
			child, _ := strconv.Atoi(field)
			own := Of(child)
			u.Allocated, u.CPU, u.OnDisk = u.Allocated+own.Allocated, u.CPU+own.CPU, u.OnDisk || own.OnDisk
		}
	}
	return u
}
