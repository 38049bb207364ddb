# yaml-language-server: $schema=../../src/catalog/format/tool.schema.json
name: list_segments
title: List segments
description: >-
  List segments, the groups of contacts that campaigns are sent to. search_contacts gives the contacts in one.
class: read
scopes: [READ_CONTACTS]
toolsets: [contacts]
output:
  type: object
  properties:
    segments: { type: array, items: { $ref: "../_schemas.yaml#/Segment" } }
  required: [segments]
examples:
  - input: {}
    output:
      segments:
        - { id: seg_customers, name: Sample customers, contacts: 3 }
        - { id: seg_prospects, name: Sample prospects, contacts: 1 }
