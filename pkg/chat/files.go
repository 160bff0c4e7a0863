package chat

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"nightcrew/pkg/durable"
	"nightcrew/pkg/home"
	"nightcrew/pkg/mail"
	"nightcrew/pkg/runner"
)

// attached is the folder of the home that every run can read, and the only one that files are sent from.
const attached = "attached"

const (
	// downloadTries bounds how long one file holds up the messages behind it.
	downloadTries = 3
	// maxFiles bounds the files that go out with one message.
	maxFiles = 10
)

// media returns the message's file, with a name, or nil.
func (m *message) media() *media {
	named := func(f *media, name, kind string) *media {
		if f == nil {
			return nil
		}
		return &media{f.ID, cmp.Or(f.Name, name), cmp.Or(f.Type, kind), f.Size}
	}
	if len(m.Photo) > 0 {
		return named(&m.Photo[len(m.Photo)-1], "photo.jpg", "image/jpeg")
	}
	return cmp.Or(
		named(m.Voice, "voice.ogg", "audio/ogg"), // Telegram's own name ends in .oga, which transcription refuses
		named(m.Audio, "audio", ""), named(cmp.Or(m.Video, m.VideoNote), "video.mp4", "video/mp4"), named(m.Document, "file", ""))
}

// fetched is what came of an incoming file: its words, a note for the chief, and any trouble to tell the owner.
type fetched struct {
	files                []mail.File
	words, note, trouble string
}

// fetch downloads and keeps a file. An error means that it is worth another try.
func (p *poller) fetch(ctx context.Context, c config, key string, sent media, isVoice bool) (got fetched, err error) {
	f := mail.File{Name: fileName(c.redact(sent.Name)), Type: sent.Type}
	if sent.Size > maxDownload {
		err = errors.New("a bot cannot download more than 20 MB")
	} else if f.Data, err = c.bot().download(ctx, sent.ID); err != nil {
		if p.downloads++; ctx.Err() != nil || p.downloads < downloadTries && refusalOf(err).status != http.StatusBadRequest {
			return got, err
		}
	}
	if err != nil {
		text := fmt.Sprintf("The file %s did not arrive: %v.", f.Name, err)
		return fetched{note: "\n[" + text + "]", trouble: text}, nil
	}
	path, err := c.keep(p.home, strings.Replace(key, ".nightcrew", "", 1), &f)
	if err != nil {
		return got, err
	}
	got = fetched{files: []mail.File{f}, note: "\n[Every role can read the attached file at " + path + " ]"}
	if !isVoice {
		return got, nil
	}
	if got.words, err = p.transcribe(ctx, c, f, path); err != nil {
		got.note += "\n[It is a voice note that could not be transcribed. The owner has been told.]"
		got.trouble = fmt.Sprintf("Your voice note could not be transcribed: %v. The audio is kept; please type it.", err)
	} else {
		got.note += "\n[It is a voice note, and the text above is its transcript.]"
	}
	return got, ctx.Err()
}

// fileName makes a sender's name for a file safe in a path and in a shell.
func fileName(name string) string {
	runes := []rune(strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '.' || r == '-' {
			return r
		}
		return '_'
	}, filepath.Base(name)))
	return cmp.Or(strings.TrimLeft(string(runes[max(0, len(runes)-60):]), ".-"), "file")
}

// keep takes the secrets out of a file, stores it below attached in a folder of the chat's, and returns its path.
func (c config) keep(h home.Home, folder string, f *mail.File) (string, error) {
	f.Data = []byte(runner.RedactText(string(f.Data), c.secrets))
	dir := h.Path(attached, self, folder)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	path := filepath.Join(dir, f.Name)
	return path, errors.Join(durable.Write(path, f.Data, 0o600), durable.SyncDir(filepath.Dir(dir)))
}

// named lists the files below attached that text names, by their paths from there. A name may have
// spaces, so it is the longest that exists. No link and no ".." leads out of the folder.
func named(h home.Home, text string) (paths []string) {
	root, err := os.OpenRoot(h.Path(attached))
	if err != nil {
		return nil
	}
	defer root.Close()
	mentions := strings.Split(text, attached+"/")[1:]
	for _, rest := range mentions[:min(len(mentions), 10*maxFiles)] {
		rest, _, _ = strings.Cut(rest[:min(len(rest), 400)], "\n")
		for end := len(rest); end > 0; end = strings.LastIndexAny(rest[:end], " \t.,;:!?)]>'\"`*") {
			if info, err := root.Stat(rest[:end]); err == nil && info.Mode().IsRegular() {
				if path := filepath.Clean(rest[:end]); !slices.Contains(paths, path) {
					paths = append(paths, path)
				}
				break
			}
		}
	}
	return paths
}

// load reads one of the files that named found.
func load(h home.Home, path string) (f mail.File, err error) {
	root, err := os.OpenRoot(h.Path(attached))
	if err != nil {
		return f, err
	}
	defer root.Close()
	if info, err := root.Stat(path); err == nil && info.Size() > maxUpload {
		return f, errors.New("a bot cannot send more than 50 MB")
	}
	f.Name = filepath.Base(path)
	f.Data, err = root.ReadFile(path)
	return f, err
}
