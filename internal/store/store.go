// Package store is the state file: a bbolt database with one bucket for each kind of record.
package store

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"hash/fnv"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"strconv"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"github.com/hooksim/hooksim/internal/saved"
)

// Format is the version of the file's layout and records.
const Format = 1

const (
	markBucket = "hooksim"
	formatKey  = "format"
	// lockPatience covers the moment that a killed process takes to let go.
	lockPatience = 300 * time.Millisecond
)

// File is an open state file. Each record is its JSON followed by a CRC-32, since bbolt
// itself checks only its two meta pages.
type File struct{ db *bolt.DB }

// Open opens a state file, or makes one that only its owner can read. A file that is
// refused has only been read.
func Open(path string) (*File, error) {
	file, err := open(path)
	if errors.Is(err, bolterrors.ErrTimeout) {
		err = errors.New("it is locked by another hooksim; stop that one, or use another file")
	} else if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = fmt.Errorf("%w; check the path and its permissions", pathErr.Err)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: the state file cannot be used: %w", path, err)
	}
	return file, nil
}

func open(path string) (*File, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && info.Size() == 0 && info.Mode().IsRegular() {
		err = create(path, err == nil)
	} else if err == nil {
		err = inspect(path, info.Size())
	}
	if err == nil {
		err = os.Chmod(path, 0o600) // it holds secrets
	}
	if err != nil {
		return nil, err
	}
	db, err := bolt.Open(path, 0o600, &bolt.Options{Timeout: lockPatience, FreelistType: bolt.FreelistMapType})
	return &File{db}, err
}

// create makes the file under another name first, so that a kill leaves either none or a whole one.
func create(path string, replace bool) error {
	temporary, err := os.CreateTemp(filepath.Dir(path), ".hooksim-*")
	if err != nil {
		return err
	}
	defer os.Remove(temporary.Name())
	if err := temporary.Close(); err != nil {
		return err
	}
	db, err := bolt.Open(temporary.Name(), 0o600, nil)
	if err != nil {
		return err
	}
	err = db.Update(func(tx *bolt.Tx) error {
		mark, err := tx.CreateBucket([]byte(markBucket))
		if err != nil {
			return err
		}
		return mark.Put([]byte(formatKey), []byte(strconv.Itoa(Format)))
	})
	if err = errors.Join(err, db.Close()); err != nil {
		return err
	}
	if _, err := os.Stat(path); err == nil && !replace { // another hooksim got there first
		return nil
	}
	return os.Rename(temporary.Name(), path)
}

func damaged(cause any) error {
	return fmt.Errorf("it is damaged, or is not a hooksim state file (%v); restore a copy, or move it away to start afresh", cause)
}

// inspect reads the whole file without writing to it. bbolt panics, or faults, on a bad page.
func inspect(path string, size int64) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = damaged("a page cannot be read")
		}
	}()
	db, err := bolt.Open(path, 0, &bolt.Options{ReadOnly: true, PreLoadFreelist: true, Timeout: lockPatience})
	if _, isPath := errors.AsType[*fs.PathError](err); isPath || errors.Is(err, bolterrors.ErrTimeout) {
		return err
	} else if err != nil {
		return damaged(err)
	}
	defer db.Close()
	if err := checkMetaPages(path, db.Info().PageSize); err != nil {
		return err
	}
	return db.View(func(tx *bolt.Tx) error {
		if tx.Size() > size {
			return damaged("it is cut short")
		}
		if err := checkFormat(tx.Bucket([]byte(markBucket))); err != nil {
			return err
		}
		return tx.ForEach(func(kind []byte, bucket *bolt.Bucket) error {
			if string(kind) == markBucket {
				return nil
			}
			return bucket.ForEach(func(key, record []byte) error {
				if at := len(record) - crc32.Size; at < 0 || binary.BigEndian.Uint32(record[at:]) != checksum(string(kind), key, record[:at]) {
					return damaged("a record does not match its checksum")
				}
				return nil
			})
		})
	})
}

// checkMetaPages refuses a file with one bad meta page. bbolt would use the other in silence,
// and that may be the one from before the last acknowledged write.
func checkMetaPages(path string, pageSize int) error {
	const pageHeader, fields = 16, 56 // bbolt's layout: the fields are followed by their FNV-1a sum
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	for page := range 2 {
		meta, sum := make([]byte, fields+8), fnv.New64a()
		_, err := file.ReadAt(meta, int64(page*pageSize+pageHeader))
		if sum.Write(meta[:fields]); err != nil || sum.Sum64() != binary.NativeEndian.Uint64(meta[fields:]) {
			return damaged("one of its first two pages cannot be read")
		}
	}
	return nil
}

func checkFormat(mark *bolt.Bucket) error {
	if mark == nil {
		return damaged("it has no format version")
	}
	switch format, _ := strconv.Atoi(string(mark.Get([]byte(formatKey)))); {
	case format > Format:
		return fmt.Errorf("it has format %d, from a newer hooksim, and this one reads up to format %d; upgrade hooksim", format, Format)
	case format < 1:
		return damaged("its format version cannot be read")
	}
	return nil
}

func checksum(kind string, key, value []byte) uint32 {
	return crc32.Update(crc32.ChecksumIEEE(append([]byte(kind), key...)), crc32.IEEETable, value)
}

// Close closes the file.
func (f *File) Close() error { return f.db.Close() }

// Each calls visit with every record of a kind, in the order of their keys.
func (f *File) Each(kind string, visit func(value []byte) error) error {
	return f.db.View(func(tx *bolt.Tx) error {
		bucket := tx.Bucket([]byte(kind))
		if bucket == nil {
			return nil
		}
		return bucket.ForEach(func(_, record []byte) error { return visit(record[:len(record)-crc32.Size]) })
	})
}

// Write applies all the changes durably, or none of them.
func (f *File) Write(changes []saved.Change) error {
	return f.db.Update(func(tx *bolt.Tx) error {
		for _, change := range changes {
			bucket, err := tx.CreateBucketIfNotExists([]byte(change.Kind))
			if err != nil {
				return err
			}
			bucket.FillPercent = 0.9 // keys mostly ascend
			if key := binary.BigEndian.AppendUint64(nil, uint64(change.Seq)); change.Value == nil {
				err = bucket.Delete(key)
			} else {
				err = bucket.Put(key, binary.BigEndian.AppendUint32(change.Value, checksum(change.Kind, key, change.Value)))
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// Clear removes every record.
func (f *File) Clear() error {
	return f.db.Update(func(tx *bolt.Tx) error {
		var kinds []string
		err := tx.ForEach(func(kind []byte, _ *bolt.Bucket) error {
			kinds = append(kinds, string(kind))
			return nil
		})
		for i := 0; i < len(kinds) && err == nil; i++ {
			if kinds[i] != markBucket {
				err = tx.DeleteBucket([]byte(kinds[i]))
			}
		}
		return err
	})
}
