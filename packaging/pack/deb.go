package main

import (
	"compress/gzip"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"
)

const control = `Package: nightcrew
Version: %s
Architecture: %s
Maintainer: %s
Installed-Size: %d
Depends: git
Section: devel
Priority: optional
Description: run a team of coding agents unattended
 Nightcrew turns a goal into tasks, has agents work on them in their own
 checkouts, and merges what passes the tests and a review.
 .
 It starts nothing by itself: each user runs "crew run" or "crew install".
`

// deb has dpkg-deb build the package. Debian's names for amd64 and arm64 are Go's.
func (r release) deb(programs, arch string) (data []byte, err error) {
	files, err := r.contents(programs, debian)
	if err != nil {
		return nil, err
	}
	root, size := tree{}, 0
	for name, f := range files {
		if strings.HasPrefix(name, "share/man/") {
			name += ".gz"
			if f.data, err = compress(f.data, gzip.BestCompression); err != nil {
				return nil, err
			}
		}
		root["usr/"+name], size = f, size+len(f.data)/1024+1
	}
	root["DEBIAN/control"] = text(fmt.Appendf(nil, control, debVersion(r.version, r.time), arch, r.maintainer, size))

	scratch, err := os.MkdirTemp("", "nightcrew-deb")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	dir := filepath.Join(scratch, "root")
	if err := root.write(dir); err != nil {
		return nil, err
	}
	build := exec.Command("dpkg-deb", "--root-owner-group", "-Zgzip", "-z6", "--build", dir)
	build.Env = append(os.Environ(), fmt.Sprint("SOURCE_DATE_EPOCH=", r.time.Unix()))
	if out, err := build.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("make the Debian package, which needs dpkg: %w\n%s", err, out)
	}
	return os.ReadFile(dir + ".deb")
}

var (
	tagged   = regexp.MustCompile(`^v?(\d+\.\d.*)`)
	afterTag = regexp.MustCompile(`-(\d+)-(g[0-9a-f]+)`)
)

// debVersion turns what `git describe` prints into a version that dpkg orders rightly: a release
// candidate before its release, later commits after it, and commits with no tag by date, below 0.1.
func debVersion(version string, committed time.Time) string {
	version = strings.Replace(afterTag.ReplaceAllString(version, "+$1.$2"), "-dirty", "+dirty", 1)
	version = strings.ReplaceAll(version, "-", "~")
	if parts := tagged.FindStringSubmatch(version); parts != nil {
		return parts[1]
	}
	return "0~" + committed.Format("20060102150405") + "." + version
}
