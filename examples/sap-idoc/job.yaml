layout: idoc.yaml
compression: none
entities:
  - name: POLICY
    source: policies.csv
    key:
      - {from: policy_no, key_table: policy}
    columns:
      - {name: HOLDER, size: 35}
      - {name: PRODUCT, size: 4}

  - name: TERM
    source: terms.csv
    parent: POLICY
    nest: true
    key:
      - {from: policy_no, key_table: policy}
      - {from: term, key_table: term}
    columns:
      - {name: STARTS, type: date}
      - {name: PREMIUM, type: decimal, scale: 2, size: 11}

  - name: EVENT
    source: events.csv
    parent: TERM
    nest: true
    key:
      - {from: policy_no, key_table: policy}
      - {from: term, key_table: term}
      - {from: event, key_table: event}
    columns:
      - {name: KIND, size: 12}
      - {name: AMOUNT, type: decimal, scale: 2, size: 11}
