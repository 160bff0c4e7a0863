package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
)

// credentials are relative to a user's home. Folders that also hold toolchains, such as
// ~/.cargo, are named by their secret files only.
var credentials = []string{
	// Logins and source hosts.
	".ssh", ".gnupg", ".netrc", ".git-credentials", ".config/git/credentials",
	".config/gh", ".config/hub", ".config/glab-cli", ".config/github-copilot",
	// Model clients.
	".claude", ".claude.json", ".claude.json.backup", ".config/anthropic", ".codex", ".gemini",
	".cache/huggingface/token",
	// Clouds, clusters and databases.
	".aws", ".azure", ".config/gcloud", ".boto", ".s3cfg", ".oci", ".config/doctl", ".config/hcloud",
	".fly/config.yml", ".config/rclone", ".kube", ".docker/config.json", ".config/containers/auth.json",
	".terraformrc", ".terraform.d/credentials.tfrc.json", ".pulumi/credentials.json", ".vault-token",
	".pgpass", ".my.cnf",
	// Package registries.
	".npmrc", ".yarnrc.yml", ".pypirc", ".config/pypoetry/auth.toml", ".cargo/credentials",
	".cargo/credentials.toml", ".gem/credentials", ".m2/settings.xml", ".m2/settings-security.xml",
	".gradle/gradle.properties", ".config/composer/auth.json", ".nuget/NuGet",
	// Keyrings and password managers.
	".local/share/keyrings", ".local/share/kwalletd", ".password-store", ".pki", ".config/op",
	".config/1Password", ".config/Bitwarden", ".config/Bitwarden CLI", ".config/sops", "Library/Keychains",
	// Browsers and mail.
	".mozilla", ".thunderbird", ".config/mozilla", ".config/google-chrome", ".config/chromium",
	".config/BraveSoftware", ".config/microsoft-edge", ".var/app", "snap/firefox", "snap/chromium",
	"Library/Cookies", "Library/Safari", "Library/Application Support/Google/Chrome",
	"Library/Application Support/Firefox", "Library/Application Support/BraveSoftware",
	"Library/Application Support/Microsoft Edge",
	// What was typed.
	".bash_history", ".zsh_history", ".zsh_sessions", ".history", ".local/share/fish/fish_history",
	".local/share/atuin", ".python_history", ".node_repl_history", ".psql_history", ".mysql_history",
}

// Credentials lists the usual places of a user's credentials, for Hide. It adds the links to
// files directly in such a folder, as dotfile managers make them, since hiding a folder does
// not hide what its links point to.
func Credentials(userHome string) (paths []string) {
	for _, name := range credentials {
		path := filepath.Join(userHome, name)
		paths = append(paths, path)
		entries, _ := os.ReadDir(path) // most are missing, or files
		for _, e := range entries {
			if link := filepath.Join(path, e.Name()); e.Type() == fs.ModeSymlink && isFile(link) {
				paths = append(paths, link)
			}
		}
	}
	return paths
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
