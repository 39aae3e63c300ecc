name: Set up dist
description: Installs dist, and tells it where this repository is

runs:
  using: composite
  steps:
    - name: Name this repository in Cargo.toml, unless it names one
      shell: bash
      run: |
        grep -q '^repository' Cargo.toml ||
          perl -pi -e 's|^\[package\]|[package]\nrepository = "$ENV{GITHUB_SERVER_URL}/$ENV{GITHUB_REPOSITORY}"|' Cargo.toml
    - name: Install dist
      shell: bash
      run: |
        version=$(sed -n 's/^cargo-dist-version = "\(.*\)"/\1/p' dist-workspace.toml)
        installer="https://github.com/axodotdev/cargo-dist/releases/download/v$version/cargo-dist-installer"
        if [[ $RUNNER_OS == Windows ]]; then
          pwsh -Command "irm $installer.ps1 | iex"
        else
          curl --proto '=https' --tlsv1.2 -LsSf "$installer.sh" | sh
        fi
