package archive

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"crypto/rand"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
)

// The index has a partition for each namespace and month, and a task belongs to the month of its creation. A partition
// is a few segments, which never change. A write adds a segment that takes in the smaller ones, and then deletes those.
// So a crash or a second writer can leave a row twice, which a reader notices, but can never lose one.
const (
	// smallSegment is taken in by every write, and holds several hundred tasks.
	smallSegment = 32 << 10
	// largeSegment is the most that a write takes in.
	largeSegment = 4 << 20
	// batchBytes is the most that is asked for at once, unless one segment is larger.
	batchBytes = 1 << 20
	// MonthLayout is how a Partition's month is written.
	MonthLayout = "2006-01"
	// MaxBatch is the most segments that are asked for at once, and Readers how many batches are read at once.
	MaxBatch = 16
	Readers  = 4
)

// Partition is a part of the index. An empty field stands for all, and a month needs a namespace.
type Partition struct {
	Namespace string `json:"namespace"`
	Month     string `json:"month"`
}

// Segment is one object of the index: rows in CSV, sorted by UID, in gzip.
type Segment struct {
	Partition
	Name string `json:"name"`
	Size int64  `json:"size"`
}

// Path names a segment within its namespace.
func (s Segment) Path() string { return s.Month + "/" + s.Name }

// Index can be read.
type Index interface {
	Segments(ctx context.Context, of Partition) ([]Segment, error)
	// ReadSegments reads a batch of one namespace. It gives nil for a segment that has been taken into another.
	ReadSegments(ctx context.Context, batch []Segment) ([][]byte, error)
}

// WritableIndex can be written too.
type WritableIndex interface {
	Index
	WriteSegment(ctx context.Context, segment Segment, data []byte) error
	DeleteSegment(ctx context.Context, segment Segment) error
}

// Partition is the part of the index that the entry belongs to.
func (e *Entry) Partition() Partition {
	return Partition{Namespace: e.Namespace, Month: e.Created.UTC().Format(MonthLayout)}
}

// Add puts entries of one partition in the index, in place of any earlier ones for the same tasks.
func Add(ctx context.Context, index WritableIndex, now time.Time, entries ...Entry) error {
	rows := make([]row, len(entries))
	for i := range entries {
		rows[i] = entries[i].row(now)
	}
	slices.SortFunc(rows, func(a, b row) int { return cmp.Compare(a[0], b[0]) })
	data, _ := pack(func(write func(row) error) error {
		for _, r := range rows {
			_ = write(r) // Writes to a buffer cannot fail.
		}
		return nil
	})
	partition := entries[0].Partition()
	segments, err := index.Segments(ctx, partition)
	if err != nil {
		return err
	}
	segments = toTakeIn(segments, int64(len(data)))
	cursors, err := open(ctx, index, segments)
	if err != nil {
		return err
	}
	merged, err := pack(func(write func(row) error) error { return merge(append(cursors, &cursor{data: data}), write) })
	// A segment that is damaged must not keep new tasks out.
	if err != nil {
		merged, cursors = data, nil
	}
	// The name sorts after those that it replaces, so a listing that is under way finds one or the other.
	name := fmt.Sprintf("%016d-%s.csv.gz", now.UnixMicro(), rand.Text()[:8])
	if err := index.WriteSegment(ctx, Segment{Partition: partition, Name: name}, merged); err != nil {
		return err
	}
	for _, taken := range cursors {
		if err := index.DeleteSegment(ctx, taken.Segment); err != nil {
			return err
		}
	}
	return nil
}

// toTakeIn chooses the segments that are small, or at most twice the size of what they join. So a partition has few
// segments, and a row is written again only a few times.
func toTakeIn(segments []Segment, size int64) []Segment {
	slices.SortFunc(segments, func(a, b Segment) int { return cmp.Compare(a.Size, b.Size) })
	for i, segment := range segments {
		if segment.Size > max(smallSegment, 2*size) || size+segment.Size > largeSegment {
			return segments[:i]
		}
		size += segment.Size
	}
	return segments
}

// Span is the tasks that were created from Since until just before Until, in one namespace or, if that is empty, in all.
// A zero time sets no bound.
type Span struct {
	Namespace    string
	Since, Until time.Time
}

// Has reports whether the span includes a moment.
func (s Span) Has(moment time.Time) bool {
	return !moment.Before(s.Since) && (s.Until.IsZero() || moment.Before(s.Until))
}

// Scan visits the latest entry of each task in a span, in no order, one at a time. It holds only the partitions that
// it is reading, and those compressed.
func Scan(ctx context.Context, index Index, span Span, visit func(*Entry)) error {
	segments, err := index.Segments(ctx, Partition{Namespace: span.Namespace})
	if err != nil {
		return err
	}
	segments = slices.DeleteFunc(segments, func(segment Segment) bool {
		return segment.Month < span.Since.UTC().Format(MonthLayout) || !span.Until.IsZero() && segment.Month > span.Until.UTC().Format(MonthLayout)
	})
	slices.SortStableFunc(segments, func(a, b Segment) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Month, b.Month))
	})
	var visiting sync.Mutex
	visitInSpan := func(entry *Entry) {
		if span.Has(entry.Created) {
			visiting.Lock()
			defer visiting.Unlock()
			visit(entry)
		}
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(Readers)
	for len(segments) > 0 && ctx.Err() == nil {
		// A task's rows are all in one partition, so a reader takes whole ones.
		n := batchLength(segments)
		for n < len(segments) && segments[n].Partition == segments[n-1].Partition {
			n++
		}
		share := segments[:n]
		segments = segments[n:]
		group.Go(func() error { return scanShare(ctx, index, share, visitInSpan) })
	}
	stopped := ctx.Err()
	return cmp.Or(group.Wait(), stopped)
}

// batchLength is how many of the first segments can be asked for at once.
func batchLength(segments []Segment) int {
	n, size := 1, segments[0].Size
	for ; n < min(len(segments), MaxBatch) && segments[n].Namespace == segments[0].Namespace; n++ {
		if size += segments[n].Size; size > batchBytes {
			break
		}
	}
	return n
}

func scanShare(ctx context.Context, index Index, segments []Segment, visit func(*Entry)) error {
	cursors, err := open(ctx, index, segments)
	if err != nil {
		return err
	}
	for len(segments) > 0 {
		partition := segments[0].Partition
		listed := len(segments)
		segments = slices.DeleteFunc(segments, func(segment Segment) bool { return segment.Partition == partition })
		own := slices.DeleteFunc(slices.Clone(cursors), func(c *cursor) bool { return c.Partition != partition })
		if len(own) < listed-len(segments) {
			if own, err = catchUp(ctx, index, partition, own); err != nil {
				return err
			}
		}
		var entry Entry
		if err := merge(own, func(r row) (err error) {
			if entry, err = r.entry(partition.Namespace); err != nil {
				return fmt.Errorf("the index of %s for %s is damaged: %w", partition.Namespace, partition.Month, err)
			}
			visit(&entry)
			return nil
		}); err != nil {
			return err
		}
	}
	return nil
}

// catchUp follows a writer who replaced a segment between the listing and the reading. It keeps what has been read,
// since a row that comes twice does no harm.
func catchUp(ctx context.Context, index Index, partition Partition, cursors []*cursor) ([]*cursor, error) {
	const attempts = 20
	for range attempts {
		segments, err := index.Segments(ctx, partition)
		if err != nil {
			return nil, err
		}
		segments = slices.DeleteFunc(segments, func(segment Segment) bool {
			return slices.ContainsFunc(cursors, func(c *cursor) bool { return c.Name == segment.Name })
		})
		more, err := open(ctx, index, segments)
		if cursors = append(cursors, more...); err != nil || len(more) == len(segments) {
			return cursors, err
		}
	}
	return nil, fmt.Errorf("the index of %s for %s changes faster than it can be read", partition.Namespace, partition.Month)
}

// open leaves out the segments that have gone.
func open(ctx context.Context, index Index, segments []Segment) (cursors []*cursor, _ error) {
	for len(segments) > 0 {
		batch := segments[:batchLength(segments)]
		contents, err := index.ReadSegments(ctx, batch)
		if err != nil {
			return nil, err
		}
		for i, data := range contents {
			if data != nil {
				cursors = append(cursors, &cursor{Segment: batch[i], data: data})
			}
		}
		segments = segments[len(batch):]
	}
	return cursors, nil
}

// cursor goes through a segment. Its row is nil at the end.
type cursor struct {
	Segment
	data   []byte
	reader *csv.Reader
	row    row
}

func (c *cursor) next() error {
	if c.reader == nil {
		unpacked, err := gzip.NewReader(bytes.NewReader(c.data))
		if err != nil {
			return c.damaged(err)
		}
		c.reader = csv.NewReader(unpacked)
		c.reader.ReuseRecord, c.reader.FieldsPerRecord = true, -1
	}
	record, err := c.reader.Read()
	switch c.row = record; {
	case errors.Is(err, io.EOF):
		return nil
	case err != nil:
		return c.damaged(err)
	case len(record) < columns:
		return c.damaged(csv.ErrFieldCount)
	}
	return nil
}

func (c *cursor) damaged(cause error) error {
	return fmt.Errorf("the archive's index/%s/%s is damaged: %w", c.Namespace, c.Path(), cause)
}

// merge visits the newest row of each UID, in order.
func merge(cursors []*cursor, visit func(row) error) error {
	for _, c := range cursors {
		if err := c.next(); err != nil {
			return err
		}
	}
	for {
		var first row
		for _, c := range cursors {
			if c.row != nil && (first == nil || c.row[0] < first[0] || c.row[0] == first[0] && c.row[1] > first[1]) {
				first = c.row
			}
		}
		if first == nil {
			return nil
		}
		uid := first[0]
		if err := visit(first); err != nil {
			return err
		}
		for _, c := range cursors {
			for c.row != nil && c.row[0] == uid {
				if err := c.next(); err != nil {
					return err
				}
			}
		}
	}
}

func pack(fill func(write func(row) error) error) ([]byte, error) {
	var packed bytes.Buffer
	compressor := gzip.NewWriter(&packed)
	writer := csv.NewWriter(compressor)
	err := fill(func(r row) error { return writer.Write(r) })
	writer.Flush()
	err = errors.Join(err, compressor.Close())
	return packed.Bytes(), err
}
