package frame

import (
	"bufio"
	"bytes"
	"compress/flate"
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

// A frame is the line "reins1 CHECKSUM PAYLOAD". The payload is JSON, or a mark and base64: "z" and the DEFLATE of
// JSON that is so long that the log could be rotated, or "e" and the AES-GCM of either, mark included.
const (
	magic          = "reins1 "
	checksumLength = 32
	headerLength   = len(magic) + checksumLength + 1
	compressedMark = 'z'
	encryptedMark  = 'e'
	compressAbove  = 2 << 20
	maxLine        = 16 << 20
	maxPayload     = 48 << 20
	// LargeAbove is the size from which a report is announced.
	LargeAbove = 32 << 10
)

// ErrPayload marks an intact frame that does not hold what was asked for. Scanning can go on after it.
var ErrPayload = errors.New("unreadable frame")

// Encode frames a value that is known to be encodable.
func Encode(value any) []byte { return encode(marshal(value), "") }

// EncodeFinished frames the last report of a log, encrypted with the invocation's key.
func EncodeFinished(report Report, key string) (frames []byte) {
	payload := marshal(report)
	if len(payload) > LargeAbove {
		frames = Encode(Report{Event: Large, Attempt: report.Attempt, Size: len(payload)})
	}
	return append(frames, encode(payload, key)...)
}

func marshal(value any) []byte {
	payload, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return payload
}

// encode puts a newline in front, which ends whatever a dropped sender left behind.
func encode(payload []byte, key string) []byte {
	if len(payload) > compressAbove {
		payload = compress(payload)
	}
	if key != "" {
		payload = cipherOf(key).Seal([]byte{encryptedMark}, nil, payload, nil)
	}
	if payload[0] == compressedMark || payload[0] == encryptedMark {
		payload = base64.StdEncoding.AppendEncode([]byte{payload[0]}, payload[1:])
	}
	return fmt.Appendf(make([]byte, 0, headerLength+len(payload)+2), "\n%s%s\n", header(payload), payload)
}

func cipherOf(key string) cipher.AEAD {
	// Neither call can fail with a key of this length.
	sum := sha256.Sum256([]byte(key))
	block, _ := aes.NewCipher(sum[:])
	aead, _ := cipher.NewGCMWithRandomNonce(block)
	return aead
}

func header(payload []byte) []byte {
	sum := sha256.Sum256(payload)
	return fmt.Appendf(nil, "%s%x ", magic, sum[:checksumLength/2])
}

func compress(payload []byte) []byte {
	// None of these calls can fail: the level is valid, and the writes go to memory.
	out := bytes.NewBuffer([]byte{compressedMark})
	deflater, _ := flate.NewWriter(out, flate.BestSpeed)
	_, _ = deflater.Write(payload)
	_ = deflater.Close()
	return out.Bytes()
}

// Scanner reads the frames in a stream.
type Scanner struct {
	reader *bufio.Reader
	// Key opens the frames that are encrypted.
	Key string
}

// NewScanner returns a Scanner that reads from r.
func NewScanner(r io.Reader) *Scanner { return &Scanner{reader: bufio.NewReader(r)} }

// Next decodes the next intact frame as soon as its line ends, and skips all other lines.
// At the end of the stream it returns io.EOF.
func (s *Scanner) Next(into any) error {
	for {
		line, err := s.line()
		if len(line) > headerLength && bytes.Equal(line[:headerLength], header(line[headerLength:])) {
			if err := decode(line[headerLength:], s.Key, into); err != nil {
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
		wanted = wanted && len(line)+len(chunk) <= maxLine
		if wanted {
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

func decode(payload []byte, key string, into any) (err error) {
	if payload[0] == compressedMark || payload[0] == encryptedMark {
		if payload, err = base64.StdEncoding.AppendDecode([]byte{payload[0]}, payload[1:]); err != nil {
			return err
		}
	}
	if payload[0] == encryptedMark {
		if payload, err = cipherOf(key).Open(payload[1:1], nil, payload[1:], nil); err != nil {
			return err
		}
	}
	if bytes.HasPrefix(payload, []byte{compressedMark}) {
		if payload, err = io.ReadAll(io.LimitReader(flate.NewReader(bytes.NewReader(payload[1:])), maxPayload+1)); err != nil {
			return err
		}
		if len(payload) > maxPayload {
			return fmt.Errorf("it holds more than %d bytes", maxPayload)
		}
	}
	return json.Unmarshal(payload, into)
}
