// Package ident derives identities and choices by hashing labels, so that a value depends
// only on what it is for and never on the order in which values were asked for.
package ident

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/oklog/ulid/v2"
)

// Source is a point in a tree of labels.
type Source [sha256.Size]byte

// New returns the root of the tree named by key.
func New(key string) Source { return Source{}.With(key) }

// Fresh returns a run id that no other run has.
func Fresh() string { return strings.ToLower(rand.Text()[:10]) }

// With returns the child of s called label.
func (s Source) With(label string) Source {
	var buf [96]byte
	return sha256.Sum256(append(append(buf[:0], s[:]...), label...))
}

// Nth returns the nth child of s.
func (s Source) Nth(n int64) Source {
	var buf [sha256.Size + 9]byte
	copy(buf[:], s[:])
	binary.BigEndian.PutUint64(buf[sha256.Size+1:], uint64(n))
	return sha256.Sum256(buf[:])
}

// Intn returns a number from 0 to n-1.
func (s Source) Intn(n int) int { return int(binary.BigEndian.Uint64(s[:]) % uint64(n)) }

// UUID returns a version 4 UUID.
func (s Source) UUID() string {
	id := uuid.UUID(s[:16])
	id[6] = id[6]&0x0f | 0x40
	id[8] = id[8]&0x3f | 0x80
	return id.String()
}

// ULID returns a ULID dated at.
func (s Source) ULID(at time.Time) string {
	id := ulid.ULID(s[:16])
	_ = id.SetTime(ulid.Timestamp(at)) // the clock's range lies within a ULID's
	return id.String()
}

// Alphabets for Text.
const (
	Digits = "0123456789"
	Upper  = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
	Mixed  = Digits + "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
)

// Text returns n characters of the alphabet.
func (s Source) Text(alphabet string, n int) string {
	out := make([]byte, n)
	for i := range out {
		if i > 0 && i%len(s) == 0 {
			s = s.Nth(int64(i))
		}
		out[i] = alphabet[int(s[i%len(s)])%len(alphabet)]
	}
	return string(out)
}
