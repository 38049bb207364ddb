version: 1
name: approval
scopes:
  PROPOSE: Propose refunds
  REFUND: Refund
  ROOT: { description: Everything, privileged: true }
roles:
  clerk: [REFUND]
