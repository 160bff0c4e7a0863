package sandbox

import (
	"bufio"
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
)

func TestWritesStayInWriteFolders(t *testing.T) {
	eachKernel(t, func(w *world) {
		w.put(w.user+"/log", "")
		w.Write = append(w.Write, w.user+"/log", w.user+"/absent", "")
		w.allows(`mkdir d; echo a >d/f; echo b >d/f; ln d/f hard; ln -s d soft; mv d "$TMPDIR"; rm -r "$TMPDIR/d"`,
			`printf '#!/bin/sh\n' >x; chmod +x x; ./x`, `echo a >~/log`)
		w.refuses(`echo a >~/notes`, `echo a >>~/notes`, `rm -f ~/notes`, `mv ~/notes .`, `echo a >~/new`, `mkdir ~/absent`,
			`ln -s ~/notes link; echo a >link`, `echo a >../2/file`, `echo a >"$CREW/wake"`, `mv "$PWD" "$TMPDIR"`)
		w.allows(`test "$(cat ~/notes)" = text`)
	})
}

func TestHiddenFilesCannotBeRead(t *testing.T) {
	eachKernel(t, func(w *world) {
		w.put(w.crew+"/files/judge/note", "text")
		w.Read = []string{w.crew + "/files/judge"}
		w.refuses(`cat "$CREW/secrets.env"`, `cat ../2/file`, `cat ~/.ssh/key`, `cat ~/.netrc`, `cat "$TMPDIR/../2/file"`,
			`ln ~/.ssh/key stolen; cat stolen`, `echo a >"$CREW/files/judge/note"`)
		w.allows(`cat ~/notes "$CREW/files/judge/note"`, `ls .. ../.. ~ "$ROOT" /; pwd -P`)
	})
}

func TestLinksUncoverNothing(t *testing.T) {
	eachKernel(t, func(w *world) {
		w.put(w.user+"/dotfiles/aws/credentials", "text")
		w.put(w.user+"/dotfiles/key", "text")
		w.put(w.user+"/dotfiles/vimrc", "text")
		for link, target := range map[string]string{
			"beside": ".ssh", "alias": "crew/work", ".aws": "dotfiles/aws", ".ssh/linked": "../dotfiles/key",
			".kube": ".kube", ".bash_history": os.DevNull,
		} {
			must(w, os.Symlink(target, w.user+"/"+link))
		}
		w.Hide = append(Credentials(w.user), w.user+"/alias/..")
		w.Write = []string{w.user + "/alias/1"}
		w.refuses(`cat ~/beside/key`, `cat ~/dotfiles/aws/credentials`, `cat ~/dotfiles/key`, `cat "$CREW/secrets.env"`)
		w.allows(`cat ~/dotfiles/vimrc >copy`, `echo a >/dev/null`)
	})
}

func TestHiddenOutranksAWriteAboveIt(t *testing.T) {
	eachKernel(t, func(w *world) {
		w.put(w.user+"/src/file", "text")
		w.Write = append(w.Write, w.user)
		w.allows(`echo a >~/notes; echo a >~/src/new; echo a >own`)
		w.refuses(`cat ~/.ssh/key`, `echo a >~/.ssh/authorized_keys`, `mv ~/.ssh ~/src`, `rm -f "$CREW/secrets.env"`)
	})
}

func TestWriteOutranksAnEqualHide(t *testing.T) {
	eachKernel(t, func(w *world) {
		w.Write = append(w.Write, w.user+"/.ssh/")
		w.allows(`cat ~/.ssh/key >~/.ssh/copy`)
	})
}

// The FIFOs that order this test are also the way to talk to a confined command.
func TestMissingFilesAreHiddenWhenTheyAppear(t *testing.T) {
	eachKernel(t, func(w *world) {
		w.put(w.user+"/.config/editor", "text")
		w.put(w.user+"/dotfiles/vimrc", "text")
		must(w, os.Symlink("dotfiles/pgpass", w.user+"/.pgpass"))
		pipes := map[string]*os.File{}
		for _, name := range []string{"ask", "answer"} {
			must(w, syscall.Mkfifo(w.tmp+"/"+name, 0o600))
			pipe, err := os.OpenFile(w.tmp+"/"+name, os.O_RDWR, 0)
			must(w, err)
			defer pipe.Close()
			pipes[name] = pipe
		}
		var out strings.Builder
		cmd := w.inside("sh", "-c", `cd "$TMPDIR"; echo >ask; read _ <answer; cat ~/.config/gh/token ~/.pgpass ~/.config/editor`)
		cmd.Stdout = &out
		must(w, cmd.Start())
		go func() {
			if _, err := bufio.NewReader(pipes["ask"]).ReadString('\n'); err == nil {
				w.put(w.user+"/.config/gh/token", "secret")
				w.put(w.user+"/dotfiles/pgpass", "secret")
				fmt.Fprintln(pipes["answer"])
			}
		}()
		if err := cmd.Wait(); err == nil || out.String() != "text" {
			w.Errorf("read %q with error %v, want only the editor's text", &out, err)
		}
	})
}

func TestPlainDevicesAndStreamsWork(t *testing.T) {
	eachKernel(t, func(w *world) {
		w.allows(`head -c1 /dev/urandom /dev/zero /dev/null >/dev/null`, `echo a | cat /dev/stdin >/dev/stderr`)
		log, err := os.Create(w.crew + "/log")
		must(w, err)
		defer log.Close()
		cmd := w.inside("sh", "-c", `echo a >/dev/stdout`)
		cmd.Stdout = log
		must(w, cmd.Run())
		if text, _ := os.ReadFile(log.Name()); string(text) != "a\n" {
			w.Errorf("the log holds %q", text)
		}
	})
}
