# yaml-language-server: $schema=src/catalog/format/project.schema.json
version: 1
name: inbox
scopes:
  READ_UNIBOX: Read conversations
  AI_DRAFT: Have the AI write reply drafts
  WRITE_UNIBOX: Change conversations
  WRITE_CAMPAIGNS: Change campaigns
  WRITE_CONTACTS: Change contacts
  # No pattern matches a privileged scope, so nobody is given it by accident.
  SEND_CAMPAIGNS: { description: Start a campaign's mail, privileged: true }
presets:
  agent-read-and-draft: { title: "Agent: read and draft", scopes: ["READ_*", AI_DRAFT] }
roles:
  member: ["READ_*", AI_DRAFT, WRITE_UNIBOX]
  admin: ["READ_*", AI_DRAFT, "WRITE_*"]
toolsets:
  inbox: Conversations and drafts
  campaigns: Mail that goes to many people
  contacts: People, and who must not be mailed
  workspace: How this team works
