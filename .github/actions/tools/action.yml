name: Set up the tools
description: Installs the Rust that Cargo.toml names, Python and Node

runs:
  using: composite
  steps:
    - name: Install Rust
      shell: bash
      run: |
        version=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
        rustup toolchain install "$version" --profile minimal
        rustup default "$version"
        # The TLS library would otherwise need an assembler on Windows.
        echo AWS_LC_SYS_PREBUILT_NASM=1 >> "$GITHUB_ENV"
    - uses: actions/setup-python@v6
      with:
        python-version: "3.11"
    - uses: actions/setup-node@v6
      with:
        node-version: 22
