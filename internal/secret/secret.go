// Package secret reads secrets, which never come from a flag.
package secret

import (
	"fmt"
	"os"
	"strings"
)

// FromEnvironment returns the environment variable of that name, or else the text of the
// file that name_FILE names, or "".
func FromEnvironment(name string) (string, error) {
	file := os.Getenv(name + "_FILE")
	if value := os.Getenv(name); value != "" || file == "" {
		return value, nil
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return "", fmt.Errorf("%s_FILE: %w", name, err)
	}
	return strings.TrimSpace(string(data)), nil
}
