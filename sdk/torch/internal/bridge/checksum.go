package bridge

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
)

// Loading a damaged library kills the process, so the bridge is kept with its checksum.
const checksumFile = library + ".sha256"

func checksum(dir string) (string, error) {
	data, err := os.ReadFile(filepath.Join(dir, library))
	return fmt.Sprintf("%x  %s\n", sha256.Sum256(data), library), err
}

func writeChecksum(dir string) error {
	sum, err := checksum(dir)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, checksumFile), []byte(sum), 0o666)
}

func verifyChecksum(dir string) error {
	want, _ := os.ReadFile(filepath.Join(dir, checksumFile)) // without it, nothing matches
	if sum, err := checksum(dir); err != nil || sum != string(want) {
		return fmt.Errorf("%s is missing, cut short or damaged", filepath.Join(dir, library))
	}
	return nil
}
