name: self
input: &node
  properties:
    child: *node
