version: "2"
run:
  allow-parallel-runners: true
  build-tags: [manpage]
linters:
  default: standard
  enable: [depguard, errorlint, exhaustive, gocritic, nilerr, nolintlint, revive, unconvert, wastedassign]
  settings:
    depguard:
      rules:
        yaml:
          files: ["$all", "!$test", "!**/internal/yamlnode/**"]
          deny: [{pkg: gopkg.in/yaml.v3, desc: only internal/yamlnode imports it}]
        gini:
          files: ["$all", "!$test", "!**/internal/sat/**"]
          deny: [{pkg: github.com/irifrance/gini, desc: only internal/sat imports it}]
        model:
          files: ["**/model/*.go", "!$test"]
          allow: [$gostd]
        checker:
          files: ["**/internal/verify/*.go", "!$test"]
          allow: [$gostd, github.com/berth-planner/berth/model, github.com/berth-planner/berth/internal/phrase]
    exhaustive:
      # Every enum of the model bar these: a default would hide a kind that was added.
      ignore-enum-types: '^(?:[^m]|m[^o]).*/internal/|model\.(HostState|Status|Severity|Quantity)$|^(reflect|text|go|gopkg)'
    gocritic:
      disabled-checks: [appendAssign]
    revive:
      rules:
        - name: context-as-argument
        - name: error-strings
        - name: exported
          arguments: [disableStutteringCheck]
        - name: file-length-limit
          arguments: [{max: 400}]
        - name: indent-error-flow
        - name: package-comments
        - name: receiver-naming
        - name: unreachable-code
        - name: var-naming
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
