package mask

import "io"

// Writer masks a stream. It holds text back until no secret can straddle what it passes on.
type Writer struct {
	current func() *Masker
	// masker is the one that current last returned.
	masker *Masker
	out    io.Writer
	// buffer begins with sent bytes that were passed on already, and are kept as context.
	buffer []byte
	sent   int
}

// NewWriter returns a stream into out. It asks for the current Masker each time that it passes text on, because
// secrets can change meanwhile. Close it to pass on the end.
func NewWriter(current func() *Masker, out io.Writer) *Writer {
	return &Writer{current: current, masker: current(), out: out}
}

func (w *Writer) Write(p []byte) (int, error) {
	w.buffer = append(w.buffer, p...)
	// Both ends of the buffer are scanned twice, so wait until they are a small part of it.
	if reach := w.masker.reach; len(w.buffer) < 2*reach+max(reach, 256<<10) {
		return len(p), nil
	}
	w.masker = w.current()
	return len(p), w.pass(max(len(w.buffer)-w.masker.reach, w.sent))
}

// Close passes on what is held back. It does not close the underlying writer.
func (w *Writer) Close() error {
	w.masker = w.current()
	return w.pass(len(w.buffer))
}

func (w *Writer) pass(to int) error {
	s := string(w.buffer)
	_, err := w.out.Write(render(w.buffer[:0], s, w.masker.find(s), w.sent, to))
	w.sent = min(to, w.masker.reach)
	w.buffer = append(w.buffer[:0], s[to-w.sent:]...)
	return err
}
