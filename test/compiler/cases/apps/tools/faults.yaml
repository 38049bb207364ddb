name: faults
description: A sample tool.
class: read
scopes: []
ui:
  page: ./page.html
  calls: [wipe, mising]
  csp:
    resourceDomains: ["https://*.example.com"]
