package service

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"nightcrew/pkg/home"
	"nightcrew/pkg/world"
)

// Captured is the part of this process's environment that tools need and a service manager does
// not provide, as NAME=value. Names are listed rather than filtered, because any other variable
// may hold a secret. A URL with a password in it is left out for the same reason.
func Captured() []string {
	env := world.Inherit(
		"HOME", "SHELL", "LANG", "LC_ALL", "LC_CTYPE", "TZ", "CLAUDE_CONFIG_DIR",
		"XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME",
		"SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS",
		"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy",
		"GOROOT", "GOPROXY", "JAVA_HOME", "RUSTUP_HOME", "PYENV_ROOT", "NVM_DIR",
	)
	env = slices.DeleteFunc(env, func(entry string) bool {
		name, value, _ := strings.Cut(entry, "=")
		return strings.HasSuffix(strings.ToUpper(name), "PROXY") && strings.Contains(value, "@")
	})
	return append(env, "PATH="+searchPath())
}

// searchPath is PATH without repeats, and without the entries that depend on the current folder.
func searchPath() string {
	var dirs []string
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if filepath.IsAbs(dir) && !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	return strings.Join(dirs, ":")
}

// environ is what a program of this home is given when a manager starts it.
func environ(h home.Home) []string {
	return slices.Concat(h.Environ(), Captured(), world.Environ())
}

func without(env []string, names ...string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(names, name)
	})
}

// table indexes entries of the form NAME=value.
func table(entries []string) map[string]string {
	values := map[string]string{}
	for _, entry := range entries {
		name, value, _ := strings.Cut(entry, "=")
		values[name] = value
	}
	return values
}
