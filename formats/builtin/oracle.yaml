name: oracle
description: Oracle SQL*Loader CSV, with control files of explicit lengths and the SQL that applies changes
extension: dat
formats: {date: YYYY-MM-DD, timestamp: YYYY-MM-DD HH:MI:SS.FFFFFF}
sizes: {text: 4000}
styles:
  text: {quote: '"', always: true, escapes: {'"': '""'}, controls: keep}
  name: {quote: '"', upper: true, refuse: '\', longest: 128}
  charset: {words: {UTF-8: AL32UTF8, windows-1252: WE8MSWIN1252, CP1252: WE8MSWIN1252, ISO-8859-1: WE8ISO8859P1,
                    ISO-8859-15: WE8ISO8859P15, ASCII: US7ASCII}}
  shell: {quote: "'", escapes: {"'": "'\\''"}}
  expand: {words: {zstd: zstd -dc, gzip: gzip -dc, zip: unzip -p, none: cat}}
constants:
  table: "{entity}"
  stage: "LOADSMITH_{entity}"
  delete_stage: "LOADSMITH_{entity}_DELETES"

# The first field keeps a row of NULLs from being an empty line, and the last one ends the last value.
# Text is always quoted, since SQL*Loader drops the tabs and spaces that start a bare field.
record:
  - separator: ","
    fields:
      - {text: R}
      - each: column
        when: upsert or key
        fields:
          - {when: text, from: value, style: text, max_width: size}
          - {when: not text, from: value, max_width: size}
      - {text: END}

snippets:
  expand: |
    set -eu
    here=$(cd "$(dirname "$0")" && pwd)
    work=$(mktemp -d)
    trap 'rm -rf "$work"' EXIT
    cd "$work"
    {for file}
    {compression:expand} "$here"/{path:shell} >> {if delete}deletes{else}upserts{end}.dat
    {end}
  start: |
    OPTIONS (ERRORS=0)
    LOAD DATA
    CHARACTERSET {encoding:charset}
    LENGTH SEMANTICS BYTE
  field: |
    {if text}
      {name:name} CHAR({width}),
    {end}
    {if number}
      {name:name} DECIMAL EXTERNAL({width}),
    {end}
    {if date}
      {name:name} DATE({width}) "YYYY-MM-DD",
    {end}
    {if timestamp}
      {name:name} TIMESTAMP({width}) "YYYY-MM-DD HH24:MI:SS.FF6",
    {end}
  same_key: "{for column if key}t.{name:name} = s.{name:name}{between} AND {end}"
  sql_start: |
    WHENEVER SQLERROR EXIT FAILURE ROLLBACK
    SET DEFINE OFF

companions:
  - name: "{entity}.ctl"
    text: |
      {use start}
      INFILE 'upserts.dat'
      APPEND
      INTO TABLE {if full}{table:name}{else}{stage:name}{end}
      FIELDS CSV WITH EMBEDDED
      (
        LOADSMITH_START FILLER CHAR(1),
      {for column}
      {use field}
      {end}
        LOADSMITH_END FILLER CHAR(3)
      )
  - name: "{entity}.delete.ctl"
    when: delete_files
    text: |
      {use start}
      INFILE 'deletes.dat'
      APPEND
      INTO TABLE {delete_stage:name}
      FIELDS CSV WITH EMBEDDED
      (
        LOADSMITH_START FILLER CHAR(1),
      {for column if key}
      {use field}
      {end}
        LOADSMITH_END FILLER CHAR(3)
      )
  - name: "{entity}.before.sql"
    when: incremental
    text: |
      {use sql_start}
      CREATE TABLE {stage:name} AS SELECT
      {for column}
        {name:name}{if not last},{end}
      {end}
        FROM {table:name} WHERE 1 = 0;
      {if delete_files}
      CREATE TABLE {delete_stage:name} ({for column if key}{name:name} NUMBER(19){between}, {end});
      {end}
      EXIT
  - name: "{entity}.after.sql"
    when: incremental
    text: |
      {use sql_start}
      MERGE INTO {table:name} t USING {stage:name} s ON ({use same_key})
      {if other_columns}
      WHEN MATCHED THEN UPDATE SET
      {for column if not key}
        t.{name:name} = s.{name:name}{if not last},{end}
      {end}
      {end}
      WHEN NOT MATCHED THEN INSERT (
      {for column}
        {name:name}{if not last},{end}
      {end}
      )
      VALUES (
      {for column}
        s.{name:name}{if not last},{end}
      {end}
      );
      {if delete_files}
      DELETE FROM {table:name} t WHERE EXISTS (SELECT 1 FROM {delete_stage:name} s WHERE {use same_key});
      {end}
      COMMIT;
      DROP TABLE {stage:name} PURGE;
      {if delete_files}
      DROP TABLE {delete_stage:name} PURGE;
      {end}
      EXIT
  - name: "{entity}.sh"
    text: |
      # Loads all files, and leaves SQL*Loader's logs in the current folder: sh THIS_FILE /@WALLET_ALIAS
      logs=$PWD
      {use expand}
      cp "$here"/{entity:shell}.ctl upserts.ctl
      export NLS_LANG=AMERICAN_AMERICA.AL32UTF8
      {if incremental}
      sqlplus -S -L "$1" < "$here"/{entity:shell}.before.sql
      {end}
      sqlldr "$1" control=upserts.ctl log="$logs"/{entity:shell}.log bad="$logs"/{entity:shell}.bad
      {if delete_files}
      cp "$here"/{entity:shell}.delete.ctl deletes.ctl
      sqlldr "$1" control=deletes.ctl log="$logs"/{entity:shell}.delete.log bad="$logs"/{entity:shell}.delete.bad
      {end}
      {if incremental}
      sqlplus -S -L "$1" < "$here"/{entity:shell}.after.sql
      {end}
