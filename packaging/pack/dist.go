package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"
)

// A release is the packages of one version. The same programs and time give the same bytes.
type release struct {
	kit
	builds, into string
	maintainer   string
	time         time.Time
}

// publish makes the packages for each OS/ARCH, and their checksums.
func (r release) publish(platforms []string) error {
	packages := tree{}
	for _, platform := range platforms {
		system, arch, _ := strings.Cut(platform, "/")
		name := fmt.Sprintf("nightcrew-%s-%s-%s", r.version, system, arch)
		data, err := r.tarball(filepath.Join(r.builds, platform), name)
		if err != nil {
			return err
		}
		packages[name+".tar.gz"] = text(data)
		if system != "linux" {
			continue
		}
		if data, err = r.deb(filepath.Join(r.builds, platform), arch); err != nil {
			return err
		}
		packages[fmt.Sprintf("nightcrew_%s_%s.deb", debVersion(r.version, r.time), arch)] = text(data)
	}
	var sums []byte
	for _, name := range packages.paths() {
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(packages[name].data), name)
		fmt.Println(filepath.Join(r.into, name))
	}
	packages["SHA256SUMS"] = text(sums)
	return packages.write(r.into)
}

// contents is the layout with the README and the docs, which a package's user has no checkout for.
func (r release) contents(programs string, f flavour) (tree, error) {
	files, err := r.layOut(programs, f)
	if err != nil {
		return nil, err
	}
	for _, pattern := range []string{"*.md", "docs/*.md"} {
		names, _ := filepath.Glob(pattern) // fails only on a bad pattern
		for _, name := range names {
			data, err := os.ReadFile(name)
			if err != nil {
				return nil, err
			}
			files["share/doc/nightcrew/"+name] = text(data)
		}
	}
	return files, nil
}

func (r release) tarball(programs, top string) ([]byte, error) {
	files, err := r.contents(programs, portable)
	if err != nil {
		return nil, err
	}
	var archive bytes.Buffer
	out := tar.NewWriter(&archive)
	for _, name := range files.paths() {
		f := files[name]
		header := tar.Header{Name: path.Join(top, name), Mode: int64(f.mode), Size: int64(len(f.data)), ModTime: r.time}
		if f.target != "" {
			header.Typeflag, header.Linkname, header.Mode = tar.TypeSymlink, f.target, 0o777
		}
		if err := out.WriteHeader(&header); err != nil {
			return nil, err
		}
		if _, err := out.Write(f.data); err != nil {
			return nil, err
		}
	}
	if err := out.Close(); err != nil {
		return nil, err
	}
	return compress(archive.Bytes(), gzip.DefaultCompression)
}

func compress(data []byte, level int) ([]byte, error) {
	var packed bytes.Buffer
	out, err := gzip.NewWriterLevel(&packed, level)
	if err != nil {
		return nil, err
	}
	_, err = out.Write(data)
	err = errors.Join(err, out.Close())
	return packed.Bytes(), err
}
