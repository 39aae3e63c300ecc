name: rutter review
description: Reports the claims that a pull request makes stale, and the decisions about the files that it touches

inputs:
  base:
    description: The commit to compare with. The checkout must have it
    default: HEAD^1

runs:
  using: composite
  steps:
    - name: Install rutter, unless the job has it
      shell: bash
      run: |
        command -v rutter >/dev/null && exit
        cargo install --locked --path "$GITHUB_ACTION_PATH" --root "$RUNNER_TEMP/rutter"
        echo "$RUNNER_TEMP/rutter/bin" >>"$GITHUB_PATH"
    - name: Review
      shell: bash
      env:
        BASE: ${{ inputs.base }}
        RUTTER_OFFLINE: "1"
      run: rutter code review --format github -- "$BASE"
