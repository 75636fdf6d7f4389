version: 1
extends: defaults
roles:
  fitter:
    tools: ["*"]
    records:
      job: {allow: [read, create, update], hide: [cost, site.alarm, parts.price, parts.bolts.torque]}
      form: {allow: [read, create, update], hide: [risk, lines.margin]}
      task: {allow: [read, update], hide: [parts.price]}
  checker:
    tools: ["*"]
    records:
      job: {allow: [read, update], lock: [parts.grade]}
