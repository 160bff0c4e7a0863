package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// resolved returns the policy as the kernel sees it: absolute paths without links, no grant of
// what is missing, and no Hide entry that a grant outranks.
func (p Policy) resolved() (Policy, error) {
	r := resolver{known: map[string]string{}}
	for _, l := range p.lists() {
		var paths []string
		for _, path := range *l.paths {
			if path == "" {
				continue // it would mean the working folder
			}
			if !filepath.IsAbs(path) {
				dir, err := os.Getwd()
				if err != nil {
					return Policy{}, err
				}
				path = dir + "/" + path
			}
			r.links = 0
			paths = append(paths, r.resolve(path))
		}
		*l.paths = paths
	}
	p.Write, p.Read = slices.DeleteFunc(p.Write, missing), slices.DeleteFunc(p.Read, missing)
	p.Hide = slices.DeleteFunc(p.Hide, func(path string) bool {
		return slices.Contains(p.Write, path) || slices.Contains(p.Read, path)
	})
	return p, nil
}

func missing(path string) bool {
	_, err := os.Stat(path)
	return err != nil
}

// A resolver follows links. Unlike filepath.EvalSymlinks it tells where a missing file will be,
// and looks at a folder once however many paths lead through it.
type resolver struct {
	known map[string]string
	links int // followed for the current path
}

// maxLinks ends a loop of links, at the count where Linux does.
const maxLinks = 40

func (r *resolver) resolve(path string) string {
	path = strings.TrimRight(path, "/")
	if path == "" {
		return "/"
	}
	if found, ok := r.known[path]; ok {
		return found
	}
	dir, name := filepath.Split(path) // not cleaned: ".." after a link starts from its target
	dir = r.resolve(dir)
	found := filepath.Join(dir, name)
	if target, err := os.Readlink(found); err == nil && r.links < maxLinks {
		r.links++
		if !filepath.IsAbs(target) {
			target = dir + "/" + target
		}
		found = r.resolve(target)
	}
	r.known[path] = found
	return found
}

// waysToHidden maps each folder above a Hide entry to the names in it that lead to one.
func (p Policy) waysToHidden() map[string][]string {
	ways := map[string][]string{}
	for _, path := range p.Hide {
		for ; path != "/"; path = filepath.Dir(path) {
			dir, name := filepath.Dir(path), filepath.Base(path)
			if slices.Contains(ways[dir], name) {
				break
			}
			ways[dir] = append(ways[dir], name)
		}
	}
	return ways
}
