name: db2
description: Db2 DEL, with the LOAD command and the SQL that applies changes
extension: del
formats: {date: YYYY-MM-DD, timestamp: YYYY-MM-DD-HH.MI.SS.FFFFFF}
styles:
  data: {quote: '"', always: true, escapes: {'"': '""'}, controls: keep}
  name: {quote: '"', escapes: {'"': '""'}, upper: true, longest: 128}
  code_page: {words: {UTF-8: "1208", windows-1252: "1252", CP1252: "1252", ISO-8859-1: "819", ISO-8859-15: "923"}}
  shell: {quote: "'", escapes: {"'": "'\\''"}}
  expand: {words: {zstd: zstd -dc, gzip: gzip -dc, zip: unzip -p, none: cat}}
constants:
  table: "{entity}"
  stage: "LOADSMITH_{entity}"
  delete_stage: "LOADSMITH_{entity}_DELETES"

record:
  - separator: ","
    fields:
      - {each: column, when: upsert or key, from: value, style: data}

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
  # Without delprioritychar a line break within quotes would end the row.
  modifiers: "OF DEL MODIFIED BY codepage={encoding:code_page} delprioritychar keepblanks noeofchar WARNINGCOUNT 1"
  columns: "{for column}{name:name}{between}, {end}"
  keys: "{for column if key}{name:name}{between}, {end}"
  same_key: "{for column if key}t.{name:name} = s.{name:name}{between} AND {end}"

companions:
  - name: "{entity}.clp"
    text: |
      -- Generation {generation}. The .sh file of this name expands the files, puts their folder for WORK, and runs this.
      {if full}
      LOAD CLIENT FROM WORK/upserts.dat {use modifiers}
        INSERT INTO {table:name} ({use columns});
      {else}
      CREATE TABLE {stage:name} AS (SELECT {use columns} FROM {table:name}) WITH NO DATA;
      LOAD CLIENT FROM WORK/upserts.dat {use modifiers}
        INSERT INTO {stage:name} NONRECOVERABLE;
      {if delete_files}
      CREATE TABLE {delete_stage:name} AS (SELECT {use keys} FROM {table:name}) WITH NO DATA;
      LOAD CLIENT FROM WORK/deletes.dat {use modifiers}
        INSERT INTO {delete_stage:name} NONRECOVERABLE;
      {end}
      UPDATE COMMAND OPTIONS USING c OFF;
      MERGE INTO {table:name} AS t USING {stage:name} AS s ON {use same_key}
      {if other_columns}
        WHEN MATCHED THEN UPDATE SET {for column if not key}{name:name} = s.{name:name}{between}, {end}
      {end}
        WHEN NOT MATCHED THEN INSERT ({use columns}) VALUES ({for column}s.{name:name}{between}, {end});
      DROP TABLE {stage:name};
      {if delete_files}
      DELETE FROM {table:name} AS t WHERE EXISTS (SELECT 1 FROM {delete_stage:name} AS s WHERE {use same_key});
      DROP TABLE {delete_stage:name};
      {end}
      COMMIT;
      {end}
  - name: "{entity}.sh"
    text: |
      # Loads all files: sh THIS_FILE DATABASE [USER NAME ...]
      {use expand}
      sed "s|^LOAD CLIENT FROM WORK/|LOAD CLIENT FROM $work/|" "$here"/{entity:shell}.clp > load.clp
      db2 CONNECT TO "$@"
      db2 -s -t -v -f load.clp || test $? = 1 # 1 only says that a statement found no row
