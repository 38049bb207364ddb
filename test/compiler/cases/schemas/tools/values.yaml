name: values
description: Values.
class: read
scopes: []
input:
  type: object
  properties:
    limit: { type: integer, maximum: 100, default: 500 }
    status: { $ref: "_shared.yaml#/Status", default: lost }
    day: { type: string, format: date, examples: [2027-02-30] }
output:
  type: object
  properties:
    total: { type: integer }
  required: [total]
examples:
  - input: { limt: 5 }
    output: { total: few }
