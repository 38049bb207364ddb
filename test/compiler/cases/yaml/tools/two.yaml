{ name: one, description: One., class: read, scopes: [] }
---
{ name: two, description: Two., class: read, scopes: [] }
