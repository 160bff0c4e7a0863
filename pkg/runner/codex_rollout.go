package runner

import (
	"cmp"
	"encoding/json"
	"io"
	"io/fs"
	"os"
	"syscall"

	"github.com/google/uuid"

	"nightcrew/pkg/task"
)

// maxRolloutRead bounds one reading of a rollout.
const maxRolloutRead = 1 << 30

// A rollout follows the file in which Codex keeps a conversation. Only there does it put the tokens
// of a turn that did not complete, the kind of an error, and a subscription's windows. The run can
// write to that folder, so it is read as untrusted.
type rollout struct {
	dir, name string
	offset    int64
	lines     lines
	total     codexTokens

	// What was found since skip.
	task.Usage
	read   bool
	fault  codexFault
	window *task.Window
}

// skip passes over what earlier invocations wrote.
func (r *rollout) skip(thread string) {
	r.follow(thread)
	*r = rollout{dir: r.dir, name: r.name, offset: r.offset, total: r.total}
}

// follow takes in what was written since it last looked. A file that cannot be read tells nothing.
func (r *rollout) follow(thread string) {
	root, err := os.OpenRoot(r.dir)
	if err != nil {
		return
	}
	defer root.Close()
	if r.name == "" && uuid.Validate(thread) == nil {
		if found, _ := fs.Glob(root.FS(), "sessions/*/*/*/rollout-*-"+thread+".jsonl"); len(found) > 0 { // the pattern is valid
			r.name = found[0]
		}
	}
	f, err := root.OpenFile(r.name, os.O_RDONLY|syscall.O_NONBLOCK, 0) // a named pipe must not hang the caller
	if err != nil {
		return
	}
	defer f.Close()
	r.lines.emit = r.add
	n, _ := io.Copy(&r.lines, io.NewSectionReader(f, r.offset, maxRolloutRead))
	r.offset, r.read = r.offset+n, r.read || n > 0
}

func (r *rollout) add(line []byte) error {
	type window struct {
		Percent  float64 `json:"used_percent"`
		ResetsAt int64   `json:"resets_at"`
	}
	var entry struct {
		Type    string
		Payload struct {
			Info *struct {
				Total codexTokens `json:"total_token_usage"`
			}
			Limits struct{ Primary, Secondary *window } `json:"rate_limits"`
			Error  *struct {
				Fault codexFault `json:"codex_error_info"`
			}
		}
	}
	if !decodeLoosely(line, &entry) || entry.Type != "event_msg" {
		return nil
	}
	p := entry.Payload
	if p.Info != nil { // a total is repeated when only the windows change
		if used := p.Info.Total.since(r.total); used != (task.Tokens{}) {
			r.Tokens, r.Turns = r.Tokens.Plus(used), r.Turns+1
		}
		r.total = p.Info.Total
	}
	if p.Error != nil {
		r.fault = p.Error.Fault
	}
	var windows []windowReport
	for _, w := range []*window{p.Limits.Primary, p.Limits.Secondary} {
		if w != nil {
			windows = append(windows, windowReport{new(w.Percent / 100), w.ResetsAt})
		}
	}
	r.window = cmp.Or(fullest(windows), r.window)
	return nil
}

// A codexFault is the client's kind for an error: a name, or a name with an HTTP status.
type codexFault struct {
	kind   string
	status int
}

func (f *codexFault) UnmarshalJSON(text []byte) error {
	var detailed map[string]struct {
		Status int `json:"http_status_code"`
	}
	if json.Unmarshal(text, &f.kind) != nil && json.Unmarshal(text, &detailed) == nil { // any other shape is no kind
		for kind, detail := range detailed {
			f.kind, f.status = kind, detail.Status
		}
	}
	return nil
}
