# Builds the packages, tests them on each system, and drafts a release. It publishes nothing to a package index.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        # The Linux machine also builds for ARM64 and Windows.
        runner: [ubuntu-24.04, macos-15]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - run: rustup update stable --no-self-update
      - if: runner.os == 'Linux'
        run: cargo xtask check-platforms
      - run: cargo xtask dist
      - uses: actions/upload-artifact@v4
        with:
          name: packages-${{ runner.os }}
          path: target/dist
          if-no-files-found: error

  test:
    needs: build
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, packages: Linux }
          - { runner: ubuntu-24.04-arm, packages: Linux }
          - { runner: windows-2025, packages: Linux }
          - { runner: macos-15, packages: macOS }
          - { runner: macos-15-intel, packages: macOS }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - run: rustup update stable --no-self-update
      - if: matrix.runner == 'ubuntu-24.04'
        run: sudo apt-get update && sudo apt-get install --yes qemu-user libc6-arm64-cross wine
      - uses: actions/download-artifact@v5
        with:
          name: packages-${{ matrix.packages }}
          path: target/dist
      - run: cargo xtask check-packages

  draft:
    needs: test
    if: github.ref_type == 'tag'
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: packages-macOS
          path: dist
      # Both builds have the npm launcher, and this one replaces the other along with its checksum.
      - uses: actions/download-artifact@v5
        with:
          name: packages-Linux
          path: dist
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --verify-tag --generate-notes dist/*
        env:
          GH_TOKEN: ${{ github.token }}
