package cli

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/hooksim/hooksim/internal/capture"
	"github.com/hooksim/hooksim/internal/engine"
	"github.com/hooksim/hooksim/internal/words"
)

func verifyCommand() command {
	return command{
		use: "verify PROVIDER", group: authoring, least: 1, most: 1, flags: "request headers header body secret public-url",
		short: "Say whether a captured delivery's signature holds, and if not, which step breaks",
		long:  "Its age is not judged. Give the whole request in one file, or the body with --headers or --header.",
		examples: []string{
			"hooksim verify iorq --request captured.http --secret \"$IORQ_SECRET\"",
			"hooksim verify qidtvm --headers headers.txt --body body.json --public-url https://api.example.test/qi",
		},
		complete: completeProvider, run: verify,
	}
}

func verify(in *invocation) error {
	provider, err := in.provider()
	if err != nil {
		return err
	}
	d, err := in.captured(provider)
	if err != nil {
		return err
	}
	palette := in.palette()
	for _, step := range capture.Verify(provider, d, time.Now()) {
		fmt.Fprintf(in.Stdout, "%s %s\n", palette.Mark(step.Outcome), words.Excerpt(step.Text, 600))
		if step.Outcome == engine.Failed {
			fmt.Fprintln(in.Stdout, palette.Outcome(engine.Failed, "The signature does not hold."))
			return exit(engine.Failure)
		}
	}
	fmt.Fprintln(in.Stdout, palette.Outcome(engine.Passed, "The signature holds."))
	return nil
}

func (in *invocation) captured(provider string) (d capture.Delivery, err error) {
	r, defaults := in.For(provider), engine.Config{}.WithDefaults()
	if err := engine.CheckSecret(provider, r.Secret); err != nil {
		return d, in.Problem("secret", err.Error())
	}
	if r.Secret == "" {
		fmt.Fprintln(in.Stderr, "There is no --secret, so hooksim's development secret is used.")
	}
	d.Secret, d.URL = cmp.Or(r.Secret, defaults.Target(provider).Secret), string(r.PublicURL)
	if (in.Request == "") == (in.Body == "") || in.Request != "" && in.Headers != "" {
		return d, errors.New("give the delivery as --request FILE, or as --body FILE with --headers FILE or --header 'Name: value'")
	}
	if d.Body, err = in.readText(cmp.Or(in.Request, in.Body)); err == nil && in.Request != "" {
		d.Headers, d.Body, err = capture.Request(string(in.Request), d.Body)
	}
	if err == nil && in.Headers != "" {
		var text []byte
		if text, err = in.readText(in.Headers); err == nil {
			d.Headers, err = capture.Headers(string(in.Headers), text)
		}
	}
	d.Headers = d.Headers.With(r.Header...)
	return d, err
}
