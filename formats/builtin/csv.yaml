name: csv
description: RFC 4180 rows under a header row
extension: csv
styles:
  csv: {quote: '"', escapes: {'"': '""'}, controls: keep}

# A delete file names its rows by the columns that carry their key, and by the legacy key where none does.
file_header:
  - separator: ","
    fields:
      - {text: operation, when: incremental}
      - {each: column, from: name, style: csv}
      - {each: level, when: delete and not carried, fields: [{text: legacy}, {from: ordinal}]}
record:
  - separator: ","
    fields:
      - {from: operation, when: incremental}
      - {each: column, from: value, style: csv}
      - {each: level, when: delete and not carried, from: legacy, style: csv}
