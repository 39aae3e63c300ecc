- id: rutter-review
  name: claims that this commit makes stale
  entry: rutter code review
  language: system
  pass_filenames: false
  always_run: true
  verbose: true
