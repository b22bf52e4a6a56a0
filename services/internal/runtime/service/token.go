package service

import (
	"fmt"
	"os"
	"strings"
)

// ReadToken reads a file that holds one token, however an editor saved it.
func ReadToken(path string) (string, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	words := strings.Fields(strings.TrimPrefix(string(data), "\ufeff"))
	if len(words) != 1 {
		return "", fmt.Errorf("%s must hold the token and nothing else", path)
	}
	return words[0], nil
}
