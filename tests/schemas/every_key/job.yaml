# Has every key of a job, but those of databases. It passes `loadsmith check`, and is not meant to run.
layout: plain.yaml
output: out
state: state
compression: gzip
encoding: UTF-8
newline: lf
keep: 5
partitions: 2
max_rejects: 0.1%
max_deletes: 10
max_file_records: 1000
max_file_bytes: 250MB
constants: {site: LIS}
expect: {deadline: "06:00", from: "22:00", weekdays: mon-fri, holidays: [2027-01-01], max_silent_minutes: 90,
         max_waiting: 2, max_drift: 5%}

lookups:
  letters: {codes: {A: 1}}
  words:
    source: codes.csv
    key: {from: code, clean: upper}
    valid: {from: first, to: last, format: DD/MM/YY, pivot: 1950}
  later: {source: codes.csv, key: code, valid: {from: first, until: last}}

entities:
  - name: DELIMITED
    source: {path: rows.tar, member: rows.csv, delimiter: ",", quote: '"', escape: none, trim: true, header: true,
             names: [id, code, day, paid], skip: 0, encoding: UTF-8, decimal: ".", thousands: " ", nulls: [NULL],
             totals: skip, allow_empty: true, changes: false, operation: code, delete: [D], unrouted: ignore,
             control: {header: {marker: H, date: 2, format: YYYYMMDD, pivot: 1950},
                       trailer: {marker: T, count: 2, total: 3}, total_of: paid, total_scale: 2, count_all: false}}
    key: {from: id, was: old_id, key_table: id, type: integer, start: 100, clean: trim, check: {required: true}}
    total: PAID
    nest: false
    partitions: 1
    max_rejects: 0
    max_deletes: 1%
    max_file_records: 10
    max_file_bytes: 1000000
    constants: {site: OPO}
    business_totals: {by: CODE, sum: PAID}
    where:
      - {code: [A, null]}
      - code: {required: true, one_of: A, not: B, pattern: ".", length: 1, min_length: 1, max_length: 1}
        day: {type: date, format: DD/MM/YY, pivot: 1950, required: true}
        paid: {type: decimal, scale: 2, min: 0, max: 9}
    columns:
      - CODE
      - {name: ID, key_level: 1}
      - {name: AGENT, from: code, key_table: agent}
      - {name: ORIGIN, value: LEGACY}
      - {name: DAY, type: date, format: DD/MM/YY, pivot: 1950, write: false}
      - {name: PAID, type: decimal, scale: 2, size: 9, clean: [round, {round: up}], check: {min: 0, max: 9}}
      - name: BARE
        from: code
        clean: [upper, lower, title, trim, squeeze, one_line, strip_accents]
        check: {one_of: A, not: B, pattern: ".", length: 1, min_length: 1, max_length: 1}
      - name: BOTH
        from: [code, id]
        clean:
          - {upper: true, only: code}
          - {lower: true, only: code}
          - {title: true, only: code}
          - {trim: true, only: code}
          - {squeeze: true, only: code}
          - {one_line: true, only: code}
          - {strip_accents: true, only: code}
          - {replace: a, with: b, only: code}
          - {slice: [1, -1], only: code}
          - {truncate: 3, unit: bytes, only: code}
          - {pad: 3, with: x, side: right, only: code}
          - {nulls: n/a, only: code}
          - {default: none, only: code}
          - {join: " "}
          - {codes: {A: B}, otherwise: null}
          - {codes: {A: B}, keep_unknown: true}
      - {name: WORD, from: code, clean: {lookup: words.word, on: DAY, otherwise: other}}
      - {name: LETTER, from: code, clean: {lookup: letters, keep_unknown: true}}

  - name: CHILD
    source:
      path: rows.csv
      skip: 1
      control: {trailer: {marker: T, count: {at: 3, width: 1}}}
    parent: DELIMITED
    key: [id, code]
    columns: [{name: OWNER, from: id, refers: DELIMITED}]

  - name: COPYBOOK
    source: {path: rows.tar, member: rows.txt, copybook: rows.cpy, encoding: ISO-8859-1, record_format: lines,
             record_length: 2, skip: 0, header_bytes: 0, trailer_bytes: 0, depending_on: padded, short_records: pad,
             record_types: {by: KIND, types: {ONE: A}, otherwise: skip}, select: ONE, float_scale: 2, floats: ieee,
             byte_order: big, blank_binary: "null", low_values: spaces, positions: bytes, decimal: ".",
             thousands: ",", nulls: [], allow_empty: true, changes: false, operation: KIND, delete: D,
             unrouted: reject,
             control: {header: {marker: H, record: HEAD, date: {start: 2, width: 1}, format: YYMMDD, pivot: 1950},
                       trailer: {marker: T, count: HEAD-COUNT, total: HEAD-COUNT},
                       total_of: DIGIT, total_scale: 0, count_all: true}}
    key: KIND

  - name: FIXED
    source:
      path: rows.txt
      float_scale: {DIGIT: 2}
      fields:
        - {name: KIND, start: 1, width: 1, end: 1}
        - {name: DIGIT, picture: S9, usage: display, sign: trailing}
    key: KIND

  - name: JSON
    source: {path: rows.tar, member: rows.jsonl, format: jsonl, encoding: UTF-8, unwrap: after, optional: "*",
             allow_empty: true, changes: false, operation: op, delete: d, unrouted: reject}
    key: id
