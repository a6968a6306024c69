package qidtvm

import "github.com/hooksim/hooksim/internal/catalog"

// Assumptions lists what hooksim decides because QI's pages do not.
func Assumptions() []catalog.Assumption {
	return []catalog.Assumption{
		{Point: "Waits between attempts", Decision: "5m each, the figure of another QI product.", Override: "assume.retry_waits"},
		{Point: "Redirects", Decision: "They are not followed."},
		{Point: "Fan-out", Decision: "Agents are tried in the order declared, and all are tried even after one fails.", Override: "--stop-at-first-failure"},
		{Point: "Recipients", Decision: "Every agent gets every type, except the portfolio, which is documented as the manager's alone.", Override: "roles"},
		{Point: "Body bytes", Decision: "A space after each comma and colon, and accents escaped. Key order and date format follow each event's page.", Override: "assume.style, or --sample"},
		{Point: "Event fields", Decision: "Several pages could be read only in part; hooksim list events says what is assumed of each type.", Override: "--sample, or events"},
		{Point: "The token", Decision: "Its header has typ JWT, and it has no claims but the documented four."},
		{Point: "The deadline", Decision: "The status and headers must arrive in time. A body that is endless or late is cut, and changes nothing.", Override: "--timeout"},
		{Point: "Resend by support", Decision: "A failed event goes to every agent again, with the same bytes and 4 new attempts."},
		{Point: "Source addresses", Decision: "Not simulated: requests come from this machine, not from QI's two published IPs."},
	}
}
