version: "2"

run:
  build-tags: [stack, slow]
  allow-parallel-runners: true

linters:
  default: standard
  enable: [depguard, errorlint, revive]
  settings:
    # Imports run one way: cmd -> export -> hdfsio, hiveddl. Only tests may use what is under scripts.
    depguard:
      rules:
        export:
          files: ["${base-path}/export/**", "!$test"]
          deny:
            - {pkg: ch2hive/cmd, desc: "cmd imports export, not the reverse"}
            - {pkg: ch2hive/scripts, desc: scripts are not part of the product}
        hdfsio:
          files: ["${base-path}/hdfsio/**"]
          deny:
            - {pkg: ch2hive/cmd, desc: hdfsio is a lowest layer}
            - {pkg: ch2hive/export, desc: hdfsio is a lowest layer}
            - {pkg: ch2hive/hiveddl, desc: hdfsio knows no tables}
        hiveddl:
          files: ["${base-path}/hiveddl/**"]
          deny:
            - {pkg: ch2hive/cmd, desc: hiveddl is a lowest layer}
            - {pkg: ch2hive/export, desc: hiveddl is a lowest layer}
            - {pkg: ch2hive/hdfsio, desc: hiveddl knows no files}
            - {pkg: github.com/ClickHouse, desc: hiveddl knows no ClickHouse}
    errorlint:
      comparison: false # io.EOF is compared directly, as the io package documents
    revive:
      rules:
        - name: exported
          arguments: [disable-stuttering-check]
        - name: package-comments
        - name: receiver-naming
        - name: indent-error-flow
  exclusions:
    # Errors from printing and from closing what was only read.
    presets: [std-error-handling]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
