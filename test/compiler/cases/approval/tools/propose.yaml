name: propose
description: A tool.
class: send
scopes: [ROOT]
output: { type: object, properties: { id: { type: string }, secret: { type: string } }, additionalProperties: false }
pick: [id]
propose: { scopes: [PROPSE, ROOT], returns: [id, secret] }
