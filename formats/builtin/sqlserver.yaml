name: sqlserver
description: SQL Server bcp character data, with its format file and commands
extension: bcp
newline: crlf
styles:
  name: {quote: "[]", escapes: {"]": "]]"}}
  code_page: {words: {UTF-8: "65001", windows-1252: "1252", CP1252: "1252", windows-1250: "1250"}}
  line_end: {words: {lf: '\n', crlf: '\r\n'}}
  shell: {quote: "'", escapes: {"'": "'\\''"}}
  expand: {words: {zstd: zstd -dc, gzip: gzip -dc, zip: unzip -p, none: cat}}
constants:
  schema: dbo
  table: "{entity}"
  stage: "loadsmith_{entity}"
  delete_stage: "loadsmith_{entity}_deletes"

# bcp has no escapes, so a tab or line break rejects its row. NULL is nothing, and empty text is one zero byte.
record:
  - separator: "\t"
    fields:
      - {each: column, when: upsert or key, from: value, empty: {hex: "00"}}

# bcp matches columns by position, so it fills a view or table that has the job's columns in the job's order.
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
  target: "{schema:name}.{table:name}"
  upserts: "{schema:name}.{stage:name}"
  deletes: "{schema:name}.{delete_stage:name}"
  columns: "{for column}{name:name}{between}, {end}"
  same_key: "{for column if key}t.{name:name} = s.{name:name}{between} AND {end}"
  sqlcmd: 'sqlcmd "$@" -b -x -f 65001 -i "$here"/{entity:shell}'
  bcp_options: '-C {encoding:code_page} -k -E -m 1 -e refused -h CHECK_CONSTRAINTS "$@"'
  # bcp may pass over a row and still succeed.
  check: "if test -s refused; then cat refused >&2; exit 1; fi\n"

companions:
  - name: "{entity}.fmt"
    text: |
      13.0
      {columns}
      {for column}
      {ordinal} SQLCHAR 0 0 "{if last}{newline:line_end}{else}\t{end}" {ordinal} field{ordinal} ""
      {end}
  - name: "{entity}.delete.fmt"
    when: delete_files
    text: |
      13.0
      {for level if last}{ordinal}{end}
      {for level}
      {ordinal} SQLCHAR 0 0 "{if last}{newline:line_end}{else}\t{end}" {ordinal} field{ordinal} ""
      {end}
  - name: "{entity}.before.sql"
    text: |
      {if full}
      CREATE OR ALTER VIEW {use upserts} AS SELECT {use columns} FROM {use target};
      {else}
      DROP TABLE IF EXISTS {use upserts};
      SELECT TOP 0 {use columns} INTO {use upserts} FROM {use target};
      {end}
      {if delete_files}
      DROP TABLE IF EXISTS {use deletes};
      CREATE TABLE {use deletes} ({for column if key}{name:name} bigint{between}, {end});
      {end}
  - name: "{entity}.after.sql"
    text: |
      {if full}
      DROP VIEW {use upserts};
      {else}
      SET XACT_ABORT ON;
      BEGIN TRANSACTION;
      {if other_columns}
      UPDATE t SET {for column if not key}{name:name} = s.{name:name}{between}, {end}
        FROM {use target} AS t JOIN {use upserts} AS s ON {use same_key};
      {end}
      INSERT INTO {use target} ({use columns})
        SELECT {use columns} FROM {use upserts} AS s
        WHERE NOT EXISTS (SELECT 1 FROM {use target} AS t WHERE {use same_key});
      DROP TABLE {use upserts};
      {if delete_files}
      DELETE t FROM {use target} AS t JOIN {use deletes} AS s ON {use same_key};
      DROP TABLE {use deletes};
      {end}
      COMMIT;
      {end}
  - name: "{entity}.sh"
    text: |
      # Loads all files: sh THIS_FILE -S SERVER -d DATABASE -U USER ...
      {use expand}
      {use sqlcmd}.before.sql
      bcp {schema:name:shell}.{stage:name:shell} in upserts.dat -f "$here"/{entity:shell}.fmt {use bcp_options}
      {use check}
      {if delete_files}
      bcp {schema:name:shell}.{delete_stage:name:shell} in deletes.dat -f "$here"/{entity:shell}.delete.fmt {use bcp_options}
      {use check}
      {end}
      {use sqlcmd}.after.sql
