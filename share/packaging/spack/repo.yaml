# With no `api`, this is version 1.0 of the package API, which old and new Spacks read.
repo:
  namespace: waitline
