version: 1
name: demo
tools:
  ping: {effect: read, input: {type: object}}
