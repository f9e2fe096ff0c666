name: mysql
description: MySQL and MariaDB LOAD DATA text, with scripts that create, load and apply changes
extension: tsv
styles:
  data: {escapes: {'\': '\\', "\t": '\t', "\n": '\n', "\r": '\r', "\x1a": '\Z'}, controls: keep}
  name: {quote: "`", escapes: {"`": "``"}, refuse: '\'}
  charset: {words: {UTF-8: utf8mb4, windows-1252: latin1, CP1252: latin1, ISO-8859-1: latin1, ISO-8859-2: latin2,
                    windows-1250: cp1250, windows-1251: cp1251, ASCII: ascii}}
  line_end: {words: {lf: '\n', crlf: '\r\n'}}
  shell: {quote: "'", escapes: {"'": "'\\''"}}
  expand: {words: {zstd: zstd -dc, gzip: gzip -dc, zip: unzip -p, none: cat}}
constants:
  table: "{entity}"

record:
  - separator: "\t"
    fields:
      - {each: column, when: upsert or key, from: value, style: data, null: '\N'}

# LOAD DATA LOCAL turns errors into warnings and skips rows. So it only fills a temporary table that takes any value,
# and ordinary statements in strict mode do the rest.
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
  client: '"${{MYSQL:-$(command -v mariadb || echo mysql)}" --local-infile "$@"'
  start: |
    SET NAMES utf8mb4;
    SET SESSION sql_mode = 'STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO';
  columns: "{for column}{name:name}{between}, {end}"
  keys: "{for column if key}{name:name}{between}, {end}"
  same_key: "{for column if key}t.{name:name} = s.{name:name}{between} AND {end}"
  other_type: "{if converted}bigint{else}{if number}decimal({size}, {scale}){end}{end}{if date}date{end}{if timestamp}datetime(6){end}"
  format: "CHARACTER SET {encoding:charset} LINES TERMINATED BY '{newline:line_end}'"
  create: |
    CREATE TABLE IF NOT EXISTS {table:name} (
    {for column}
      {name:name} {if text and sized}varchar({size}){else}{if text}longtext{end}{end}{use other_type}{if key_columns or not last},{end}
    {end}
    {if key_columns}
      PRIMARY KEY ({use keys})
    {end}
    ) ENGINE = InnoDB CHARACTER SET utf8mb4 COLLATE utf8mb4_bin;
  before_upserts: |
    CREATE TEMPORARY TABLE loadsmith_upserts ({for column}{name:name} {if text}longtext{end}{use other_type}{between}, {end}) CHARACTER SET utf8mb4;
  after_upserts: |
    {if incremental and other_columns}
    UPDATE {table:name} AS t JOIN loadsmith_upserts AS s ON {use same_key}
      SET {for column if not key}t.{name:name} = s.{name:name}{between}, {end};
    {end}
    INSERT INTO {table:name} ({use columns})
      SELECT {use columns} FROM loadsmith_upserts AS s{if incremental}
      WHERE NOT EXISTS (SELECT 1 FROM {table:name} AS t WHERE {use same_key}){end};
  before_deletes: |
    CREATE TEMPORARY TABLE loadsmith_deletes ({for column if key}{name:name} bigint{between}, {end});
  after_deletes: |
    DELETE t FROM {table:name} AS t JOIN loadsmith_deletes AS s ON {use same_key};

companions:
  - name: "{entity}.sql"
    text: |
      -- Generation {generation}, all files in one transaction. The .sh file of this name expands them and runs this.
      {use start}
      {use create}
      START TRANSACTION;
      {use before_upserts}
      LOAD DATA LOCAL INFILE 'upserts.dat' INTO TABLE loadsmith_upserts {use format};
      {use after_upserts}
      {if delete_files}
      {use before_deletes}
      LOAD DATA LOCAL INFILE 'deletes.dat' INTO TABLE loadsmith_deletes {use format};
      {use after_deletes}
      {end}
      COMMIT;
  - name: "{entity}.sh"
    text: |
      # Loads all files in one transaction: sh THIS_FILE [CLIENT OPTIONS] DATABASE
      {use expand}
      {use client} < "$here"/{entity:shell}.sql
  - name: "{entity}.create.sql"
    text: |
      {use start}
      {use create}
  - name: "{entity}.upsert.sh"
    text: |
      # Loads one expanded file from standard input: sh THIS_FILE [CLIENT OPTIONS] DATABASE
      exec {use client} 3<&0 <<'SQL'
      {use start}
      START TRANSACTION;
      {use before_upserts}
      LOAD DATA LOCAL INFILE '/dev/fd/3' INTO TABLE loadsmith_upserts {use format};
      {use after_upserts}
      COMMIT;
      SQL
  - name: "{entity}.delete.sh"
    when: delete_files
    text: |
      # Applies one expanded delete file from standard input: sh THIS_FILE [CLIENT OPTIONS] DATABASE
      exec {use client} 3<&0 <<'SQL'
      {use start}
      START TRANSACTION;
      {use before_deletes}
      LOAD DATA LOCAL INFILE '/dev/fd/3' INTO TABLE loadsmith_deletes {use format};
      {use after_deletes}
      COMMIT;
      SQL
