name: circular
description: Circular.
class: read
scopes: []
input:
  type: object
  properties:
    a: { $ref: "#/$defs/A" }
  $defs:
    A: { $ref: "#/$defs/B" }
    B: { anyOf: [{ type: string }, { $ref: "#/$defs/A" }] }
output: { $ref: "_shared.yaml#/Loop" }
