name: numbers
description: Numbers.
class: read
scopes: []
input:
  properties:
    id: { type: integer, maximum: 9223372036854775807, default: 9007199254740993 }
    far: { type: number, maximum: .inf }
