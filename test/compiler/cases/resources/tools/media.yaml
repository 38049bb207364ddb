name: media
description: A tool.
class: read
scopes: []
resource: { uri: "h://x", mimeType: markdown }
