name: gpulint
description: Lint CUDA and HIP code, and annotate the pull request. Needs no GPU.
branding:
  icon: cpu
  color: green

inputs:
  args:
    description: Paths and options for `gpulint check`, split as a shell would split them.
    default: ""
  cuda:
    description: With `true`, also install and use NVIDIA's compiler, for exact registers and spills.
    default: "false"
  wheel:
    description: The path or URL of a gpulint wheel. Without one, gpulint is built and cached.
    default: ""

runs:
  using: composite
  steps:
    - id: source
      if: inputs.wheel == ''
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/github-action" key >>"$GITHUB_OUTPUT"'
    - if: inputs.wheel == ''
      uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/gpulint/wheel
        key: gpulint-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.key }}
    - shell: bash
      env:
        INPUT_CUDA: ${{ inputs.cuda }}
        INPUT_WHEEL: ${{ inputs.wheel }}
      run: '"$GITHUB_ACTION_PATH/scripts/github-action" install'
    - shell: bash
      env:
        INPUT_CUDA: ${{ inputs.cuda }}
        INPUT_ARGS: ${{ inputs.args }}
      run: '"$GITHUB_ACTION_PATH/scripts/github-action" check'
