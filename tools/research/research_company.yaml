# yaml-language-server: $schema=../../src/catalog/format/tool.schema.json
name: research_company
title: Research a company
description: >-
  Gather the workspace's contacts and deals at a company, by its mail domain. Nothing is fetched from the web.
class: read
scopes: [READ_CONTACTS, READ_CRM]
toolsets: [research]
input:
  type: object
  properties:
    domain: { type: string, minLength: 1, maxLength: 253, description: "What follows the @, such as example.com." }
  required: [domain]
output:
  type: object
  properties:
    contacts: { type: array, items: { $ref: "../_schemas.yaml#/Contact" } }
    deals: { type: array, items: { $ref: "../_schemas.yaml#/Deal" } }
  required: [contacts, deals]
examples:
  - input: { domain: shop.example.com }
    output:
      contacts:
        - { email: owner@shop.example.com, name: Sample Shop Owner, company: Sample Shop, suppressed: false }
      deals:
        - { id: del_shop, title: Sample renewal, contact_email: owner@shop.example.com, stage: won, value_usd: 1200 }
