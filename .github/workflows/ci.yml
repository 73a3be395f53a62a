name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-latest
    # Debian has Chromium as a plain package, and the image has the Rust that the workspace needs.
    container: rust:1.95-trixie
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
      - name: Trust the checkout, and add what the image lacks
        run: |
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
          rustup component add clippy rustfmt
          apt-get update -qq
          apt-get install -qq -y --no-install-recommends python3-venv procps
      - run: .ci/run
