name: admitd check
description: Tell what Kubernetes admission would do to manifests, on the lines of a pull request

inputs:
  paths:
    description: The manifests to check, one file or folder a line
    required: true
  state:
    description: Namespaces, policies or a snapshot to check them against, one file or folder a line
    default: ""
  args:
    description: Further arguments of `admitd check`, one a line
    default: ""
  binary:
    description: An admitd to use. Without one the action builds its own version with Rust 1.95, and caches it
    default: ""

runs:
  using: composite
  steps:
    - id: source
      if: inputs.binary == ''
      shell: bash
      working-directory: ${{ github.action_path }}
      run: echo "hash=$(find Cargo.* build.rs *.ld proto src -type f | sort | xargs cat | git hash-object --stdin)" >>"$GITHUB_OUTPUT"
    # Saved in a step of its own, since a job that fails for a denial would save nothing at its end.
    - id: cache
      if: inputs.binary == ''
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/admitd
        key: admitd-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.hash }}
    - if: inputs.binary == '' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: rustup run --install 1.95 cargo install --locked --force --path "$GITHUB_ACTION_PATH" --root "$RUNNER_TEMP/admitd"
    - if: inputs.binary == '' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/admitd
        key: ${{ steps.cache.outputs.cache-primary-key }}
    - shell: bash
      # Through the environment, so that no input is ever read as shell.
      env:
        BINARY: ${{ inputs.binary }}
        PATHS: ${{ inputs.paths }}
        STATE: ${{ inputs.state }}
        ARGS: ${{ inputs.args }}
      run: |
        arguments=()
        add() {
          while read -r line; do
            if [[ -n $line ]]; then arguments+=("$1$line"); fi
          done <<<"$2"
        }
        add --state= "$STATE"
        add "" "$ARGS"
        arguments+=(--)
        add "" "$PATHS"
        "${BINARY:-$RUNNER_TEMP/admitd/bin/admitd}" check --output=github "${arguments[@]}"
