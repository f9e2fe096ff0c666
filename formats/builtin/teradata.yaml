name: teradata
description: Teradata VARTEXT, with a FastLoad script for a full run and a TPump script for changes
extension: txt
formats: {date: YYYY-MM-DD, timestamp: YYYY-MM-DD HH:MI:SS.FFFFFF}
sizes: {text: 1000}
styles:
  name: {quote: '"', escapes: {'"': '""'}, refuse: "&;", longest: 128}
  charset: {words: {UTF-8: UTF8, ASCII: ASCII, windows-1252: LATIN1252_0A, ISO-8859-1: LATIN1_0A, ISO-8859-15: LATIN9_0A}}
  shell: {quote: "'", escapes: {"'": "'\\''"}}
  expand: {words: {zstd: zstd -dc, gzip: gzip -dc, zip: unzip -p, none: cat}}
constants:
  table: "{entity}"
  errors: "{entity}_ET"
  duplicates: "{entity}_UV"
  log: "{entity}_LOG"

# VARTEXT has no escapes, so a bar or line break rejects its row. Empty text arrives as NULL.
record:
  - separator: "|"
    fields:
      - {each: column, when: upsert or key, from: value, max_width: size}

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
  same_key: "{for column if key}{name:name} = :F{ordinal}{between} AND {end}"
  insert: |
    INSERT INTO {table:name} (
    {for column}
      {name:name}{if not last},{end}
    {end}
    )
    VALUES (
    {for column}
      :F{ordinal}{if date} (DATE, FORMAT 'YYYY-MM-DD'){end}{if not last},{end}
    {end}
    );

companions:
  - name: "{entity}.fastload"
    when: full
    text: |
      ERRLIMIT 1;
      SET RECORD VARTEXT "|";
      DEFINE
      {for column}
        F{ordinal} (VARCHAR({width})){if not last},{end}
      {end}
        FILE = upserts.dat;
      BEGIN LOADING {table:name} ERRORFILES {errors:name}, {duplicates:name};
      {use insert}
      END LOADING;
      LOGOFF;
  - name: "{entity}.tpump"
    when: incremental
    text: |
      .LOGTABLE {log:name};
      .BEGIN LOAD SESSIONS 4 ERRORTABLE {errors:name} ERRLIMIT 1 SERIALIZE ON;
      .LAYOUT UPSERTS;
      {for column}
      .FIELD F{ordinal} * VARCHAR({width}){if key} KEY{end};
      {end}
      {if other_columns}
      .DML LABEL UPSERT_ROW DO INSERT FOR MISSING UPDATE ROWS;
      UPDATE {table:name} SET
      {for column if not key}
        {name:name} = :F{ordinal}{if date} (DATE, FORMAT 'YYYY-MM-DD'){end}{if not last},{end}
      {end}
        WHERE {use same_key};
      {else}
      .DML LABEL UPSERT_ROW IGNORE DUPLICATE INSERT ROWS;
      {end}
      {use insert}
      {if delete_files}
      .LAYOUT DELETES;
      {for column if key}
      .FIELD F{ordinal} * VARCHAR({width}) KEY;
      {end}
      .DML LABEL DELETE_ROW;
      DELETE FROM {table:name} WHERE {use same_key};
      {end}
      .IMPORT INFILE upserts.dat FORMAT VARTEXT '|' LAYOUT UPSERTS APPLY UPSERT_ROW;
      {if delete_files}
      .IMPORT INFILE deletes.dat FORMAT VARTEXT '|' LAYOUT DELETES APPLY DELETE_ROW;
      {end}
      .END LOAD;
      .LOGOFF;
  - name: "{entity}.sh"
    text: |
      # Loads all files in one job: sh THIS_FILE LOGON_FILE, where that file holds the .LOGON command.
      logon=$(realpath "$1")
      {use expand}
      {if full}
      cat "$logon" "$here"/{entity:shell}.fastload | fastload -c {encoding:charset}
      {else}
      cat "$logon" "$here"/{entity:shell}.tpump | tpump -c {encoding:charset}
      {end}
