version: 1
extends: defaults
roles:
  clerk:
    tools: ["list_*", "get_*", "create_*", "update_*", "*_changes"]
    records:
      product: {hide: [cost]}
      customer: {allow: [read, create, update]}
      order: {allow: [read, create, update], where: {clerk: $user}}
  warehouse:
    tools: ["list_*", "get_*", fulfill_order]
    records:
      product: {allow: [read, update], hide: [cost, price], lock: [name, tags]}
      customer: {hide: [email]}
      order: {allow: [read, update], where: {status: {in: [paid, shipped]}}}
