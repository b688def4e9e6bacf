package frame

import (
	"bufio"
	"bytes"
	"compress/flate"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

// A frame is the line "reins1 CHECKSUM PAYLOAD". The payload is JSON or, if that is so long that the log could be rotated,
// "z" and its DEFLATE in base64.
const (
	magic          = "reins1 "
	checksumLength = 32
	headerLength   = len(magic) + checksumLength + 1
	compressedMark = 'z'
	compressAbove  = 2 << 20
	maxLine        = 16 << 20
	maxPayload     = 48 << 20
)

// ErrPayload marks an intact frame that does not hold what was asked for. Scanning can go on after it.
var ErrPayload = errors.New("unreadable frame")

// Encode frames a value that is known to be encodable. The newline in front ends whatever
// a dropped sender left behind.
func Encode(value any) []byte {
	payload, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	if len(payload) > compressAbove {
		payload = compress(payload)
	}
	return fmt.Appendf(make([]byte, 0, headerLength+len(payload)+2), "\n%s%s\n", header(payload), payload)
}

func header(payload []byte) []byte {
	sum := sha256.Sum256(payload)
	return fmt.Appendf(nil, "%s%x ", magic, sum[:checksumLength/2])
}

func compress(payload []byte) []byte {
	// None of these calls can fail: the level is valid, and the writes go to memory.
	out := bytes.NewBuffer([]byte{compressedMark})
	encoder := base64.NewEncoder(base64.StdEncoding, out)
	deflater, _ := flate.NewWriter(encoder, flate.BestSpeed)
	_, _ = deflater.Write(payload)
	_ = deflater.Close()
	_ = encoder.Close()
	return out.Bytes()
}

// Scanner reads the frames in a stream.
type Scanner struct{ reader *bufio.Reader }

// NewScanner returns a Scanner that reads from r.
func NewScanner(r io.Reader) *Scanner { return &Scanner{bufio.NewReader(r)} }

// Next decodes the next intact frame as soon as its line ends, and skips all other lines.
// At the end of the stream it returns io.EOF.
func (s *Scanner) Next(into any) error {
	for {
		line, err := s.line()
		if len(line) > headerLength && bytes.Equal(line[:headerLength], header(line[headerLength:])) {
			if err := decode(line[headerLength:], into); err != nil {
				return fmt.Errorf("%w: %w", ErrPayload, err)
			}
			return nil
		}
		if err != nil {
			return err
		}
	}
}

// line returns the next line, or nothing for one that cannot be a frame.
func (s *Scanner) line() ([]byte, error) {
	var line []byte
	chunk, err := s.reader.ReadSlice('\n')
	wanted := bytes.HasPrefix(chunk, []byte(magic))
	for {
		if wanted = wanted && len(line)+len(chunk) <= maxLine; wanted {
			line = append(line, chunk...)
		} else {
			line = nil
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return bytes.TrimRight(line, "\r\n"), err
		}
		chunk, err = s.reader.ReadSlice('\n')
	}
}

func decode(payload []byte, into any) error {
	if payload[0] == compressedMark {
		inflater := flate.NewReader(base64.NewDecoder(base64.StdEncoding, bytes.NewReader(payload[1:])))
		var err error
		if payload, err = io.ReadAll(io.LimitReader(inflater, maxPayload+1)); err != nil {
			return err
		}
		if len(payload) > maxPayload {
			return fmt.Errorf("it holds more than %d bytes", maxPayload)
		}
	}
	return json.Unmarshal(payload, into)
}
