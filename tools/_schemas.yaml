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
    segment_ids: { type: array, items: { type: string } }
    recipients: { type: integer, description: The contacts in its segments that are not suppressed. }
  required: [id, name, status, segment_ids, recipients]

CampaignId:
  type: string
  minLength: 1
  maxLength: 64
  description: A campaign's id, as list_campaigns gives it.

SegmentId:
  type: string
  minLength: 1
  maxLength: 64
  description: A segment's id, as list_segments gives it.

MailboxId:
  type: string
  minLength: 1
  maxLength: 64
  description: The id of the mailbox to send from, as list_mailboxes gives it.

Email:
  type: string
  format: email
  maxLength: 254
  description: One mail address, without a name.

Delivery:
  type: string
  enum: [smtp, outbox]
  description: Whether a mail server took the mail, or it was only written to the outbox folder.

NewConversation:
  type: object
  properties:
    thread_id: { type: string, description: The conversation that the mail began. }
    delivery: { $ref: "#/Delivery" }
    note: { type: string, description: What became of the mail. }
    file: { type: string, description: "For the outbox, the .eml file's path within the state folder." }
  required: [thread_id, delivery, note]

Contact:
  type: object
  properties:
    email: { type: string, format: email }
    name: { type: string }
    company: { type: string }
    suppressed: { type: boolean, description: Whether mail to this address is refused. }
  required: [email, name, company, suppressed]

Segment:
  type: object
  properties:
    id: { type: string }
    name: { type: string }
    contacts: { type: integer }
  required: [id, name, contacts]

Lead:
  type: object
  properties:
    id: { type: string }
    email: { type: string, format: email }
    name: { type: string }
    company: { type: string }
    job_title: { type: string }
  required: [id, email, name, company, job_title]

Stage:
  type: string
  enum: [qualified, proposal, won, lost]
  description: How far a deal has come.

Deal:
  type: object
  properties:
    id: { type: string }
    title: { type: string }
    contact_email: { type: string, format: email }
    stage: { $ref: "#/Stage" }
    value_usd: { type: integer }
  required: [id, title, contact_email, stage, value_usd]

Rule:
  type: object
  properties:
    subject_contains: { type: string }
    label: { $ref: "#/Label" }
  required: [subject_contains, label]

Webhook:
  type: object
  properties:
    url: { type: string }
    event: { type: string, enum: [message.received, form.submitted] }
  required: [url, event]
