// Package relay carries a run's crew-* commands to its wrapper, which knows who is calling and
// runs the same command outside the sandbox. It holds no lasting state.
//
// The caller makes a folder of four FIFOs in the run's private temp folder, and writes its name
// to the wrapper's FIFO there, the door. It then sends its arguments, copies the command's output,
// and answers each request for input. So a path is only ever opened inside the sandbox, by the
// caller, and stdin is read only if the command wants it. FIFOs serve where a sandbox has to
// forbid Unix sockets.
package relay

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"sync"

	"nightcrew/pkg/fault"
	"nightcrew/pkg/home"
)

const (
	// DirVar is set inside a run, to the folder that holds the door.
	DirVar = "CREW_RELAY"
	// servedVar is set for a command that the wrapper runs for a caller.
	servedVar = "CREW_RELAYED"
	door      = "relay"
	// maxInput bounds what one command may be sent from inside a run.
	maxInput = 25 << 20
)

// The FIFOs of one call, which both sides open in this order.
var fifos = [...]string{"in", "ask", "stdout", "stderr"}

// A call is the first line on "in".
type call struct {
	Program string
	Args    []string
}

// An ask is a line on "ask": for the content of Path, or with the command's exit code.
type ask struct {
	Path string
	Exit *int
}

// An answer follows on "in".
type answer struct {
	Data  []byte
	Error string
}

var served = sync.OnceValues(func() (*json.Encoder, *json.Decoder) {
	return json.NewEncoder(os.NewFile(3, "ask")), json.NewDecoder(os.Stdin)
})

// Open opens a file that the caller named, or its stdin for "-", wherever the caller is.
// It is the only way in which a relayed command may read either.
func Open(path string) (io.ReadCloser, error) {
	if os.Getenv(servedVar) == "" {
		return openHere(path)
	}
	asks, answers := served()
	var a answer
	err := asks.Encode(ask{Path: path})
	if err == nil {
		err = answers.Decode(&a)
	}
	if err != nil {
		return nil, fmt.Errorf("get %s from the caller: %w", path, err)
	}
	if a.Error != "" {
		return nil, fault.Usage("%s", a.Error)
	}
	return io.NopCloser(bytes.NewReader(a.Data)), nil
}

func openHere(path string) (io.ReadCloser, error) {
	if path == "-" {
		return io.NopCloser(os.Stdin), nil
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, fault.Usage("%w", err)
	}
	return f, nil
}

// Text is what was typed, or the caller's stdin if that was "-".
func Text(typed string) (string, error) {
	if typed != "-" {
		return typed, nil
	}
	r, err := Open("-")
	if err != nil {
		return "", err
	}
	return home.ReadText(r)
}

// ReadAll is Open and then all of the content, up to maxInput.
func ReadAll(path string) ([]byte, error) {
	r, err := Open(path)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	data, err := io.ReadAll(io.LimitReader(r, maxInput+1))
	if len(data) > maxInput {
		return nil, fault.Usage("%s is over the limit of 25 MiB", path)
	}
	return data, err
}
