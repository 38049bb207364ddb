version: 1
name: sample
scopes:
  READ: Read notes
