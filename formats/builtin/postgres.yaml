name: postgres
description: PostgreSQL COPY text, with psql scripts that create, load and apply changes
extension: copy
styles:
  copy: {escapes: {'\': '\\', "\t": '\t', "\n": '\n', "\r": '\r'}, controls: keep}
  name: {quote: '"', escapes: {'"': '""'}, longest: 63}
  string: {quote: "'", escapes: {"'": "''"}}
  charset: {words: {UTF-8: UTF8, ASCII: UTF8, ISO-8859-1: LATIN1, latin1: LATIN1, ISO-8859-2: LATIN2, ISO-8859-15: LATIN9,
                    windows-1250: WIN1250, CP1250: WIN1250, windows-1251: WIN1251, CP1251: WIN1251,
                    windows-1252: WIN1252, CP1252: WIN1252}}
  shell: {quote: "'", escapes: {"'": "'\\''"}}
  in_string: {escapes: {"'": "''"}}
  expand: {words: {zstd: zstd -dc, gzip: gzip -dc, zip: unzip -p, none: cat}}
constants:
  schema: ""            # empty for the search path
  table: "{entity}"

record:
  - separator: "\t"
    fields:
      - {each: column, when: upsert or key, from: value, style: copy, null: '\N'}

snippets:
  start: |
    \set ON_ERROR_STOP on
    SET client_encoding = 'UTF8';
    SET standard_conforming_strings = on;
    BEGIN;
    SELECT set_config('search_path', quote_ident({schema:string}), true) WHERE {schema:string} <> '' \g /dev/null
  columns: "{for column}{name:name}{between}, {end}"
  keys: "{for column if key}{name:name}{between}, {end}"
  same_key: "{for column if key}t.{name:name} = s.{name:name}{between} AND {end}"
  options: "WITH (ENCODING {encoding:charset:string})"
  create: |
    CREATE TABLE IF NOT EXISTS {table:name} (
    {for column}
      {name:name} {if converted}bigint{else}{if number}numeric({size}, {scale}){else}{type}{end}{end}{if key_columns or not last},{end}
    {end}
    {if key_columns}
      PRIMARY KEY ({use keys})
    {end}
    );
  upsert_target: "{if full}{table:name}{else}pg_temp.loadsmith_upserts{end} ({use columns})"
  before_upserts: |
    {if incremental}
    CREATE TEMPORARY TABLE loadsmith_upserts ON COMMIT DROP AS SELECT {use columns} FROM {table:name} WITH NO DATA;
    {end}
  after_upserts: |
    {if incremental}
    {if other_columns}
    UPDATE {table:name} AS t SET {for column if not key}{name:name} = s.{name:name}{between}, {end}
      FROM pg_temp.loadsmith_upserts AS s WHERE {use same_key};
    {end}
    INSERT INTO {table:name} ({use columns}) OVERRIDING SYSTEM VALUE
      SELECT {use columns} FROM pg_temp.loadsmith_upserts AS s
      WHERE NOT EXISTS (SELECT FROM {table:name} AS t WHERE {use same_key});
    {end}
  delete_target: "pg_temp.loadsmith_deletes ({use keys})"
  before_deletes: |
    CREATE TEMPORARY TABLE loadsmith_deletes ON COMMIT DROP AS SELECT {use keys} FROM {table:name} WITH NO DATA;
  after_deletes: |
    DELETE FROM {table:name} AS t USING pg_temp.loadsmith_deletes AS s WHERE {use same_key};
  program: "PROGRAM '{compression:expand} {path:shell:in_string}' {use options}"

companions:
  - name: "{entity}.sql"
    text: |
      -- Generation {generation}, all files in one transaction. In this folder: psql -f THIS_FILE
      {use start}
      {use create}
      {use before_upserts}
      {for file if upsert}
      \copy {use upsert_target} FROM {use program}
      {end}
      {use after_upserts}
      {if delete_files}
      {use before_deletes}
      {for file if delete}
      \copy {use delete_target} FROM {use program}
      {end}
      {use after_deletes}
      {end}
      COMMIT;
  - name: "{entity}.create.sql"
    text: |
      {use start}
      {use create}
      COMMIT;
  - name: "{entity}.upsert.sql"
    text: |
      -- Loads one expanded file from standard input: psql -f THIS_FILE
      {use start}
      {use before_upserts}
      \copy {use upsert_target} FROM pstdin {use options}
      {use after_upserts}
      COMMIT;
  - name: "{entity}.delete.sql"
    when: delete_files
    text: |
      -- Applies one expanded delete file from standard input: psql -f THIS_FILE
      {use start}
      {use before_deletes}
      \copy {use delete_target} FROM pstdin {use options}
      {use after_deletes}
      COMMIT;
