name: hdl
description: "Oracle HCM Data Loader: one zipped .dat file for each partition"
compression: zip
formats: {date: YYYY/MM/DD, timestamp: YYYY/MM/DD HH:MI:SS}
operations: {insert: MERGE, update: MERGE, delete: DELETE}
styles:
  data: {escapes: {"|": '\|', "\n": '\n'}, refuse: '\'}
  alphanumeric: {only: A-Za-z0-9, otherwise: ""}
constants:
  object: "{entity}"       # names the .dat file
  component: "{entity}"    # follows METADATA, MERGE and DELETE
  owner: LOADSMITH         # must be registered in the lookup HRC_SOURCE_SYSTEM_OWNER

file_name: "{entity:alphanumeric}G{generation}P{partition:3}{if split}N{part:3}{end}{if delete}D{end}"
member_name: "{object}.dat"

# SourceSystemId is the new key, so a column that `refers` to another entity can be named like JobId(SourceSystemId).
# An empty field would leave the old value in place; only #NULL clears it.
file_header:
  - separator: "|"
    fields:
      - {text: METADATA}
      - {from: component, style: data}
      - {when: keyed, text: SourceSystemOwner}
      - {when: keyed, text: SourceSystemId}
      - {when: upsert, each: column, from: name, style: data}
record:
  - separator: "|"
    fields:
      - {from: operation}
      - {from: component, style: data}
      - {when: keyed, from: owner, style: data}
      - {separator: _, fields: [{each: level, from: key}]}
      - {when: upsert, each: column, from: value, style: data, null: "#NULL", empty: "#NULL"}
