# A tag such as v0.2.0 makes a GitHub release. Started by hand, this builds and checks everything and
# publishes nothing. docs/installing.md says what to set before the first release.
name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  TAG: ${{ github.event_name == 'push' && github.ref_name || '' }}

jobs:
  # Fails at once if the tag is not the version in Cargo.toml.
  plan:
    runs-on: ubuntu-22.04
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: ./.github/actions/dist
      - run: dist plan ${TAG:+"--tag=$TAG"}

  build:
    needs: plan
    strategy:
      fail-fast: false
      matrix:
        # The targets of dist-workspace.toml, each on its own kind of machine, so that the binary can be run.
        # The Ubuntu version decides the oldest glibc that works.
        include:
          - { target: x86_64-unknown-linux-gnu, runner: ubuntu-22.04 }
          - { target: aarch64-unknown-linux-gnu, runner: ubuntu-22.04-arm }
          - { target: x86_64-apple-darwin, runner: macos-15-intel }
          - { target: aarch64-apple-darwin, runner: macos-15 }
          - { target: x86_64-pc-windows-msvc, runner: windows-2022, suffix: .exe }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
      PROGRAM: rutter${{ matrix.suffix }}
      RUTTER_MODELS: ${{ github.workspace }}/target/tmp/models
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: ./.github/actions/tools
      - uses: ./.github/actions/dist
      # dist builds and packs in one go, so an earlier binary has to print these.
      - name: Write the man page, completions and notices
        run: |
          CARGO_PROFILE_DEV_DEBUG=0 cargo build --locked --bin rutter
          python tools/release.py --binary "target/debug/$PROGRAM" --extras-only
      - name: Build the archive
        run: |
          dist build ${TAG:+"--tag=$TAG"} --artifacts=local --target="$TARGET" --output-format=json > manifest.json
          mkdir upload
          cp target/distrib/rutter-"$TARGET".* upload/
          cp manifest.json "upload/$TARGET-dist-manifest.json"
      - name: Pack the same binary for pip and npm
        run: |
          python tools/release.py --binary "target/$TARGET/dist/$PROGRAM" --target "$TARGET" --out target/packages
          cp target/packages/*.whl target/packages/*.tgz upload/
      - name: Install each package and run the tour
        run: python tools/check_packages.py upload
      - name: Keep one copy of the npm launcher, which every target makes
        if: ${{ matrix.target != 'x86_64-unknown-linux-gnu' }}
        run: rm upload/rutter-memory-[0-9]*.tgz
      - uses: actions/upload-artifact@v7
        with:
          name: build-${{ matrix.target }}
          path: upload

  installers:
    needs: build
    runs-on: ubuntu-22.04
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: ./.github/actions/dist
      # dist takes each archive's checksum and glibc version from the manifests.
      - uses: actions/download-artifact@v8
        with:
          pattern: build-*
          path: target/distrib
          merge-multiple: true
      - name: Write the shell, PowerShell and Homebrew installers
        run: |
          dist build ${TAG:+"--tag=$TAG"} --artifacts=global --output-format=json > manifest.json
          rm target/distrib/*-dist-manifest.json
          mv manifest.json target/distrib/dist-manifest.json
      - uses: actions/upload-artifact@v7
        with:
          name: release
          path: target/distrib

  github:
    needs: installers
    if: ${{ github.event_name == 'push' }}
    runs-on: ubuntu-22.04
    permissions:
      contents: write
    outputs:
      is-prerelease: ${{ steps.create.outputs.is-prerelease }}
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: release
      - id: create
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          is_prerelease=$(jq .announcement_is_prerelease dist-manifest.json)
          echo "is-prerelease=$is_prerelease" >> "$GITHUB_OUTPUT"
          jq -r .announcement_github_body dist-manifest.json > "$RUNNER_TEMP/notes.md"
          gh release create "$TAG" --repo "$GITHUB_REPOSITORY" --verify-tag --title "$TAG" \
            --prerelease="$is_prerelease" --notes-file "$RUNNER_TEMP/notes.md" ./*

  pypi:
    needs: github
    if: ${{ vars.PUBLISH_PYPI == 'true' }}
    runs-on: ubuntu-22.04
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: release
      - run: mkdir dist && mv ./*.whl dist/
      - uses: pypa/gh-action-pypi-publish@release/v1

  npm:
    needs: github
    if: ${{ vars.PUBLISH_NPM == 'true' }}
    runs-on: ubuntu-22.04
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: release
      - uses: actions/setup-node@v6
        with:
          node-version: 22
          registry-url: https://registry.npmjs.org
      - name: Publish the binaries, then the launcher that depends on them
        env:
          NODE_AUTH_TOKEN: ${{ secrets.NPM_TOKEN }}
          CHANNEL: ${{ needs.github.outputs.is-prerelease == 'true' && 'next' || 'latest' }}
        run: |
          for package in ./rutter-memory-[a-z]*.tgz ./rutter-memory-[0-9]*.tgz; do
            npm publish --access public --tag "$CHANNEL" "$package"
          done

  homebrew:
    needs: github
    if: ${{ vars.HOMEBREW_TAP && needs.github.outputs.is-prerelease != 'true' }}
    runs-on: ubuntu-22.04
    steps:
      - uses: actions/checkout@v6
        with:
          repository: ${{ vars.HOMEBREW_TAP }}
          token: ${{ secrets.HOMEBREW_TAP_TOKEN }}
      - uses: actions/download-artifact@v8
        with:
          name: release
          path: ${{ runner.temp }}/release
      - run: |
          install -D -m 644 "$RUNNER_TEMP/release/rutter.rb" Formula/rutter.rb
          git add Formula/rutter.rb
          git -c user.name="$GITHUB_ACTOR" -c user.email="$GITHUB_ACTOR_ID+$GITHUB_ACTOR@users.noreply.github.com" \
            commit -m "Update rutter to $TAG"
          git push
