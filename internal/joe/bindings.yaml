# What each of JOE's object, schema and app tools accepts and returns here, as
# JSON Schema. The generator closes every object that is not marked open.
# "added" names the parameters that are Joinery's and not JOE's.

defs:
  JoeRecord:
    description: A record. Its other fields are those of its itemtype's schema.
    type: object
    properties:
      _id: {type: string}
      itemtype: {type: string}
      _rev: {type: string, description: The revision to send back with a change.}
    required: [_id, itemtype]
    additionalProperties: true
  JoeLink:
    description: A record, by name.
    type: object
    properties:
      _id: {type: string}
      itemtype: {type: string}
      name: {type: string}
      field: {type: string, description: The field that refers to it.}
    required: [_id, itemtype]
  JoeSummary:
    description: An itemtype's fields, references and sort keys. Every record also has _id, itemtype, created and joeUpdated.
    type: object
    properties:
      name: {type: string}
      description: {type: string}
      fields: {type: array, items: {type: object, additionalProperties: true}}
    required: [name]
    additionalProperties: true
  JoeApp:
    description: A group of itemtypes.
    type: object
    properties:
      title: {type: string}
      description: {type: string}
      collections: {type: array, items: {type: string}}
    additionalProperties: true

parts:
  - &record {$ref: ../defs/JoeRecord.json}
  - &records {type: array, items: *record}
  - &links {type: array, items: {$ref: ../defs/JoeLink.json}}
  - &summaries {type: object, additionalProperties: {$ref: ../defs/JoeSummary.json}}
  - &name {type: string, minLength: 1}
  - &names {type: array, items: *name}
  - &id {type: string, minLength: 1, description: The record's id.}
  - &itemtypeOfId {type: string, description: "The record's itemtype, if known."}
  - &itemtype {type: string, description: Omit it to look in every itemtype.}
  - &summaryOnly {type: boolean, default: true, description: False adds the fields as JSON Schema.}
  - &flatten {type: boolean, description: Replace the ids in reference fields with their records.}
  - &depth {type: integer, minimum: 0, default: 1, description: Levels of references to expand.}
  - &limit {type: integer, minimum: 1, default: 20, description: The most records to return.}
  - &offset {type: integer, minimum: 0, description: Records to skip.}
  - &fields {type: array, items: *name, description: "Return only these fields, with _id, itemtype and _rev."}
  - &paging
    itemtype: *itemtype
    source: {type: string, enum: [cache, storage], description: "The cache, which is the default, may lag behind a write."}
    limit: *limit
    offset: *offset
    cursor: {type: string, description: The nextCursor of the page before.}
    sortBy: {type: string, description: "A field. The default is the itemtype's own order."}
    sortDir: {type: string, enum: [asc, desc], description: The direction of the sort.}
    slim: {type: boolean, description: "Return only each record's _id, itemtype, name, info and joeUpdated."}
    fields: *fields
    withCount: {type: boolean, description: Also count all matches.}
    countOnly: {type: boolean, description: "Count the matches, and return none."}
    flatten: *flatten
    depth: *depth
  - &page
    type: object
    properties:
      items: *records
      count: {type: integer}
      nextCursor: {type: string, description: "Present when more records match. Unlike an offset, it keeps its place while records change."}
      nextOffset: {type: integer}
    required: [items]
  - &patch
    type: object
    properties:
      _id: {type: string, description: Omit it to create a record.}
      itemtype: {type: string, description: Needed to create a record.}
      _rev: {type: string, description: "Needed to change a record: the _rev that you read."}
    additionalProperties: true
  - &members {type: object, additionalProperties: {type: array, items: {}}}

tools:
  listSchemas:
    description: List the names of the itemtypes.
    input: {type: object, properties: {}}
    output:
      type: object
      properties: {schemas: {type: array, items: {type: string}}}
      required: [schemas]

  getSchema:
    description: Describe one itemtype's fields, choices and references.
    input:
      type: object
      properties: {name: *name, summaryOnly: *summaryOnly}
      required: [name]
    output: {$ref: ../defs/JoeSummary.json}

  getSchemas:
    description: Describe several itemtypes at once.
    input:
      type: object
      properties:
        names: {type: array, items: *name, description: Omit it for every itemtype.}
        summaryOnly: *summaryOnly
    output:
      type: object
      properties: {schemas: *summaries}
      required: [schemas]

  hydrate:
    description: Start here. Gives today's date, the itemtypes, and the ids of statuses and tags.
    added: [itemtypes]
    input:
      type: object
      properties:
        itemtypes: {type: array, items: *name, description: "Describe these in full, with only their statuses and tags. Without it, each itemtype gets one line."}
    output:
      type: object
      properties:
        today: {type: string, format: date, description: The server's date.}
        now: {type: string, format: date-time}
        user: {type: string, description: Who is calling.}
        schemaSummary: *summaries
        statuses: *links
        tags: *links
      required: [today, now, schemaSummary, statuses, tags]

  listApps:
    description: List the apps, and the itemtypes that each one groups.
    input: {type: object, properties: {}}
    output:
      type: object
      properties: {apps: {type: object, additionalProperties: {$ref: ../defs/JoeApp.json}}}
      required: [apps]

  getObject:
    description: Read one record from storage, with its revision.
    input:
      type: object
      properties: {_id: *id, itemtype: *itemtypeOfId, flatten: *flatten, depth: *depth}
      required: [_id]
    output: *record

  understandObject:
    description: Read one record with its schema and all that it refers to.
    input:
      type: object
      properties: {_id: *id, itemtype: *itemtypeOfId, depth: *depth}
      required: [_id]
    output:
      type: object
      properties:
        object: *record
        flattened: *record
        schemas: *summaries
        related: *links
        tags: *links
        statuses: *links
      required: [object, flattened, schemas, related, tags, statuses]

  search:
    description: Find, count and sort records by exact conditions.
    added: [fields, deleted, cursor]
    input:
      type: object
      properties:
        <<: *paging
        query:
          description: >-
            Conditions by field, such as {"project": "<id or name>", "due_date": {"$lt": "2030-01-31"}}.
            Operators: $eq $ne $lt $lte $gt $gte $in $nin $all $exists $regex $and $or.
            A value matches any member of a list; paths may be dotted.
          type: object
          additionalProperties: true
        ids: {type: array, items: *name, description: Only these records.}
        deleted: {type: boolean, description: "Search the deleted records instead, to restore one."}
    output: *page

  fuzzySearch:
    description: Find records by name or words, despite typos. Best match first.
    added: [fields]
    input:
      type: object
      properties:
        q: {type: string, minLength: 1, maxLength: 200, description: The words to look for.}
        itemtype: *itemtype
        limit: {type: integer, minimum: 1, default: 10, description: The most records to return.}
        offset: *offset
        fields: {type: array, items: *name, description: "Return these fields, with _id, itemtype and _rev. Without it, results are slim."}
      required: [q]
    output:
      type: object
      properties: {items: *records}
      required: [items]

  findObjectsByTag:
    description: Find the records that have all of the given tags.
    added: [fields, cursor]
    input:
      type: object
      properties:
        <<: *paging
        tags: {type: array, items: *name, minItems: 1, maxItems: 20, description: Tag ids or names.}
      required: [tags]
    output: *page

  findObjectsByStatus:
    description: Find the records that have a status.
    added: [fields, cursor]
    input:
      type: object
      properties:
        <<: *paging
        status: {type: string, minLength: 1, description: A status's id or name.}
      required: [status]
    output: *page

  saveObject:
    description: Create a record, or change the fields that you send.
    effect: write
    added: [unset, add, remove, each]
    input:
      type: object
      properties:
        object:
          <<: *patch
          description: "To change a record, send _id, _rev and only the fields to change: absent and null fields stay, and a list is replaced."
        unset: {type: array, items: *name, description: Fields to clear.}
        add: {<<: *members, description: 'Members to add to lists, such as {"tags": ["<id>"]}.'}
        remove: {<<: *members, description: Members to remove from lists.}
        each:
          description: 'Changes members of lists in place, such as {"subtasks": {"where": {"name": "Draft"}, "set": {"done": true}}}.'
          type: object
          additionalProperties:
            type: object
            properties:
              where: {type: object, additionalProperties: true}
              set: {type: object, additionalProperties: true}
              unset: {type: array, items: *name}
              remove: *members
              each: {type: object, additionalProperties: true}
      required: [object]
    output: *record

  saveObjects:
    description: Create or change several records; by default, all or none.
    effect: write
    input:
      type: object
      properties:
        objects: {type: array, items: *patch, minItems: 1, description: "Each as in saveObject. For more than 25, or for new records that refer to each other, use previewChanges."}
        stopOnError: {type: boolean, default: true, description: "False saves the valid records, and lists the others in errors."}
      required: [objects]
    output:
      type: object
      properties:
        items: *records
        errors:
          type: array
          items:
            type: object
            properties: {index: {type: integer}, code: {type: string}, message: {type: string}}
            required: [index, code, message]
      required: [items]
