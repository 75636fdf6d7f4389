# Each command gets its own archives, since a JOE team needs only joe-mcp.
# The go command records the tag in them, for "version" to print.
version: 2
project_name: joinery

builds:
  - &build
    id: joinery
    binary: joinery
    main: ./cmd/joinery
    env: [CGO_ENABLED=0]
    flags: [-trimpath, -buildvcs=true]
    ldflags: [-s -w]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    mod_timestamp: "{{ .CommitTimestamp }}"
  - <<: *build
    id: joe-mcp
    binary: joe-mcp
    main: ./cmd/joe-mcp

archives:
  - &archive
    id: joinery
    ids: [joinery]
    name_template: "{{ .Binary }}_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    files: [README.md, CHANGELOG.md, go.generate.md, docs/*.md, docs/*.png]
    format_overrides:
      - {goos: windows, formats: [zip]}
  - <<: *archive
    id: joe-mcp
    ids: [joe-mcp]

checksum:
  name_template: checksums.txt

changelog:
  disable: true

release:
  draft: true
