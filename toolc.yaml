# yaml-language-server: $schema=src/catalog/format/project.schema.json
version: 1
name: inbox
instructions: >-
  These tools work on a team's shared inbox, with its contacts, campaigns and deals. Load the skill "triage" before
  sorting conversations, and "reply-style" before writing. You can save drafts, and a person sends them.
scopes:
  READ_UNIBOX: Read conversations
  READ_CAMPAIGNS: Read campaigns
  READ_CONTACTS: Read contacts and segments
  READ_LEADS: Search leads
  READ_CRM: Read deals
  READ_MAILBOXES: List mailboxes
  READ_WORKSPACE: Read the credit balance and the names of skills
  READ_AUTOMATION: Read rules
  READ_FORMS: Read what people submitted in forms
  READ_ANALYTICS: Read statistics
  AI_DRAFT: Have the AI write reply drafts
  PROPOSE_REPLIES: Propose replies, which are sent once a person approves
  WRITE_UNIBOX: Change conversations
  WRITE_CAMPAIGNS: Change campaigns
  WRITE_CONTACTS: Change contacts, segments and suppressions
  WRITE_CRM: Change deals and book meetings
  WRITE_MAILBOXES: Test mailboxes
  WRITE_AUTOMATION: Make and run rules
  EXPORT_UNIBOX: Export all conversations
  FETCH_WEB: Fetch public web pages
  # No pattern matches a privileged scope, so nobody is given it by accident.
  SEND_CAMPAIGNS: { description: "Start a campaign's mail, or add to its recipients", privileged: true }
  API_KEYS: { description: See and register webhooks, privileged: true }
  WRITE_WORKSPACE: { description: Change the instructions that the AI follows, privileged: true }
presets:
  agent-read-and-draft: { title: "Agent: read and draft", scopes: ["READ_*", AI_DRAFT] }
  agent-draft-and-propose:
    { title: "Agent: read, draft and propose replies", scopes: ["READ_*", AI_DRAFT, PROPOSE_REPLIES] }
roles:
  member: ["READ_*", AI_DRAFT, PROPOSE_REPLIES, WRITE_UNIBOX]
  admin:
    [
      "READ_*",
      AI_DRAFT,
      PROPOSE_REPLIES,
      "WRITE_*",
      EXPORT_UNIBOX,
      FETCH_WEB,
      SEND_CAMPAIGNS,
      API_KEYS,
      WRITE_WORKSPACE,
      TOOLS_AUDIT,
    ]
toolsets:
  inbox: Conversations and drafts
  campaigns: Mail that goes to many people
  contacts: People, and who must not be mailed
  leads: People who could become contacts
  crm: Deals and meetings
  mailboxes: The addresses that mail is sent from
  workspace: How this team works
  automation: Rules that label conversations
  forms: What people submitted on the website
  developer: Webhooks
  research: What is known of a company
  analytics: Figures about the inbox
