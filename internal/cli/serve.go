package cli

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/hooksim/hooksim/internal/control"
	"github.com/hooksim/hooksim/internal/engine"
	"github.com/hooksim/hooksim/internal/iorq"
	"github.com/hooksim/hooksim/internal/loopback"
	"github.com/hooksim/hooksim/internal/store"
	"github.com/hooksim/hooksim/internal/view"
	"github.com/hooksim/hooksim/internal/web"
	"github.com/hooksim/hooksim/internal/words"
)

const defaultListen = "127.0.0.1:8780"

func serveCommand() command {
	return command{
		use: "serve", group: testing,
		flags: "listen speed state history strict-urls " + receiverFlags + "stop-at-first-failure " + probeFlags + strings.Replace(networkFlags, "wait ", "", 1) + "quiet",
		short: "Serve IORQ's management API, the control API and the inspector page",
		long: "The first line of output has the base URL. With --to, each provider starts with one destination, called me;\n" +
			"hooksim.yaml can declare more, and credentials and funds.",
		examples: []string{
			"hooksim serve", "hooksim serve --to builtin --speed 0",
			"hooksim serve --state hooksim.db --forward https://api.example.test=http://localhost:3000",
		},
		run: serve,
	}
}

// served returns the configuration of a server, with the file's declarations checked.
func (in *invocation) served() (engine.Config, error) {
	config, err := in.configure()
	if err != nil {
		return config, err
	}
	config.Setup, config.Manager = in.Setup(), in.Manager()
	config.Speed, config.History, config.RunID = *cmp.Or(in.Speed, new(1.0)), cmp.Or(in.History, control.DefaultHistory), in.RunID
	for _, provider := range engine.Providers() {
		err := in.Usable(provider)
		// One --secret may suit only one provider, and the other need not be in use.
		if err != nil && provider == iorq.Name && in.Webhooks == nil && in.IORQ.Secret == in.QIDTVM.Secret && engine.CheckSecret(provider, in.IORQ.Secret) != nil {
			fmt.Fprintf(in.Stderr, "%v (so IORQ starts with no webhook)\n", err)
			config.IORQ.URL, config.IORQ.Secret, err = "", "", nil
		}
		if err != nil {
			return config, err
		}
		_ = engine.Validate(config, &config.Setup, provider, nil, engine.Source{Decoder: in.Decoder, Commands: true}) // its problems are in the decoder
	}
	for i := range in.Credentials {
		for j, fund := range in.Credentials[i].Funds {
			if in.Funds != nil && !slices.Contains(in.Funds, fund) {
				in.Decoder.Refuse(fmt.Sprintf("fund %s is not among the declared funds; add it there", fund), &in.Credentials[i].Funds[j])
			}
		}
	}
	for i := range in.Webhooks {
		if w := &in.Webhooks[i]; len(in.Credentials) > 0 {
			w.ClientID = cmp.Or(w.ClientID, in.Credentials[0].ClientID)
		}
	}
	return config, in.Decoder.Err()
}

func serve(in *invocation) (err error) {
	config, err := in.served()
	if err != nil {
		return err
	}
	address := cmp.Or(in.Listen, defaultListen)
	if !strings.Contains(address, ":") {
		address = "127.0.0.1:" + address
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return fmt.Errorf("--listen: cannot listen on %s (%w); give another address, or 127.0.0.1:0 for a free port", address, cmp.Or(errors.Unwrap(err), err))
	}
	defer listener.Close()
	if in.State != "" {
		file, err := store.Open(string(in.State))
		if err != nil {
			return err
		}
		defer file.Close() // every write has been synced
		config.Store = file
	}
	log := newServeLog(in.Stdout, in.palette())
	if !in.Quiet {
		config.Observe = log.observe
	}
	server, err := control.New(control.Options{Credentials: in.Credentials, Version: in.Version, Page: web.Page(), Engine: func() engine.Config {
		fresh := config
		if in.Start != "" {
			fresh.Start = in.Start.From(time.Now().Truncate(time.Second))
		}
		return fresh
	}})
	if err != nil {
		return fmt.Errorf("%s: %w", cmp.Or(string(in.State), "serve"), err)
	}
	http := loopback.On(listener, server)
	in.banner(server, http.URL)
	stop := log.start()
	<-in.ctx.Done()
	http.Close()
	defer stop()
	return server.Close()
}

func (in *invocation) banner(server *control.Server, base string) {
	config := server.Engine().Config()
	token, fund := server.Token(control.TokenRequest{}), config.IORQ.Fund
	if len(in.Credentials) > 0 && len(in.Credentials[0].Funds) > 0 && !slices.Contains(in.Credentials[0].Funds, engine.Fund(fund)) {
		fund = string(in.Credentials[0].Funds[0])
	}
	var state view.State
	_ = server.Engine().Inspect(func(s engine.State) { state = view.StateOf(s) }) // a store that fails will say so to the first call
	pace := fmt.Sprintf("running at %gx", config.Speed)
	if config.Speed == 0 {
		pace = "moved only by steps"
	}
	var out strings.Builder
	fmt.Fprintf(&out, "hooksim is serving at %s\n\n", base)
	fmt.Fprintf(&out, "  Inspector   %s/\n  Clock       %s, %s\n  State       %s\n", base, state.Now.Format(time.RFC3339), pace, cmp.Or(string(in.State), "in memory"))
	fmt.Fprintf(&out, "  OpenAPI     %s/_sim/openapi/iorq.yaml and control.yaml\n", base)
	fmt.Fprintf(&out, "  IORQ        %s\n  Fund id     %s\n  Token       %s\n", config.IORQ.Environment, fund, token)
	const mostShown = 20
	for _, d := range state.Destinations[:min(len(state.Destinations), mostShown)] {
		fmt.Fprintf(&out, "  Sends to    %s\n", words.Excerpt(fmt.Sprintf("%s %s %s %s", d.Provider, d.Name, d.URL, d.Status), 300))
	}
	curl := fmt.Sprintf("  curl %s/api/webhook \\\n    -H 'Authorization: Bearer %s' \\\n    -H 'iorq-fund-id: %s'", base, token, fund)
	url := "http://localhost:3000/webhooks/iorq"
	if in.StrictURLs {
		url = "https://api.example.test/webhooks/iorq"
	}
	if slices.ContainsFunc(state.Destinations, func(d view.Destination) bool { return d.URL == url }) {
		fmt.Fprintf(&out, "\nList your webhooks:\n\n%s\n\n", curl)
	} else {
		fmt.Fprintf(&out, "\nRegister a webhook:\n\n%s \\\n    -H 'Content-Type: application/json' \\\n    -d '{\"message_type\": \"LOAN_UPDATE\", \"webhook_url\": \"%s\"}'\n\n", curl, url)
	}
	fmt.Fprint(in.Stdout, out.String())
}
