name: jsonl
description: One JSON object for each record, with its operation, key and values
extension: jsonl
formats: {timestamp: YYYY-MM-DDTHH:MI:SS.FFFFFF}
operations: {insert: insert, update: update, delete: delete}
styles:
  json: {quote: '"', always: true, controls: json, escapes: {'"': '\"', '\': '\\', "\n": '\n', "\r": '\r', "\t": '\t'}}

record:
  - fields:
      - {text: '{"operation":'}
      - {from: operation, style: json}
      - when: nested
        fields: [{text: ',"entity":'}, {from: entity, style: json}]
      - when: keyed
        fields: [{text: ',"key":['}, {separator: ",", fields: [{each: level, from: key}]}, {text: "]"}]
      - when: upsert
        fields:
          - {text: ',"values":{'}
          - separator: ","
            fields:
              - each: column
                fields: [{from: name, style: json}, {text: ":"}, {from: value, style: json, null: "null"}]
          - {text: "}"}
      - {text: "}"}
