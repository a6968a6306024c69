// Package scenarios is hooksim's bundled library of scenarios.
package scenarios

import "embed"

// Files holds the scenarios, as qidtvm/NAME.yaml and iorq/NAME.yaml.
//
//go:embed qidtvm iorq
var Files embed.FS
