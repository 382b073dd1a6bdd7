//go:build !linux

package wire

import "os"

func anonymousFile() *os.File { return nil }
