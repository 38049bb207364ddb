version: 1
name: apps
