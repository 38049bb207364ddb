name: policy
description: A sample tool.
class: read
scopes: []
ui:
  page: ./page.html
  permissions: [bluetooth]
  csp:
    connectDomains: ["https://a.example.com; script-src *"]
    scriptDomains: []
