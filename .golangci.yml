version: "2"
linters:
  enable: [bodyclose, copyloopvar, durationcheck, errorlint, gocritic, gocyclo, nolintlint, revive, unconvert, unparam, usestdlibvars, wastedassign]
  settings:
    gocyclo:
      min-complexity: 25
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [goimports]
  settings:
    goimports:
      local-prefixes: [github.com/hooksim/hooksim]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
