package web

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"strings"

	"nightcrew/pkg/durable"
	"nightcrew/pkg/fault"
	"nightcrew/pkg/home"
)

// Token returns the dashboard's token. It is made once, so that a bookmark outlasts a restart.
func Token(h home.Home) (string, error) {
	path := h.Path("web-token")
	lock, err := durable.Acquire(h.LockFile("web-token"))
	if err != nil {
		return "", err
	}
	defer lock.Release()
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		token := rand.Text()
		return token, durable.Write(path, []byte(token+"\n"), 0o600)
	} else if err != nil {
		return "", err
	}
	if info.Mode().Perm()&0o077 != 0 {
		return "", fault.Config("%s is open to other users; delete it, and a new token is made", path)
	}
	token, err := home.ReadFile(path)
	if token = strings.TrimSpace(token); err == nil && (len(token) < 20 || !home.ValidName(token)) {
		return "", fault.Config("%s must hold 20 to 64 letters and digits; delete it, and a new token is made", path)
	}
	return token, err
}
