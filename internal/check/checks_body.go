package check

import (
	"cmp"

	"github.com/hooksim/hooksim/internal/engine"
	"github.com/hooksim/hooksim/internal/payload"
)

const (
	rawBytesRule = "The signature covers the bytes as they were sent. {QI|IORQ} does not say how it spells its JSON."
	rawBytesCost = "Genuine events would be refused whenever the provider's spelling differs from the receiver's."
	rawBytesFix  = "Verify the raw request body, before any JSON parsing, and without decoding it as text."
	spacingID    = "body.spacing"
	keyOrderID   = "body.key-order"
	utf8ID       = "body.utf8"
)

// rawBytesIDs are the checks that a receiver which hashes anything but the raw bytes fails, from the broadest.
func rawBytesIDs() []string {
	return []string{spacingID, keyOrderID, "body.numbers", "body.escapes", utf8ID, "body.split"}
}

func bodyChecks() []Check {
	checks := []Check{
		{
			ID: spacingID, Title: "Any spacing of the JSON is accepted", Sent: "a genuine event with other spacing",
			build: func(s *script) {
				for _, layout := range []payload.Tweak{"compact", "spaced", "pretty"} {
					s.accepted(styled(s.event(), layout), string(layout))
				}
			},
		},
		{
			ID: keyOrderID, Title: "Any order of the keys is accepted", Sent: "a genuine event with its keys in another order",
			build: func(s *script) {
				s.accepted(styled(s.event(), "sorted"), "sorted")
				s.accepted(styled(s.event(), "reversed"), "sorted backwards")
			},
		},
		{
			ID: "body.numbers", Title: "An amount such as 10.50 is accepted", Sent: "a genuine event with the amount 10.50, which re-encodes as 10.5",
			build: func(s *script) {
				edits := s.amounts("10.50")
				if edits == nil {
					edits = s.newField("amount", payload.Num("10.50"))
				}
				s.accepted(s.event(edits...), "")
			},
		},
		{
			ID: "body.escapes", Title: "Escaped accents and slashes are accepted", Sent: `a genuine event that writes ç as \u00e7 and / as \/`,
			build: func(s *script) { s.accepted(styled(s.accented(), "escaped", "slashes"), "") },
		},
		{
			ID: utf8ID, Title: "Raw UTF-8 accents are accepted", Sent: "a genuine event with accented letters as UTF-8 bytes",
			Fix:   "Hash the body as bytes. It is being decoded as ASCII or Latin-1, or re-encoded, on the way.",
			build: func(s *script) { s.accepted(styled(s.accented(), "raw"), "") },
		},
		{
			ID: "body.split", Title: "A body that arrives in two pieces is accepted", Sent: "a genuine event in two writes, the first ending inside an accented letter",
			Cost: "Now and then, by how the network cuts the packets, a genuine event would be refused.",
			Fix:  "Read the whole body as bytes and join them. Do not read once, or turn each chunk into text.",
			build: func(s *script) {
				s.fault(engine.Fault{SplitBody: 1})
				s.accepted(styled(s.accented(), "raw"), "")
			},
		},
		{
			ID: "body.newline", Title: "A body that ends in a line break is accepted", Sent: "a genuine event whose signed bytes end in a line break",
			Fix:   "Do not trim the body before verifying it.",
			build: func(s *script) { s.accepted(styled(s.event(), "newline"), "") },
		},
		sizeCheck("body.150kb", "150 kB", 150_000), sizeCheck("body.1mb", "1 MB", 1_000_000),
	}
	for i := range checks {
		c := &checks[i]
		c.For, c.After = Everyone, ids(checks[:i])
		c.Rule, c.Cost, c.Fix = cmp.Or(c.Rule, rawBytesRule), cmp.Or(c.Cost, rawBytesCost), cmp.Or(c.Fix, rawBytesFix)
	}
	return checks
}

func sizeCheck(id, size string, bytes int) Check {
	return Check{
		ID: id, Title: "A body of " + size + " is accepted", Warn: Everyone, Sent: "a genuine event of " + size,
		Rule: "{QI|IORQ} states no largest body, and some events carry lists.",
		Cost: "A large event would be refused on every attempt, and lost.",
		Fix:  "Raise the body limit of the framework and of any proxy. Express allows 100 kB unless told otherwise.",
		build: func(s *script) {
			emit := s.event()
			emit.Padding, s.after = bytes, append(s.after, newFieldsID)
			s.accepted(emit, "")
		},
	}
}
