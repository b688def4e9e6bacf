package archive

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"pgregory.net/rapid"

	"reins.dev/reins/internal/text"
)

// memoryIndex calls before ahead of each request, which can fail it or write meanwhile.
type memoryIndex struct {
	objects map[Segment][]byte
	before  func(verb string) error
}

func newMemoryIndex() *memoryIndex {
	return &memoryIndex{objects: map[Segment][]byte{}, before: func(string) error { return nil }}
}

func (m *memoryIndex) Segments(_ context.Context, of Partition) (segments []Segment, _ error) {
	err := m.before("list")
	for segment, data := range m.objects {
		if (of.Namespace == "" || of.Namespace == segment.Namespace) && (of.Month == "" || of.Month == segment.Month) {
			segment.Size = int64(len(data))
			segments = append(segments, segment)
		}
	}
	slices.SortFunc(segments, func(a, b Segment) int { return strings.Compare(a.Name, b.Name) })
	return segments, err
}

func (m *memoryIndex) ReadSegments(_ context.Context, batch []Segment) (contents [][]byte, err error) {
	for _, segment := range batch {
		err, segment.Size = errors.Join(err, m.before("read")), 0
		contents = append(contents, m.objects[segment])
	}
	return contents, err
}

func (m *memoryIndex) WriteSegment(_ context.Context, segment Segment, data []byte) error {
	err := m.before("write")
	if err == nil {
		m.objects[segment] = data
	}
	return err
}

func (m *memoryIndex) DeleteSegment(_ context.Context, segment Segment) error {
	err := m.before("delete")
	if segment.Size = 0; err == nil {
		delete(m.objects, segment)
	}
	return err
}

var january = time.Date(2027, 1, 10, 0, 0, 0, 0, time.UTC)

func scanAll(ctx context.Context, index Index, span Span) (map[types.UID]Entry, error) {
	found, twice := map[types.UID]Entry{}, error(nil)
	err := Scan(ctx, index, span, func(entry *Entry) {
		if _, seen := found[entry.UID]; seen {
			twice = fmt.Errorf("%s came twice", entry.UID)
		}
		found[entry.UID] = *entry
	})
	return found, errors.Join(err, twice)
}

func TestTheIndexLosesNothingAndCountsNothingTwice(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		ctx, index, now, want := context.Background(), newMemoryIndex(), january, map[types.UID]Entry{}
		tries := 0
		add := func(uid string) {
			entry := Entry{
				Namespace: "shop", UID: types.UID(uid), Created: january, Tokens: rapid.Int64Min(0).Draw(t, "tokens"), Cost: 0.000125,
				Input: text.Line(rapid.String().Draw(t, "input"), 120), Message: `故障, "quoted"`, Diagnosis: time.Minute,
			}
			// As the manager does, it tries until it succeeds.
			for err := errors.New("not yet"); err != nil; {
				now = now.Add(time.Second)
				err = Add(ctx, index, now, entry)
			}
			want[entry.UID] = entry
		}
		index.before = func(string) error {
			switch tries++; {
			case tries > 40:
			case rapid.IntRange(0, 7).Draw(t, "fails") == 7:
				return errors.New("the bucket is down")
			case rapid.IntRange(0, 7).Draw(t, "another leader writes") == 7:
				add(fmt.Sprint("other-", tries))
			}
			return nil
		}
		for range rapid.IntRange(1, 8).Draw(t, "writes") {
			add(rapid.SampledFrom([]string{"a", "b", "c"}).Draw(t, "uid"))
		}
		tries = 40
		if got, err := scanAll(ctx, index, Span{}); err != nil || !maps.Equal(got, want) {
			t.Fatalf("got %v, %v; want %v", got, err, want)
		}
	})
}

func TestAReaderFollowsAWriter(t *testing.T) {
	index, writes := newMemoryIndex(), 0
	write := func() error {
		writes++
		quiet := &memoryIndex{objects: index.objects, before: func(string) error { return nil }}
		return Add(t.Context(), quiet, january.Add(time.Duration(writes)*time.Second), Entry{Namespace: "shop", UID: types.UID(fmt.Sprint(writes)), Created: january})
	}
	index.before = func(verb string) error {
		if writes == 0 || verb == "read" && writes < 4 {
			return write()
		}
		return nil
	}
	if got, err := scanAll(t.Context(), index, Span{}); err != nil || len(got) != 4 {
		t.Errorf("got %d tasks, %v", len(got), err)
	}
}

func TestAPartitionHasFewSegments(t *testing.T) {
	index := newMemoryIndex()
	for batch := range 60 {
		entries := make([]Entry, 200)
		for i := range entries {
			entries[i] = Entry{Namespace: "shop", UID: types.UID(text.Hash(batch, i)), Created: january}
		}
		if err := Add(t.Context(), index, january.Add(time.Duration(batch)*time.Second), entries...); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := scanAll(t.Context(), index, Span{}); err != nil || len(got) != 12_000 || len(index.objects) > 5 {
		t.Errorf("got %d tasks in %d segments, %v", len(got), len(index.objects), err)
	}
}

func TestAPartitionLargerThanABatchCountsNothingTwice(t *testing.T) {
	index := newMemoryIndex()
	for i := range 3 * MaxBatch {
		entry := Entry{Namespace: "shop", Created: january.AddDate(0, i%2, 0), UID: types.UID(fmt.Sprint(i % 2)), Tokens: int64(i)}
		index.objects[Segment{Partition: entry.Partition(), Name: fmt.Sprint(i)}], _ = pack(func(write func(row) error) error {
			return write(entry.row(january.Add(time.Duration(i) * time.Second)))
		})
	}
	if got, err := scanAll(t.Context(), index, Span{}); err != nil || len(got) != 2 || got["1"].Tokens != 3*MaxBatch-1 {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestScanKeepsToItsSpan(t *testing.T) {
	index, february := newMemoryIndex(), time.Date(2027, 2, 1, 0, 0, 0, 0, time.UTC)
	for _, entry := range []Entry{
		{UID: "early", Namespace: "shop", Created: january}, {UID: "last", Namespace: "shop", Created: february.Add(-time.Second)},
		{UID: "next", Namespace: "shop", Created: february}, {UID: "theirs", Namespace: "bank", Created: february},
	} {
		if err := Add(t.Context(), index, february, entry); err != nil {
			t.Fatal(err)
		}
	}
	for want, span := range map[string]Span{
		"[early last next theirs]": {}, "[early last next]": {Namespace: "shop"}, "[next theirs]": {Since: february},
		"[last]": {Since: january.Add(time.Second), Until: february},
	} {
		if got, err := scanAll(t.Context(), index, span); err != nil || fmt.Sprint(slices.Sorted(maps.Keys(got))) != want {
			t.Errorf("%+v: got %v, %v; want %s", span, got, err, want)
		}
	}
}

func TestADamagedSegmentIsNamedAndKeepsNoTaskOut(t *testing.T) {
	index, entry := newMemoryIndex(), Entry{Namespace: "shop", UID: "a", Created: january}
	damaged := Segment{Partition: entry.Partition(), Name: "0-cut.csv.gz"}
	whole, _ := pack(func(write func(row) error) error { return write(entry.row(january)) })
	index.objects[damaged] = whole[:len(whole)-4]
	if err := Add(t.Context(), index, january, entry); err != nil {
		t.Fatal(err)
	}
	if _, err := scanAll(t.Context(), index, Span{}); err == nil || !strings.Contains(err.Error(), "index/shop/2027-01/0-cut.csv.gz is damaged") {
		t.Errorf("got %v", err)
	}
	delete(index.objects, damaged)
	if got, err := scanAll(t.Context(), index, Span{}); err != nil || got["a"] != entry {
		t.Errorf("got %v, %v", got, err)
	}
}
