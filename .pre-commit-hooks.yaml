# A deployment is only sound as a whole, so the hook reads the files named in
# `args` and not just those that changed.
- id: berth-validate
  name: berth validate
  description: Find mistakes and contradictions in a deployment's placement rules.
  language: golang
  entry: berth validate
  args: [.]
  files: \.(ya?ml|json|tpl)$
  pass_filenames: false
