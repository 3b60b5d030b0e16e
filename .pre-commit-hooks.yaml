- id: shiftkit-check
  name: shiftkit check
  description: Refuse a commit that damages, changes or removes shiftkit's records, adds a credential to them, or leaves out their package.
  entry: shiftkit check
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: "3.2.0"
# A change to any file can outdate a note, so the hook takes no file names.
- id: shiftkit-notes
  name: shiftkit check --strict
  description: Also refuse a commit while a note in AGENTS.md, CLAUDE.md or the like is outdated. Add --fix to args to mend what can be proved.
  entry: shiftkit check --strict
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
