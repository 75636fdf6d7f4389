version: 1
extends: defaults
roles:
  clerk:
    tools: ["*"]
    records:
      dependent: {allow: &all [read, create, update], hide: [box.netCost]}
      undeclared: {allow: *all, hide: [box.netCost]}
      counted: {allow: *all, hide: [box.netCost]}
      quoted: {allow: *all, hide: [box.netCost, boxes.netCost]}
      negated: {allow: *all, hide: [box.netCost]}
      conditional: {allow: *all, hide: [box.netCost]}
      either: {allow: *all, hide: [box.netCost, box.grossCost]}
      unique: {allow: *all, hide: [boxes.netCost]}
      keyed: {allow: *all, hide: [byName.home.rate]}
      recursive: {allow: *all, hide: [box.next.next.rate]}
      configured: {allow: *all}
