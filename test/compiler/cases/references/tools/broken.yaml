name: broken
description: Broken.
class: read
scopes: []
input:
  type: object
  properties:
    a: { $ref: "#/$defs/Missing" }
    b: { $ref: "_shared.yaml#/Ordr" }
    c: { $ref: "_absent.yaml#/Order" }
    d: { $ref: "https://example.com/order.json" }
    e: { $ref: "../../outside.yaml" }
    f: { $ref: "_shared.yaml#/Order/type" }
    g: { $ref: "_shared.yaml#/Order" }
