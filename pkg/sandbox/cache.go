package sandbox

import (
	"os"
	"path/filepath"
	"strings"
)

// caches are the variables that move a tool's cache, each with its folder.
var caches = [][2]string{
	{"XDG_CACHE_HOME", "xdg"},
	{"GOCACHE", "go-build"},
	{"GOPATH", "go"}, // for the checksum database
	{"GOMODCACHE", "go/pkg/mod"},
	{"npm_config_cache", "npm"},
	{"YARN_CACHE_FOLDER", "yarn"},
	{"YARN_GLOBAL_FOLDER", "yarn-global"},
	{"PNPM_HOME", "pnpm"},
	{"COREPACK_HOME", "corepack"},
	{"BUN_INSTALL_CACHE_DIR", "bun"},
	{"DENO_DIR", "deno"},
	{"PIP_CACHE_DIR", "pip"},
	{"UV_CACHE_DIR", "uv"},
	{"POETRY_CACHE_DIR", "poetry"},
	{"CARGO_HOME", "cargo"},
	{"CCACHE_DIR", "ccache"},
	{"GRADLE_USER_HOME", "gradle"},
	{"MAVEN_USER_HOME", "maven/.m2"},
	{"NUGET_PACKAGES", "nuget"},
	{"COMPOSER_CACHE_DIR", "composer"},
}

// CacheEnv returns the variables that send build tools' caches into dir, which must be a Write
// folder, and that keep the tools from failing on settings files among the Credentials.
func CacheEnv(dir string) []string {
	env := []string{"NETRC=" + os.DevNull, "npm_config_userconfig=" + os.DevNull}
	for _, c := range caches {
		env = append(env, c[0]+"="+filepath.Join(dir, c[1]))
	}
	if !strings.ContainsAny(dir, " \t\n") { // mvn splits this variable at spaces
		env = append(env, "MAVEN_OPTS=-Duser.home="+filepath.Join(dir, "maven"))
	}
	return env
}
