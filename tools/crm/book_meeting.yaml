# yaml-language-server: $schema=../../src/catalog/format/tool.schema.json
name: book_meeting
title: Book a meeting
description: >-
  Mail one address a calendar invitation (.ics) from a mailbox, and start a conversation with it. A suppressed address
  and a time in the past are refused.
class: send
scopes: [WRITE_CRM]
toolsets: [crm]
appliesLimits: [mailbox]
input:
  type: object
  properties:
    mailbox_id: { $ref: "../_schemas.yaml#/MailboxId" }
    to: { $ref: "../_schemas.yaml#/Email" }
    title:
      type: string
      maxLength: 150
      pattern: '^[^\r\n]+$'
      description: What the meeting is about, on one line.
    starts_at: { type: string, format: date-time, description: "The start, with its offset from UTC." }
    minutes: { type: integer, minimum: 5, maximum: 480, default: 30, description: How long it lasts. }
  required: [mailbox_id, to, title, starts_at]
output: { $ref: "../_schemas.yaml#/NewConversation" }
examples:
  - input:
      { mailbox_id: mbx_sales, to: prospect@example.com, title: Sample demo, starts_at: "2099-01-15T10:00:00+01:00" }
    output:
      thread_id: thr_6
      delivery: outbox
      note: SMTP_URL is not set, so the mail was written to the outbox folder and not sent.
