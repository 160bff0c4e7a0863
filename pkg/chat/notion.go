package chat

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
)

// Notion's limits. One block's text keeps to the limit of one item, and so a request to its 500 KB.
const (
	maxItem      = 2000
	blocksAtOnce = 40
	maxBlocks    = 1000
)

const notionToken = "NOTION_TOKEN"

// A block maps its kind to its content.
type block map[string]blockContent

type blockContent struct {
	Text     []richText `json:"rich_text"`
	Language string     `json:"language,omitempty"`
}

type richText struct {
	Text struct {
		Content string `json:"content"`
	} `json:"text"`
}

// A pageBody makes a page or, with children alone, adds to one.
type pageBody struct {
	Parent struct {
		ID string `json:"page_id"`
	} `json:"parent,omitzero"`
	Properties struct {
		Title struct {
			Text []richText `json:"title"`
		} `json:"title"`
	} `json:"properties,omitzero"`
	Children []block `json:"children"`
}

func plain(text string) []richText {
	items := make([]richText, 1)
	items[0].Text.Content = text
	return items
}

// blocksOf keeps Markdown's headings, bullets and code, and leaves all else as text. Notion's own
// Markdown would let an agent's text fetch images, and mention or move pages.
func blocksOf(text string) (blocks []block) {
	add := func(kind, text, language string) {
		for _, piece := range split(strings.Trim(text, "\n"), maxItem) {
			blocks = append(blocks, block{kind: {plain(piece), language}})
		}
	}
	marked := fields{"#": "heading_1", "##": "heading_2", "###": "heading_3", "-": "bulleted_list_item", "*": "bulleted_list_item"}
	var held strings.Builder
	inCode := false
	flush := func() {
		if inCode {
			add("code", held.String(), "plain text")
		} else {
			add("paragraph", held.String(), "")
		}
		held.Reset()
	}
	for line := range strings.Lines(text) {
		switch mark, rest, _ := strings.Cut(line, " "); {
		case strings.HasPrefix(line, "```") && strings.Count(line, "```") == 1:
			flush()
			inCode = !inCode
			if strings.TrimSpace(rest) != "" { // more than a language's name
				held.WriteString(strings.TrimLeft(line, "`"))
			}
		case !inCode && (marked[mark] != "" || line == "\n"):
			flush()
			add(marked[mark], rest, "")
		default:
			held.WriteString(line)
		}
	}
	flush()
	return blocks
}

// publish makes a page, and returns its link.
func (c config) publish(ctx context.Context, title, text string) (string, error) {
	blocks := blocksOf(text)
	if len(blocks) > maxBlocks {
		return "", errors.New("it is too long for a page")
	}
	if _, err := c.secrets.Grant("[chat.notion]", []string{notionToken}); err != nil {
		return "", err
	}
	var page struct{ ID, URL string }
	for children := range slices.Chunk(blocks, blocksAtOnce) {
		var err error
		body := pageBody{Children: children}
		if page.ID == "" {
			body.Parent.ID, body.Properties.Title.Text = c.Notion.Page, plain(title)
			err = c.notion(ctx, http.MethodPost, "/v1/pages", asJSON(body), &page)
		} else {
			err = c.notion(ctx, http.MethodPatch, "/v1/blocks/"+url.PathEscape(page.ID)+"/children", asJSON(body), &struct{}{})
		}
		if err != nil {
			return "", err
		}
	}
	return page.URL, nil
}

// notion waits out a short rate limit. It repeats nothing else, because that could make a second page.
func (c config) notion(ctx context.Context, method, path string, body payload, into any) error {
	r := request{
		what: "write to Notion", method: method, url: cmp.Or(strings.TrimRight(c.Notion.URL, "/"), "https://api.notion.com") + path, body: body,
		header: fields{"Authorization": "Bearer " + c.secrets[notionToken], "Notion-Version": "2025-09-03"},
	}
	for tries := 1; ; tries++ {
		err := r.decode(ctx, into)
		if status := refusalOf(err).status; status != http.StatusTooManyRequests && status != 529 || tries == 4 || delay(err, tries) > time.Minute {
			return err
		}
		pause(ctx, delay(err, tries))
	}
}
