package wire

import (
	"os"

	"golang.org/x/sys/unix"
)

// anonymousFile returns a file in memory that has no name, or nil.
func anonymousFile() *os.File {
	fd, err := unix.MemfdCreate("evoke", unix.MFD_CLOEXEC)
	if err != nil {
		return nil
	}
	return os.NewFile(uintptr(fd), "shared memory")
}
