version: "2"
run:
  build-tags: [browser, chaos, cluster, compose, corpus, google, slow]
  timeout: 15m
linters:
  default: standard
  enable: [bodyclose, copyloopvar, durationcheck, errorlint, misspell, nolintlint, unconvert, usestdlibvars]
  settings:
    misspell:
      ignore-rules: [cancelled]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
