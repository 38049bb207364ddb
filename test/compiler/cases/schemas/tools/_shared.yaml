Status:
  type: string
  enum: [open, closed]
  default: ajar
