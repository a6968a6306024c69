// Package saved tracks which records have changed since they were last written to a Store.
package saved

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"
)

// Store keeps records, by kind and key, across restarts.
type Store interface {
	// Each calls visit with every record of a kind, in the order of their keys.
	Each(kind string, visit func(value []byte) error) error
	// Write applies all the changes durably, or none of them.
	Write(changes []Change) error
	// Clear removes every record.
	Clear() error
}

// Key names a record.
type Key struct {
	Kind string
	Seq  int64
}

// Change is a record's new JSON, or nil for its removal.
type Change struct {
	Key
	Value []byte
}

// Log holds the records that await writing. A nil Log, used when nothing is stored,
// forgets them. It is not safe for concurrent use.
type Log struct{ dirty map[Key]any }

// Put notes that a record has changed, or, when it is nil, that it is gone.
func (l *Log) Put(kind string, seq int64, record any) {
	if l == nil {
		return
	}
	if l.dirty == nil {
		l.dirty = map[Key]any{}
	}
	l.dirty[Key{kind, seq}] = record
}

// Len returns the number of records that await writing.
func (l *Log) Len() int {
	if l == nil {
		return 0
	}
	return len(l.dirty)
}

// Take encodes the records as they are now and empties the log. If they cannot be
// written, undo puts them back.
func (l *Log) Take() (changes []Change, undo func(), err error) {
	taken := l.dirty
	for key, record := range taken {
		change := Change{Key: key}
		if record != nil {
			if change.Value, err = json.Marshal(record); err != nil {
				return nil, nil, fmt.Errorf("encoding %s %d: %w", key.Kind, key.Seq, err)
			}
		}
		changes = append(changes, change)
	}
	// In key order, a B-tree takes a large batch in linear time.
	slices.SortFunc(changes, func(a, b Change) int { return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Seq, b.Seq)) })
	l.dirty = nil
	return changes, func() {
		for key, record := range taken {
			if _, newer := l.dirty[key]; !newer {
				l.Put(key.Kind, key.Seq, record)
			}
		}
	}, nil
}

// Load decodes every record of a kind, on all processors, and then hands each to use, in order.
func Load[T any](store Store, kind string, use func(*T) error) error {
	var records []*T
	var decoding errgroup.Group
	decoding.SetLimit(64)
	err := store.Each(kind, func(value []byte) error {
		record, text := new(T), bytes.Clone(value)
		records = append(records, record)
		decoding.Go(func() error { return json.Unmarshal(text, record) })
		return nil
	})
	if err := decoding.Wait(); err != nil {
		return fmt.Errorf("a record of kind %q cannot be read: %w", kind, err)
	}
	for i := 0; i < len(records) && err == nil; i++ {
		err = use(records[i])
	}
	return err
}
