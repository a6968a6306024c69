package manager

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"iter"
	"net/http"
)

const (
	defaultLimit = 10
	mostLimit    = 200
	// A cursor is a position, the listing that it belongs to, and a signature of both.
	positionSize, scopeSize, macSize = 8, 8, 16
)

// paging is which page of a listing is wanted. A position is a record's sequence number,
// which records made later do not shift.
type paging struct {
	limit int
	after int64 // 0 for the first page
	scope [scopeSize]byte
}

type page[V any] struct {
	Response      []V     `json:"response"`
	Count         int     `json:"count"`
	NextPageToken *string `json:"next_page_token"`
}

// paging reads limit and next_page_token, and reports all that the input has refused.
func (c *call) paging(in *input, listing string) (paging, error) {
	scope := sha256.Sum256([]byte(listing + "\x00" + c.id + "\x00" + c.fund + "\x00" + c.grant.Client))
	p := paging{limit: cmp.Or(in.whole("limit", mostLimit), defaultLimit), scope: [scopeSize]byte(scope[:])}
	token := in.fields.Field("next_page_token").Text
	if err := in.err(); err != nil || token == "" {
		return p, err
	}
	position, issuedFor, valid := readCursor(token)
	if !valid {
		return p, refuse(http.StatusBadRequest, "invalid_cursor", "Invalid pagination cursor")
	}
	if p.after = position; issuedFor != p.scope {
		return p, refuse(http.StatusBadRequest, "invalid_request", "Pagination cursor belongs to another listing")
	}
	return p, nil
}

func cursor(position int64, scope [scopeSize]byte) string {
	signed := append(binary.BigEndian.AppendUint64(nil, uint64(position)), scope[:]...)
	mac := hmac.New(sha256.New, []byte(signingKey))
	mac.Write(signed)
	return base64.RawURLEncoding.EncodeToString(mac.Sum(signed)[:positionSize+scopeSize+macSize])
}

func readCursor(token string) (position int64, scope [scopeSize]byte, valid bool) {
	raw, err := base64.RawURLEncoding.DecodeString(token)
	if err != nil || len(raw) != positionSize+scopeSize+macSize {
		return 0, scope, false
	}
	position, scope = int64(binary.BigEndian.Uint64(raw)), [scopeSize]byte(raw[positionSize:])
	return position, scope, hmac.Equal([]byte(token), []byte(cursor(position, scope)))
}

// pageOf shows the first records that are wanted.
func pageOf[R, V any](p paging, records iter.Seq2[int, R], wanted func(R) (position int64, ok bool), view func(R) V) page[V] {
	out := page[V]{Response: []V{}}
	var last int64
	for _, record := range records {
		position, ok := wanted(record)
		if !ok {
			continue
		}
		if out.Count == p.limit {
			out.NextPageToken = new(cursor(last, p.scope))
			break
		}
		out.Response, out.Count, last = append(out.Response, view(record)), out.Count+1, position
	}
	return out
}
