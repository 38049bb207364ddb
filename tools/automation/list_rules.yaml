# yaml-language-server: $schema=../../src/catalog/format/tool.schema.json
name: list_rules
title: List rules
description: >-
  List the rules that run_rules applies. Each gives a label to conversations with some text in their subject.
class: read
scopes: [READ_AUTOMATION]
toolsets: [automation]
output:
  type: object
  properties:
    rules: { type: array, items: { $ref: "../_schemas.yaml#/Rule" } }
  required: [rules]
examples:
  - input: {}
    output:
      rules:
        - { subject_contains: pricing, label: follow-up }
