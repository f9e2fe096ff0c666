# SAP batch input. Each line is one row of the ABAP structure BDCDATA:
#   PROGRAM 40, DYNPRO 4, DYNBEGIN 1, FNAM 132, FVAL 132
name: sap-batch-input
extension: bdc
width: 309
measure: characters
formats: {date: DD.MM.YYYY}      # dates and decimals follow the settings of the SAP user who runs the session
operations: {insert: ZCU1, update: ZCU2, delete: ZCU6}      # the transactions that create, change and delete
constants:
  program: SAPMZCUS

record:
  # The transaction starts.
  - fields: [{text: "0000T", width: 45, align: right}, {from: operation}]

  # The first screen takes the customer's new number.
  - fields: [{from: program, width: 40}, {text: "0100X"}]
  - fields: [{text: "", width: 45}, {text: ZCUST-KUNNR, width: 132}, {from: key1, width: 10}]
  - fields: [{text: "", width: 45}, {text: BDC_OKCODE, width: 132}, {text: /00}]

  # A delete has no further screen. An insert leaves out its NULLs, while an update must clear them.
  - when: upsert
    fields: [{from: program, width: 40}, {text: "0110X"}]
  - each: [ZCUST-NAME1, ZCUST-ORT01, ZCUST-GBDAT]
    skip_nulls: true
    fields: [{text: "", width: 45}, {from: name, width: 132}, {from: value, width: 132}]
  - when: upsert
    fields: [{text: "", width: 45}, {text: BDC_OKCODE, width: 132}, {text: /00}]

  - when: upsert
    fields: [{from: program, width: 40}, {text: "0120X"}]
  - column: ZCUST-KLIMK
    skip_nulls: true
    fields: [{text: "", width: 45}, {from: name, width: 132}, {from: value, width: 132, point: ",", sign: trailing_minus}]
  - when: upsert
    fields: [{text: "", width: 45}, {text: BDC_OKCODE, width: 132}, {text: =SAVE}]
