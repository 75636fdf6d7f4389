name: ci
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}
jobs:
  checks:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
        # A test regenerates the examples of the last release, so it needs the history.
        with: {persist-credentials: false, fetch-depth: 0}
      - uses: actions/setup-go@v5
        with: {go-version-file: go.mod, check-latest: true}
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run
        env:
          # Third-party input is not in the repository, so the tests that read it are skipped here.
          JOINERY_CORPUS: none
