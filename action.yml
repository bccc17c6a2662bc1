name: rehearse
description: Replay the redis-cli transcripts and labs of a repository on a real Redis
branding:
  icon: check-circle
  color: red

inputs:
  paths:
    description: Files and folders to check, one a line. Empty means those in rehearse.toml, else everything.
    default: ""
  servers:
    description: Values of --server, one a line. Empty means those in rehearse.toml, else the pinned image.
    default: ""
  args:
    description: More arguments of `rehearse check`, one a line, such as --shard=1/4.
    default: ""
  working-directory:
    description: Where to run.
    default: .

runs:
  using: composite
  steps:
    - uses: actions/setup-go@v7
      with:
        go-version: "1.27"
        cache: false
    - name: Build rehearse
      shell: bash
      run: go build -C "$GITHUB_ACTION_PATH" -buildvcs=false -o "$RUNNER_TEMP/rehearse" ./cmd/rehearse
    - name: Check
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      # Inputs travel in the environment, so that the shell never reads them as code.
      env:
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_SERVERS: ${{ inputs.servers }}
        INPUT_ARGS: ${{ inputs.args }}
      run: |
        words=(check --format=github)
        add() { while read -r line; do if [ -n "$line" ]; then words+=("$1$line"); fi; done <<<"${2//$'\r'/}"; }
        add --server= "$INPUT_SERVERS"
        add "" "$INPUT_ARGS"
        words+=(--)
        add "" "$INPUT_PATHS"
        "$RUNNER_TEMP/rehearse" "${words[@]}"
