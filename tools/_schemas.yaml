# Schemas that tools share. A file or folder whose name starts with "_" is not a tool.
ThreadId:
  type: string
  minLength: 1
  maxLength: 64
  description: A conversation's id, as list_threads gives it.

Label:
  type: string
  pattern: "^[a-z0-9][a-z0-9-]{0,31}$"
  description: Lower-case letters, digits and hyphens, such as "follow-up".

ReplyBody:
  type: string
  minLength: 1
  maxLength: 20000
  description: The reply, as plain text.

Thread:
  type: object
  properties:
    id: { type: string }
    mailbox_id: { type: string }
    subject: { type: string }
    contact_name: { type: string }
    contact_email: { type: string, format: email }
    unread: { type: boolean }
    labels: { type: array, items: { $ref: "#/Label" } }
    last_message_at: { type: string, format: date-time }
  required: [id, mailbox_id, subject, contact_name, contact_email, unread, labels, last_message_at]

Message:
  type: object
  properties:
    direction: { type: string, enum: [inbound, outbound] }
    body: { type: string }
    sent_at: { type: string, format: date-time }
  required: [direction, body, sent_at]

Draft:
  type: object
  properties:
    id: { type: string }
    thread_id: { type: string }
    body: { type: string }
  required: [id, thread_id, body]

Campaign:
  type: object
  properties:
    id: { type: string }
    name: { type: string }
    status: { type: string, enum: [draft, sending, paused, completed] }
  required: [id, name, status]
