version: 1
name: resources
