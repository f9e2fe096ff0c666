name: ibm-i
description: Fixed-width EBCDIC for CPYFRMIMPF on IBM i, with its field definition file and CL commands
extension: txt
encoding: IBM037
newline: lf
formats: {date: YYYY-MM-DD, timestamp: YYYY-MM-DD-HH.MI.SS.FFFFFF}
sizes: {text: 255, integer: 18, decimal: 18}
styles:
  object: {only: "A-Z0-9_@#$", upper: true, longest: 10}
  field: {only: "A-Z0-9_@#$", upper: true, longest: 30}
  in_string: {escapes: {"'": "''"}}
  ccsid: {words: {IBM037: "37", CP037: "37", IBM273: "273", IBM277: "277", IBM278: "278", IBM280: "280", IBM284: "284",
                  IBM285: "285", IBM297: "297", IBM500: "500", IBM871: "871", IBM1140: "1140", IBM1141: "1141",
                  IBM1142: "1142", IBM1143: "1143", IBM1144: "1144", IBM1145: "1145", IBM1146: "1146",
                  IBM1147: "1147", IBM1148: "1148", IBM1149: "1149"}}
  line_end: {words: {lf: "*LF", crlf: "*CRLF"}}
  shell: {quote: "'", escapes: {"'": "'\\''"}}
  expand: {words: {zstd: zstd -dc, gzip: gzip -dc, zip: unzip -p, none: cat}}
constants:
  library: MIGRATION
  table: "{entity}"
  folder: /home/migration      # where the expanded files and the .fdf files are put

# A delete file has the same positions, with NULL in all but the key's columns. The loader passes over the operation.
record:
  - fields:
      - {from: operation, width: 1}
      - each: column
        fields:
          - {when: not number, from: value, width: size}
          - {when: number, from: value, width: size, align: right, fill: "0"}
          - {from: indicator, null: "Y", present: "N"}

snippets:
  target: "{library:object}/{table:object}"
  import_options: |2
      RCDDLM({newline:line_end}) DTAFMT(*FIXED) FROMCCSID({encoding:ccsid}) +
      RMVBLANK(*TRAILING) DATFMT(*ISO) ERRLVL(0) RPLNULLVAL(*NO) +

companions:
  - name: "{entity}.fdf"
    text: |
      {for column}
      {name:field} {start} {end_position} {indicator_start}
      {end}
      *END
  - name: "{entity}.delete.fdf"
    when: delete_files
    text: |
      {for column if key}
      {name:field} {start} {end_position} 0
      {end}
      *END
  - name: "{entity}.clp"
    text: |
      PGM
      DLTF FILE(QTEMP/LSFDF)
      MONMSG MSGID(CPF2105)
      CRTSRCPF FILE(QTEMP/LSFDF)
      CPYFRMSTMF FROMSTMF('{folder:in_string}/+
        {entity:in_string}.fdf') +
        TOMBR('/QSYS.LIB/QTEMP.LIB/LSFDF.FILE/UPSERTS.MBR') STMFCCSID(1208)
      {for file if upsert}
      CPYFRMIMPF FROMSTMF('{folder:in_string}/+
        {file:in_string}') +
        TOFILE({use target}) MBROPT({if full}*ADD{else}*UPDADD{end}) +
      {use import_options}
        FLDDFNFILE(QTEMP/LSFDF UPSERTS)
      {end}
      {if delete_files}
      CPYFRMSTMF FROMSTMF('{folder:in_string}/+
        {entity:in_string}.delete.fdf') +
        TOMBR('/QSYS.LIB/QTEMP.LIB/LSFDF.FILE/DELETES.MBR') STMFCCSID(1208)
      RUNSQL SQL('CREATE TABLE QTEMP/LSDELETES AS (SELECT +
        {for column if key}"{name:field}"{between}, +
        {end} +
        FROM {use target}) WITH NO DATA') COMMIT(*NONE)
      {for file if delete}
      CPYFRMIMPF FROMSTMF('{folder:in_string}/+
        {file:in_string}') +
        TOFILE(QTEMP/LSDELETES) MBROPT(*ADD) +
      {use import_options}
        FLDDFNFILE(QTEMP/LSFDF DELETES)
      {end}
      RUNSQL SQL('DELETE FROM {use target} T WHERE EXISTS +
        (SELECT 1 FROM QTEMP/LSDELETES S WHERE +
        {for column if key}T."{name:field}" = +
        S."{name:field}"{between} AND +
        {end})') COMMIT(*NONE)
      DLTF FILE(QTEMP/LSDELETES)
      {end}
      ENDPGM
  - name: "{entity}.sh"
    text: |
      # Expands the files into a folder, to be sent in binary mode with the .fdf files: sh THIS_FILE FOLDER
      set -eu
      here=$(dirname "$0")
      {for file}
      {compression:expand} "$here"/{path:shell} > "$1"/{file:shell}.part
      mv "$1"/{file:shell}.part "$1"/{file:shell}
      {end}
