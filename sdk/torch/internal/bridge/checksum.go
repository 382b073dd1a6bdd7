package bridge

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// Loading a damaged library kills the process, so each is kept with its checksum.
const checksumSuffix = ".sha256"

func checksum(path string) (string, error) {
	data, err := os.ReadFile(path)
	return fmt.Sprintf("%x  %s\n", sha256.Sum256(data), filepath.Base(path)), err
}

func writeChecksums(dir string) error {
	for _, v := range variants() {
		path := filepath.Join(dir, v.library)
		sum, err := checksum(path)
		if err := errors.Join(err, os.WriteFile(path+checksumSuffix, []byte(sum), 0o666)); err != nil {
			return err
		}
	}
	return nil
}

func verifyChecksums(dir string) error {
	for _, v := range variants() {
		path := filepath.Join(dir, v.library)
		want, _ := os.ReadFile(path + checksumSuffix) // without it, nothing matches
		if sum, err := checksum(path); err != nil || sum != string(want) {
			return fmt.Errorf("%s is missing, cut short or damaged", path)
		}
	}
	return nil
}

// Files names the files in the folder that [Build] returns.
func Files() (names []string) {
	for _, v := range variants() {
		names = append(names, v.library, v.library+checksumSuffix)
	}
	return names
}
