package cli

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/hooksim/hooksim/internal/catalog"
	"github.com/hooksim/hooksim/internal/check"
	"github.com/hooksim/hooksim/internal/engine"
	"github.com/hooksim/hooksim/internal/iorq"
	"github.com/hooksim/hooksim/internal/payload"
	"github.com/hooksim/hooksim/internal/qidtvm"
	"github.com/hooksim/hooksim/internal/scenario"
	"github.com/hooksim/hooksim/internal/words"
)

// listing is one call of list.
type listing struct {
	*invocation
	table     io.Writer
	providers []string
	name      string // of one item, or ""
}

func listers() map[string]func(listing) error {
	return map[string]func(listing) error{"events": listing.events, "scenarios": listing.scenarios, "checks": listing.checks, "assumptions": listing.assumptions}
}

func listCommand() command {
	return command{
		use: "list events|scenarios|checks|assumptions [PROVIDER] [TYPE]", group: authoring, least: 1, most: 3,
		flags: "catalog sample env contract fund seed run-id start quiet",
		short: "Show the event types, the bundled scenarios, the checks, or what hooksim assumes",
		long:  "Events come with an example body, unless --quiet. One TYPE is shown laid out over lines.",
		examples: []string{
			"hooksim list events iorq", "hooksim list events iorq installment.settled --contract v1", "hooksim list scenarios", "hooksim list checks qidtvm", "hooksim list assumptions",
		},
		complete: func(args []string) ([]string, cobra.ShellCompDirective) {
			if len(args) == 0 {
				return slices.Sorted(maps.Keys(listers())), cobra.ShellCompDirectiveNoFileComp
			}
			return triggerCommand().complete(args[1:])
		},
		run: list,
	}
}

func list(in *invocation) error {
	what, rest := in.args[0], in.args[1:]
	lister := listers()[what]
	if lister == nil {
		return fmt.Errorf("there is no list of %.40q; %s", what, words.Suggest(what, slices.Sorted(maps.Keys(listers()))))
	}
	table := tabwriter.NewWriter(in.Stdout, 0, 0, 2, ' ', 0)
	l := listing{in, table, engine.Providers(), ""}
	if in.args = rest; len(rest) > 0 && (what != "events" || !strings.Contains(rest[0], ".")) {
		provider, err := in.provider()
		if l.providers, rest = []string{provider}, rest[1:]; err != nil {
			return err
		}
	}
	if len(rest) > 1 || len(rest) == 1 && what != "events" {
		return fmt.Errorf("list %s does not take %.60q; hooksim list --help has examples", what, rest[len(rest)-1])
	}
	l.name = strings.Join(rest, "")
	return cmp.Or(lister(l), table.Flush())
}

func (l listing) events() error {
	config, err := l.Engine()
	if err != nil {
		return err
	}
	var known []string
	for _, provider := range l.providers {
		entries := config.Catalog.Entries(provider)
		for _, entry := range entries {
			if l.name == "" || l.name == entry.Type {
				l.event(config, provider, entry)
			}
		}
		known = append(known, catalog.Types(entries)...)
	}
	if l.name != "" && !slices.Contains(known, l.name) {
		return fmt.Errorf("unknown event type %.80q; %s", l.name, words.Suggest(l.name, known))
	}
	return nil
}

func (l listing) event(config engine.Config, provider string, entry catalog.Entry) {
	if l.Quiet {
		fmt.Fprintf(l.table, "%s\t%s\t%s\n", provider, entry.Type, entry.Summary)
		return
	}
	palette := l.palette()
	fmt.Fprintf(l.Stdout, "%s\n  %s\n", palette.Bold(provider+" "+entry.Type), entry.Summary)
	if event, _ := catalog.Find(config.Catalog.QIDTVM.All(), entry.Type); len(event.Statuses) > 0 {
		fmt.Fprintf(l.Stdout, "  %s: %s\n", event.Status, strings.Join(event.Statuses, ", "))
	}
	if entry.Assumed != "" {
		fmt.Fprintf(l.Stdout, "  Assumed: %s\n", entry.Assumed)
	}
	body, err := engine.Example(config, provider, entry.Type)
	if err != nil {
		body = err.Error()
	} else if l.name != "" {
		body = strings.ReplaceAll(string(payload.Typed(body).Render(payload.Style{Indent: "  "})), "\n", "\n  ")
	}
	fmt.Fprintf(l.Stdout, "  %s\n\n", palette.Faint(words.Printable(body)))
}

func (l listing) scenarios() error {
	var config engine.Config
	config.QIDTVM.URL, config.IORQ.URL = "http://localhost", "http://localhost"
	for _, name := range scenario.Library() {
		text, _ := scenario.Bundled(name) // it is in the library
		parsed, err := (&scenario.Loader{Config: config}).Parse(name, text)
		if err != nil {
			return err
		}
		if slices.Contains(l.providers, parsed[0].Provider) {
			fmt.Fprintf(l.table, "%s\t%s\n", name, parsed[0].Name)
		}
	}
	return nil
}

func (l listing) checks() error {
	var wanted check.Audience
	for _, provider := range l.providers {
		wanted |= check.AudienceOf(provider, cmp.Or(l.Contract, iorq.V1)) | check.AudienceOf(provider, l.Contract)
	}
	fmt.Fprintln(l.table, "ID\tFOR\tA MISS IS\tWHAT MUST HOLD")
	for _, c := range check.All() {
		if c.For&wanted != 0 {
			fmt.Fprintf(l.table, "%s\t%s\t%s\t%s\n", c.ID, c.For, c.Severity(), c.Title)
		}
	}
	return nil
}

func (l listing) assumptions() error {
	for _, provider := range l.providers {
		assumptions := map[string]func() []catalog.Assumption{qidtvm.Name: qidtvm.Assumptions, iorq.Name: iorq.Assumptions}[provider]()
		for _, a := range assumptions {
			fmt.Fprintf(l.Stdout, "%s\n  %s\n", l.palette().Bold(provider+": "+a.Point), a.Decision)
			if a.Override != "" {
				fmt.Fprintf(l.Stdout, "  %s\n", l.palette().Faint("Change it with: "+a.Override))
			}
		}
	}
	fmt.Fprintln(l.Stdout, "\nKeys such as assume.retry_waits and events go in a --catalog file. No receiver fails a check on an assumption.")
	return nil
}
