# An SAP IDoc flat file. Each family is one document: a control record, then a data record for each of its rows.
name: sap-idoc
extension: idoc
measure: characters
formats: {date: YYYYMMDD}
constants:
  client: "100"
  idoc_type: ZPOLICY01
  message_type: ZPOLICY
  sender: LEGACY
  receiver: SAPCLNT100
  segment: "Z2{entity}000"

record:
  # EDI_DC40
  - when: root
    width: 524
    fields:
      - {text: EDI_DC40, width: 10}                     # TABNAM
      - {from: client, width: 3}                        # MANDT
      - {from: key1, width: 16}                         # DOCNUM
      - {text: "", width: 6}                            # DOCREL, STATUS
      - {text: "2", width: 4}                           # DIRECT is inbound; OUTMOD, EXPRSS, TEST
      - {from: idoc_type, width: 30}                    # IDOCTYP
      - {text: "", width: 30}                           # CIMTYP
      - {from: message_type, width: 30}                 # MESTYP
      - {text: "", width: 19}                           # MESCOD to STDMES
      - {from: sender, width: 10}                       # SNDPOR
      - {text: LS, width: 4}                            # SNDPRT, SNDPFC
      - {from: sender, width: 10}                       # SNDPRN
      - {text: "", width: 101}                          # SNDSAD, SNDLAD, RCVPOR
      - {text: LS, width: 4}                            # RCVPRT, RCVPFC
      - {from: receiver, width: 10}                     # RCVPRN
      - {text: "", width: 91}                           # RCVSAD, RCVLAD
      - {from: created, format: YYYYMMDDHHMISS}         # CREDAT, CRETIM

  # EDI_DD40
  - width: 1063
    fields:
      - {from: segment, width: 30}                      # SEGNAM
      - {from: client, width: 3}                        # MANDT
      - {from: key1, width: 16}                         # DOCNUM
      - {from: position, width: 6}                      # SEGNUM
      - {from: parent_position, width: 6}               # PSGNUM
      - {from: depth, width: 2}                         # HLEVEL
      # SDATA: the operation, the row's new key, and each column at its size. A minus sign trails its number.
      - {from: operation, width: 1}
      - {each: level, from: key, width: 10}
      - {each: column, from: value, width: size, sign: trailing_minus}
