package secret

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/prometheus/common/config"
)

// ReadFile returns the secret in the file that a setting names, or "" for an empty path.
// Its errors leave the path out: it may be the secret, pasted by mistake.
func ReadFile(setting, path, dir string) (string, error) {
	if path == "" {
		return "", nil
	}
	content, err := os.ReadFile(config.JoinDir(dir, path))
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	if err != nil {
		return "", fmt.Errorf("%s cannot be read: %w", setting, err)
	}
	text := strings.TrimSpace(strings.TrimPrefix(string(content), "\ufeff"))
	if text == "" {
		return "", fmt.Errorf("%s names an empty file", setting)
	}
	return text, nil
}
