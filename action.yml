name: shiftkit
description: Annotate the lines of AGENTS.md, CLAUDE.md and other notes that a pull request makes false.
branding:
  icon: check-circle
  color: green

inputs:
  base:
    description: Report only what changed since this commit. Empty reports every outdated note.
    default: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha }}
  strict:
    description: With "false", an outdated note is only a warning.
    default: "true"
  files:
    description: The files to check, one on each line. By default, all that agents load.
    default: ""
  catch-up:
    description: >-
      With "true", a push to the default branch moves the merged pages into STATUS.md, and pushes that.
      It needs the permission to write contents.
    default: "false"
  working-directory:
    description: The project's folder.
    default: "."

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: "3.12"
        update-environment: false

    # Python would import a module of the pull request's from the current folder, but for -I.
    - id: install
      name: Install shiftkit
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -I -m venv "$RUNNER_TEMP/shiftkit"
        bin="$RUNNER_TEMP/shiftkit/bin"
        [ -d "$bin" ] || bin="$RUNNER_TEMP/shiftkit/Scripts"
        "$bin/python" -I -m pip install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"
        echo "shiftkit=$bin/shiftkit" >> "$GITHUB_OUTPUT"

    - id: history
      name: Fetch the history that dates the notes
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: |
        if [ "$(git rev-parse --is-shallow-repository)" = true ]; then
          git fetch --quiet --no-tags --unshallow origin "$(git rev-parse HEAD)" '+refs/heads/*:refs/remotes/origin/*'
        fi

    # Before the check, which may fail the job.
    - id: catch-up
      name: Bring STATUS.md up to date
      if: >-
        inputs.catch-up == 'true' && github.event_name == 'push' &&
        github.ref_name == github.event.repository.default_branch
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        SHIFTKIT: ${{ steps.install.outputs.shiftkit }}
      run: |
        if [ -n "$(git status --porcelain)" ]; then
          echo "::error::catch-up needs a clean checkout, so run this action before steps that change files"
          exit 1
        fi
        "$SHIFTKIT" capture --agent ci
        git add --all
        if ! git diff --cached --quiet; then
          git -c user.name=shiftkit -c user.email=shiftkit@example.invalid commit -qm "Bring STATUS.md up to date"
          # If the branch has moved on, the run for that push catches up instead.
          git push -q origin HEAD || { git fetch -q origin && ! git merge-base --is-ancestor '@{upstream}' HEAD; }
        fi

    - id: check
      name: Check the notes
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        SHIFTKIT: ${{ steps.install.outputs.shiftkit }}
        BASE: ${{ inputs.base }}
        STRICT: ${{ inputs.strict }}
        FILES: ${{ inputs.files }}
      run: |
        words=(check --format github)
        [ -z "$BASE" ] || words+=("--base=$BASE")
        [ "$STRICT" = false ] || words+=(--strict)
        words+=(--)
        while IFS= read -r file; do
          [ -z "$file" ] || words+=("$file")
        done <<< "$FILES"
        "$SHIFTKIT" "${words[@]}"
