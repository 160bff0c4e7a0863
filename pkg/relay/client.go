package relay

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"syscall"

	"nightcrew/pkg/cli"
	"nightcrew/pkg/fault"
)

// Main is cli.Main for a program that agents may call. Inside a run, the wrapper runs it instead.
func Main(app *cli.App) {
	dir := os.Getenv(DirVar)
	if dir == "" {
		cli.Main(app)
	}
	code, err := forward(dir, call{app.Name, os.Args[1:]})
	if err != nil {
		cli.Warn(app.Name, fmt.Errorf("reach this run's wrapper: %w; the run may be over", err))
		code = fault.ExitFailed
	}
	os.Exit(code)
}

func forward(dir string, c call) (int, error) {
	files, err := connect(dir)
	if err != nil {
		return 0, err
	}
	in, asks := json.NewEncoder(files[0]), json.NewDecoder(files[1])
	var copying sync.WaitGroup
	defer copying.Wait()
	for i, to := range []*os.File{os.Stdout, os.Stderr} {
		copying.Go(func() {
			_, _ = io.Copy(struct{ io.Writer }{to}, files[2+i]) // the command sees a failure as a broken pipe
			_ = files[2+i].Close()
		})
	}
	for err = in.Encode(c); err == nil; {
		var a ask
		if err = asks.Decode(&a); a.Exit != nil {
			return *a.Exit, nil
		} else if err == nil {
			err = in.Encode(read(a.Path))
		}
	}
	return 0, err
}

func read(path string) answer {
	data, err := ReadAll(path)
	if err != nil {
		return answer{Error: err.Error()}
	}
	return answer{Data: data}
}

func connect(dir string) (files [len(fifos)]*os.File, err error) {
	bell, err := os.OpenFile(filepath.Join(dir, door), os.O_WRONLY|syscall.O_NONBLOCK, 0) // fails if nobody listens
	if err != nil {
		return files, err
	}
	defer bell.Close()
	own, err := os.MkdirTemp(dir, "call")
	if err != nil {
		return files, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(own)) }()
	for _, name := range fifos {
		if err := syscall.Mkfifo(filepath.Join(own, name), 0o600); err != nil {
			return files, err
		}
	}
	if _, err := bell.WriteString(filepath.Base(own) + "\n"); err != nil {
		return files, err
	}
	for i, name := range fifos {
		mode := os.O_RDONLY
		if i == 0 {
			mode = os.O_WRONLY
		}
		if files[i], err = os.OpenFile(filepath.Join(own, name), mode, 0); err != nil {
			return files, err
		}
	}
	return files, nil
}
