version: "2"
run:
  build-tags: [peers, corpora, chromium, spark]
linters:
  default: standard # with go vet
  enable: [depguard, errorlint, forbidigo, lll, nilerr, unconvert]
  settings:
    errcheck:
      exclude-functions: # closing what was only read
        - (*os.File).Close
        - (io.ReadCloser).Close
        - os.Remove
    forbidigo:
      forbid: [{pattern: '^fmt\.Print', msg: "a failed write would go unseen; use stdout"}]
    lll: # it passes over generated files and go:generate lines by itself
      line-length: 120
      tab-width: 4
    depguard: # the arrows of docs/architecture.md
      rules:
        core:
          files: ["${base-path}/core/**", "!$test"]
          list-mode: lax
          allow: [github.com/evoke-nlp/evoke/core]
          deny: [{pkg: github.com/evoke-nlp/evoke, desc: core imports nothing else of Evoke}]
        sdk:
          files: ["${base-path}/sdk/**", "${base-path}/internal/wire/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/evoke-nlp/evoke/core
            - github.com/evoke-nlp/evoke/sdk
            - github.com/evoke-nlp/evoke/internal/wire
            - github.com/evoke-nlp/evoke/internal/usage
            - github.com/evoke-nlp/evoke/internal/fetch
            - github.com/evoke-nlp/evoke/internal/install
          deny: [{pkg: github.com/evoke-nlp/evoke, desc: sdk imports only core}]
        downloads:
          files: ["${base-path}/internal/fetch/**", "${base-path}/internal/install/**", "!$test"]
          list-mode: lax
          allow: [github.com/evoke-nlp/evoke/core]
          deny: [{pkg: github.com/evoke-nlp/evoke, desc: the downloader and the installer import only core}]
        components:
          files:
            - "${base-path}/annotators/**"
            - "${base-path}/arguments/**"
            - "${base-path}/extractors/**"
            - "${base-path}/discriminators/**"
            - "!$test"
          list-mode: lax
          allow:
            - github.com/evoke-nlp/evoke/core
            - github.com/evoke-nlp/evoke/sdk
          deny: [{pkg: github.com/evoke-nlp/evoke, desc: a built-in uses only what an outside plugin could}]
        plugins:
          files: ["${base-path}/plugins/**", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/evoke-nlp/evoke/host, desc: plugins know no host}]
        host:
          files: ["${base-path}/host/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/evoke-nlp/evoke/core
            - github.com/evoke-nlp/evoke/sdk
            - github.com/evoke-nlp/evoke/host
            - github.com/evoke-nlp/evoke/internal/wire
            - github.com/evoke-nlp/evoke/internal/usage
            - github.com/evoke-nlp/evoke/internal/fetch
          deny: [{pkg: github.com/evoke-nlp/evoke, desc: the host knows no plugin by name}]
        cmd:
          files: ["${base-path}/cmd/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/evoke-nlp/evoke/core
            - github.com/evoke-nlp/evoke/host
            - github.com/evoke-nlp/evoke/plugins
            - github.com/evoke-nlp/evoke/models
            - github.com/evoke-nlp/evoke/examples
            - github.com/evoke-nlp/evoke$
          deny: [{pkg: github.com/evoke-nlp/evoke, desc: the command only parses flags and prints}]
  exclusions:
    rules:
      - {linters: [forbidigo], path-except: ^cmd/}
      - {linters: [lll], source: '^\s*\w+ +\S+ +`\w+:".*"`$'} # a field with a struct tag, which Go cannot wrap
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
