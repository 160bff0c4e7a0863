package relay

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"syscall"

	"nightcrew/pkg/fault"
	"nightcrew/pkg/home"
	"nightcrew/pkg/proc"
)

// programs are those that check their caller against the permission table.
var programs = []string{"crew-board", "crew-mail", "crew-ledger", "crew-memory", "crew-hire", "crew-propose", "crew-charter"}

// maxCall bounds a call's arguments.
const maxCall = 2 << 20

// A Server runs the commands of one run.
type Server struct {
	// root keeps every name that a caller gives inside the run's own folder.
	root *os.Root
	door *os.File
	env  []string

	ctx  context.Context
	stop context.CancelFunc
	// busy is held for reading by each command that is running.
	busy sync.RWMutex
}

// Serve listens in dir, and runs each command with env, which says who the caller is.
func Serve(dir string, env []string) (*Server, error) {
	if err := syscall.Mkfifo(filepath.Join(dir, door), 0o600); err != nil {
		return nil, fmt.Errorf("make the relay in %s: %w", dir, err)
	}
	s := &Server{env: append(slices.Clone(env), servedVar+"=1")}
	var err error
	if s.root, err = os.OpenRoot(dir); err != nil {
		return nil, err
	}
	if s.door, err = s.root.OpenFile(door, os.O_RDWR, 0); err != nil { // also a writer, so never at its end
		return nil, err
	}
	s.ctx, s.stop = context.WithCancel(context.Background())
	go func() {
		for names := bufio.NewScanner(s.door); names.Scan() && s.ctx.Err() == nil; {
			go s.serve(names.Text())
		}
		_ = s.door.Close()
	}()
	return s, nil
}

// Close ends the commands that still run. Once it returns, the run can change nothing more.
func (s *Server) Close() {
	s.stop()
	_, _ = s.door.WriteString("\n") // ends the listener, also where closing a FIFO does not
	s.busy.Lock()
	defer s.busy.Unlock()
	_ = s.root.Close()
}

// serve gives up without a word where the caller breaks the protocol: it then reads the end of its FIFOs.
func (s *Server) serve(name string) {
	var files [len(fifos)]*os.File
	for i, fifo := range fifos {
		mode := os.O_WRONLY
		if i == 0 {
			mode = os.O_RDONLY
		}
		f, err := s.root.OpenFile(filepath.Join(name, fifo), mode, 0)
		if err != nil {
			return
		}
		defer f.Close()
		if info, err := f.Stat(); err != nil || info.Mode().Type() != fs.ModeNamedPipe {
			return
		}
		files[i] = f
	}
	var c call
	if json.NewDecoder(io.LimitReader(files[0], maxCall)).Decode(&c) != nil {
		return
	}
	code, err := s.run(c, files)
	if err != nil {
		fmt.Fprintf(files[3], "%s: %v\n", c.Program, err)
		code = fault.ExitFailed
	}
	_ = json.NewEncoder(files[1]).Encode(ask{Exit: &code}) // the caller may be gone
}

func (s *Server) run(c call, files [len(fifos)]*os.File) (int, error) {
	if !slices.Contains(programs, c.Program) {
		return 0, fmt.Errorf("not available inside a run; use one of %v", programs)
	}
	s.busy.RLock()
	defer s.busy.RUnlock()
	cmd := exec.CommandContext(s.ctx, home.Program(c.Program), c.Args...)
	cmd.Env, cmd.Dir = s.env, "/"
	cmd.Stdin, cmd.ExtraFiles, cmd.Stdout, cmd.Stderr = files[0], files[1:2], files[2], files[3]
	if err := cmd.Run(); cmd.ProcessState == nil {
		return 0, err
	}
	return proc.Status(cmd.ProcessState), nil
}
