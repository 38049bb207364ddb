version: 2
nmae: sample
scopes:
  READ_ORDERS: Read orders
  SEND_MAIL: { description: Send mail, priviliged: true }
  REFUND: { description: Refund, privileged: true }
  "no spaces": Bad
presets:
  agent: { scopes: [READ_ORDER, "REF*"] }
roles:
  member: READ_ORDERS
exports: [openia]
