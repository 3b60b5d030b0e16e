- id: shiftkit-check
  name: shiftkit check
  description: Refuse a commit that damages, changes or removes shiftkit's records, or adds a credential to them.
  entry: shiftkit check
  language: python
  pass_filenames: false
  always_run: true
