package test

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	table "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"

	"nightcrew/pkg/crewtest"
)

// A page is what the tests need of one Markdown file.
type page struct {
	name           string
	blocks         []fenced
	spans          []span
	links, anchors []string
}

type fenced struct{ language, text string }

// A span is inline code. One in the first column of a table has the text of that column's head.
type span struct{ text, head string }

var tree = os.DirFS(crewtest.Root())

func manualPages(t *testing.T) []page { return readPages(t, "*.md", "docs/*.md") }

func matching(t *testing.T, patterns ...string) (names []string) {
	for _, pattern := range patterns {
		found, _ := fs.Glob(tree, pattern) // a bad pattern finds nothing
		if names = append(names, found...); len(found) == 0 {
			t.Fatalf("no file matches %s", pattern)
		}
	}
	return names
}

func readPages(t *testing.T, patterns ...string) (pages []page) {
	for _, name := range matching(t, patterns...) {
		source, err := fs.ReadFile(tree, name)
		noError(t, err)
		pages = append(pages, parsePage(name, source))
	}
	return pages
}

var notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)

func parsePage(name string, source []byte) page {
	p := page{name: name}
	root := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	for _, node := range below(root) {
		switch n := node.(type) {
		case *ast.FencedCodeBlock:
			p.blocks = append(p.blocks, fenced{string(n.Language(source)), string(n.Lines().Value(source))})
		case *ast.CodeBlock:
			p.blocks = append(p.blocks, fenced{"indented", string(n.Lines().Value(source))})
		case *ast.Link:
			p.links = append(p.links, string(n.Destination))
		case *ast.Image:
			p.links = append(p.links, string(n.Destination))
		case *ast.Heading: // as GitHub names it
			p.anchors = append(p.anchors, strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(plain(n, source)), ""), " ", "-"))
		case *ast.CodeSpan:
			s := span{text: plain(n, source)}
			if cell := n.Parent(); cell.Parent().Kind() == table.KindTableRow && cell.PreviousSibling() == nil {
				s.head = plain(cell.Parent().Parent().FirstChild().FirstChild(), source)
			}
			p.spans = append(p.spans, s)
		}
	}
	return p
}

func below(n ast.Node) (all []ast.Node) {
	for child := n.FirstChild(); child != nil; child = child.NextSibling() {
		all = append(append(all, child), below(child)...)
	}
	return all
}

func plain(n ast.Node, source []byte) (all string) {
	for _, node := range below(n) {
		if piece, ok := node.(*ast.Text); ok {
			all += strings.ReplaceAll(string(piece.Value(source)), "\n", " ")
		}
	}
	return all
}

// commands are the lines of an sh block, or those of a transcript that follow a prompt.
func (b fenced) commands() (lines []string) {
	for line := range strings.Lines(b.text) {
		line, prompted := strings.CutPrefix(strings.TrimSpace(line), "$ ")
		if b.language == "sh" && line != "" || b.language == "text" && prompted {
			lines = append(lines, line)
		}
	}
	return lines
}

func TestManualLinksResolve(t *testing.T) {
	t.Parallel()
	pages := manualPages(t)
	named := func(name string) page {
		return append(slices.DeleteFunc(slices.Clone(pages), func(p page) bool { return p.name != name }), page{})[0]
	}
	inTree := regexp.MustCompile(`^(pkg|scripts|test|testdata|\.ci)/[\w./-]+$`)
	for _, p := range pages {
		if strings.HasPrefix(p.name, "docs/") && !slices.Contains(named("README.md").links, p.name) {
			t.Errorf("README.md does not link %s", p.name)
		}
		for _, link := range p.links {
			file, anchor, _ := strings.Cut(link, "#")
			target := p.name
			if file != "" {
				target = path.Join(path.Dir(p.name), file)
			}
			_, err := fs.Stat(tree, target)
			if !strings.Contains(link, "://") && (err != nil || anchor != "" && !slices.Contains(named(target).anchors, anchor)) {
				t.Errorf("%s: the link to %s leads nowhere", p.name, link)
			}
		}
		for _, s := range p.spans {
			if _, err := fs.Stat(tree, path.Clean(s.text)); err != nil && inTree.MatchString(s.text) {
				t.Errorf("%s: there is no %s", p.name, s.text)
			}
		}
	}
}
