version: 1
extends: defaults
roles:
  support:
    tools: ["*"]
    records:
      tag: {}
      project: {allow: [read, delete], hide: [budget]}
      task:
        allow: [read, create, update, delete]
        where: {owner: $user}
        hide: [cost, memo, sponsor, site.alarm, parts.price]
        lock: [status]
  reader:
    tools: ["*"]
    records:
      task: {hide: [cost, memo, sponsor, site, parts.price]}
  janitor:
    tools: ["*"]
    records:
      task: {allow: [read, delete]}
  careful:
    approval: [delete, plan]
