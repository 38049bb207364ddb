# yaml-language-server: $schema=../../src/catalog/format/tool.schema.json
name: search_contacts
title: Search contacts
description: Find contacts, in order of address. With no arguments it lists them.
class: read
scopes: [READ_CONTACTS]
toolsets: [contacts]
input:
  type: object
  properties:
    query: { type: string, maxLength: 200, default: "", description: "Text in the address, name or company." }
    segment_id: { $ref: "../_schemas.yaml#/SegmentId" }
    limit: { type: integer, minimum: 1, maximum: 100, default: 20, description: The most contacts to give. }
output:
  type: object
  properties:
    contacts: { type: array, items: { $ref: "../_schemas.yaml#/Contact" } }
  required: [contacts]
examples:
  - input: { query: shop }
    output:
      contacts:
        - { email: owner@shop.example.com, name: Sample Shop Owner, company: Sample Shop, suppressed: false }
