package sdk

import (
	"encoding/json"
	"fmt"
	"os"
)

// SaveJSON writes a value to a file, for a component's Save.
func SaveJSON(path string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o666)
}

// LoadJSON reads a file into a value, for a component's Load.
func LoadJSON(path string, value any) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, value); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}
