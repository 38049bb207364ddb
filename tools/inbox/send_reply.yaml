# yaml-language-server: $schema=../../src/catalog/format/tool.schema.json
name: send_reply
title: Send a reply
description: Mail a reply to a conversation's contact, from its mailbox. A suppressed address is refused.
# It reaches someone outside, so no model is offered it. A --can-send key runs it, and so does a person's approval.
class: send
scopes: [WRITE_UNIBOX]
summary: "Mail a reply to the contact of the conversation {thread_id}"
# This adds propose_send_reply, which stores the arguments and sends nothing.
propose: { scopes: [PROPOSE_REPLIES], returns: [delivery, note] }
toolsets: [inbox]
appliesLimits: [mailbox]
input:
  type: object
  properties:
    thread_id: { $ref: "../_schemas.yaml#/ThreadId" }
    body: { $ref: "../_schemas.yaml#/ReplyBody" }
    subject:
      type: string
      minLength: 1
      maxLength: 200
      description: Left out, it is the conversation's subject after "Re:".
  required: [thread_id, body]
output:
  type: object
  properties:
    to: { type: string, format: email }
    delivery: { type: string, enum: [smtp, outbox] }
    note: { type: string, description: What became of the mail. }
    file: { type: string, description: "For the outbox, the .eml file's path within the state folder." }
  required: [to, delivery, note]
examples:
  - input: { thread_id: thr_pricing, body: Thank you for asking. A quote follows today. }
    output:
      to: prospect@example.com
      delivery: outbox
      note: SMTP_URL is not set, so the mail was written to the outbox folder and not sent.
