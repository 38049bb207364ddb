Order:
  type: object
  properties:
    lines: { type: array, items: { $ref: "#/Line" } }
Loop: { $ref: "#/Loop" }
