- id: shiftkit-check
  name: shiftkit check
  description: Refuse a commit that damages, changes or removes shiftkit's records, adds a credential to them, or leaves out their package.
  entry: shiftkit check
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: "3.2.0"
