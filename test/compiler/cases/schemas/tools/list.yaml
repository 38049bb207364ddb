name: list
description: Not an object.
class: read
scopes: []
input:
  type: array
