package cli

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
)

// keyboard is the input stream.
type keyboard struct {
	io.Reader
	terminal bool
	// lines starts reading, and returns a channel that is closed at the end of the input.
	lines func() <-chan string
}

func newKeyboard(r io.Reader) *keyboard {
	k := &keyboard{Reader: r}
	_, k.terminal = descriptor(r)
	k.lines = sync.OnceValue(func() <-chan string {
		lines := make(chan string, 1024)
		go func() {
			defer close(lines)
			for reader := bufio.NewReader(r); ; {
				line, err := reader.ReadString('\n')
				if line != "" {
					lines <- strings.TrimSpace(strings.TrimPrefix(line, "\ufeff"))
				}
				if err != nil {
					return
				}
			}
		}()
		return lines
	})
	return k
}

// fresh is lines without what was typed ahead, so that a yes typed before a request was shown cannot approve it.
func (k *keyboard) fresh() <-chan string {
	lines := k.lines()
	for k.terminal && len(lines) > 0 {
		<-lines
	}
	return lines
}

// read reads a file, or stdin for "-".
func (a *app) read(file string, limit int64) ([]byte, error) {
	source := a.in.Reader
	if file != "-" {
		opened, err := os.Open(file)
		if err != nil {
			return nil, err
		}
		defer opened.Close()
		source = opened
	}
	data, err := io.ReadAll(io.LimitReader(source, limit+1))
	if int64(len(data)) > limit {
		return nil, fmt.Errorf("%s is larger than %d MiB", file, limit>>20)
	}
	return data, err
}

// readText reads a file that a person wrote, or stdin for "-". With no file, the text is empty.
func (a *app) readText(file string) (string, error) {
	if file == "" {
		return "", nil
	}
	data, err := a.read(file, maxManifestBytes)
	content := strings.TrimSpace(strings.ReplaceAll(strings.TrimPrefix(string(data), "\ufeff"), "\r\n", "\n"))
	if err == nil && content == "" {
		err = fmt.Errorf("there is nothing in %q", file)
	}
	return content, err
}
