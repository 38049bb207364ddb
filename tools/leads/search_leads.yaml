# yaml-language-server: $schema=../../src/catalog/format/tool.schema.json
name: search_leads
title: Search leads
description: Find leads, who are people that are not contacts yet. import_lead makes one a contact.
class: read
scopes: [READ_LEADS]
toolsets: [leads]
input:
  type: object
  properties:
    query: { type: string, maxLength: 200, default: "", description: "Text in the name, company or job title." }
    limit: { type: integer, minimum: 1, maximum: 100, default: 20, description: The most leads to give. }
output:
  type: object
  properties:
    leads: { type: array, items: { $ref: "../_schemas.yaml#/Lead" } }
  required: [leads]
examples:
  - input: { query: purchasing }
    output:
      leads:
        - id: led_buyer
          email: buyer@shop.example.com
          name: Sample Buyer
          company: Sample Shop
          job_title: Head of purchasing
