name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    # The scripts install Debian's packages.
    container: rust:1.95-bookworm
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: .ci/run

  build:
    if: github.ref_type == 'tag'
    runs-on: ubuntu-latest
    container: rust:1.95-bookworm
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - run: packaging/release
      - name: The tag names this version
        run: test "$(dist/trapchess-x86_64-linux --version)" = "trapchess ${GITHUB_REF_NAME#v}"
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: dist

  publish:
    needs: [check, build]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: dist
          path: dist
      - name: Make a draft release
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          awk '/^## / { section++; next } section == 1' CHANGELOG.md >notes.md
          gh release create "$GITHUB_REF_NAME" dist/* --draft --verify-tag --notes-file notes.md
