# yaml-language-server: $schema=../../src/catalog/format/tool.schema.json
name: run_placement_test
title: Run a placement test
description: >-
  Mail a test message from a mailbox to each of the workspace's seed addresses, and report which the mail server took.
  To see whether it landed in the inbox or in spam, a person looks in those accounts.
class: send
scopes: [WRITE_MAILBOXES]
toolsets: [mailboxes]
appliesLimits: [mailbox]
input:
  type: object
  properties:
    mailbox_id: { $ref: "../_schemas.yaml#/MailboxId" }
  required: [mailbox_id]
output:
  type: object
  properties:
    seeds:
      type: array
      items:
        type: object
        properties:
          to: { type: string, format: email }
          delivery: { type: string, enum: [smtp, outbox, refused] }
          note: { type: string, description: What became of the mail. }
        required: [to, delivery, note]
  required: [seeds]
examples:
  - input: { mailbox_id: mbx_sales }
    output:
      seeds:
        - to: seed-1@example.com
          delivery: outbox
          note: SMTP_URL is not set, so the mail was written to the outbox folder and not sent.
        - to: seed-2@example.com
          delivery: outbox
          note: SMTP_URL is not set, so the mail was written to the outbox folder and not sent.
