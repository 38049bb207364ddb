# yaml-language-server: $schema=../../src/catalog/format/tool.schema.json
name: compose_email
title: Send a new mail
description: Mail one address from a mailbox, and start a conversation with it. A suppressed address is refused.
class: send
scopes: [WRITE_UNIBOX]
toolsets: [inbox]
appliesLimits: [mailbox]
input:
  type: object
  properties:
    mailbox_id: { $ref: "../_schemas.yaml#/MailboxId" }
    to: { $ref: "../_schemas.yaml#/Email" }
    subject: { type: string, minLength: 1, maxLength: 200, description: The subject line. }
    body: { type: string, minLength: 1, maxLength: 20000, description: "The mail, as plain text." }
  required: [mailbox_id, to, subject, body]
output: { $ref: "../_schemas.yaml#/NewConversation" }
examples:
  - input: { mailbox_id: mbx_sales, to: owner@shop.example.com, subject: Your renewal, body: Thank you for renewing. }
    output:
      thread_id: thr_6
      delivery: outbox
      note: SMTP_URL is not set, so the mail was written to the outbox folder and not sent.
