version: 1
name: work
sources:
  - joe: {manifest: ../../../cmd/joe-mcp/export/manifest.json, schemas: schemas.json}
resources:
  project: {tenantField: org}
  tag: {}
  task: {tenantField: org, hideFields: [score], readOnlyFields: [slug]}
