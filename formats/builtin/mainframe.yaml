name: mainframe
description: Fixed-length EBCDIC records with packed numbers, a header, a trailer of totals, and their copybook
extension: dat
encoding: IBM037
newline: none
width: longest
formats: {date: YYYYMMDD, timestamp: YYYY-MM-DD-HH.MI.SS.FFFFFF}
sizes: {text: 255, integer: 17, decimal: 17}
styles:
  word: {only: A-Z0-9, upper: true, otherwise: "-", longest: 22}
  shell: {quote: "'", escapes: {"'": "'\\''"}}
  expand: {words: {zstd: zstd -dc, gzip: gzip -dc, zip: unzip -p, none: cat}}

file_header:
  - fields:
      - {text: H}
      - {from: entity, width: 30}
      - {from: date}
      - {from: created}
      - {from: generation, width: 6}
      - {from: base, width: 6}
      - {from: partition, width: 4}
      - {from: part, width: 4}
      - {from: version, width: 4}
record:
  - fields:
      - {from: operation, width: 1}
      - {each: level, from: key, width: 8, storage: packed, sign: none}
      - each: column
        fields:
          - {from: indicator, null: "Y", present: "N"}
          - {when: number, from: value, width: size, storage: packed}
          - {when: not number, from: value, width: size}
file_trailer:
  - fields:
      - {text: T}
      - {from: records, width: 8, storage: packed, sign: none}
      - {from: key_sum, width: 9, storage: packed, sign: none, low_digits: true}
      - {from: key_min, width: 8, storage: packed, sign: none}
      - {from: key_max, width: 8, storage: packed, sign: none}
      - {from: total, width: 9, storage: packed, low_digits: true}

# A column's number in its name keeps it apart from reserved words and from other columns that are cut alike.
companions:
  - name: "{entity}.cpy"
    text: |2
            * RECFM=FB, LRECL={record_width}. N-... is Y where C-... is NULL.
             01  {entity:word}-RECORD.
                 05  RECORD-BYTES            PIC X({record_width}).
                 05  HEADER-RECORD REDEFINES RECORD-BYTES.
                     10  RECORD-TYPE         PIC X.
                         88  IS-HEADER       VALUE 'H'.
                         88  IS-INSERT       VALUE 'I'.
                         88  IS-UPDATE       VALUE 'U'.
                         88  IS-DELETE       VALUE 'D'.
                         88  IS-TRAILER      VALUE 'T'.
                     10  ENTITY-NAME         PIC X(30).
                     10  BUSINESS-DATE       PIC X(8).
                     10  CREATED-AT          PIC X(26).
                     10  GENERATION-NUMBER   PIC 9(6).
                     10  BASE-NUMBER         PIC 9(6).
                     10  PARTITION-NUMBER    PIC 9(4).
                     10  PART-NUMBER         PIC 9(4).
                     10  LAYOUT-VERSION      PIC X(4).
                 05  DETAIL-RECORD REDEFINES RECORD-BYTES.
                     10  FILLER              PIC X.
      {for level}
                     10  KEY-{ordinal}               PIC 9(15) COMP-3.
      {end}
      {for column}
                     10  N-{name:word}-{ordinal}
                             PIC X.
                     10  C-{name:word}-{ordinal}
      {if number}
                             PIC S9({whole_digits}){if scaled}V9({scale}){end} COMP-3.
      {else}
                             PIC X({width}).
      {end}
      {end}
                 05  TRAILER-RECORD REDEFINES RECORD-BYTES.
                     10  FILLER              PIC X.
                     10  RECORD-COUNT        PIC 9(15) COMP-3.
            * The two sums keep their 17 lowest digits.
                     10  KEY-SUM             PIC 9(17) COMP-3.
                     10  KEY-MIN             PIC 9(15) COMP-3.
                     10  KEY-MAX             PIC 9(15) COMP-3.
            * The last {total_scale} digits are decimals.
                     10  HASH-TOTAL          PIC S9(17) COMP-3.
  - name: "{entity}.sh"
    text: |
      # Expands the files into a folder, to be sent in binary mode to RECFM=FB, LRECL={record_width}: sh THIS_FILE FOLDER
      set -eu
      here=$(dirname "$0")
      {for file}
      {compression:expand} "$here"/{path:shell} > "$1"/{file:shell}.part
      mv "$1"/{file:shell}.part "$1"/{file:shell}
      {end}
