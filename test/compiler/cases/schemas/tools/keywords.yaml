name: keywords
description: Keywords.
class: read
scopes: []
input:
  type: object
  properties:
    a: { type: text }
    b: { type: string, maxlength: 3 }
    c: { type: string, nullable: true }
    d: { type: string, required: true }
    e: { type: string, pattern: "(" }
    f: { type: string, format: e-mail, widget: big, x-widget: big }
    g: { type: integer, default: many }
    h: string
    __proto__: { type: string }
