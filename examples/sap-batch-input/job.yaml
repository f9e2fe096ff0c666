layout: bdc.yaml
compression: none
entities:
  - name: CUSTOMER
    source: customers.csv
    key:
      - {from: customer_no, key_table: customer, start: 100001}
    columns:
      - {name: ZCUST-NAME1, from: name}
      - {name: ZCUST-ORT01, from: city}
      - {name: ZCUST-GBDAT, from: born, type: date}
      - {name: ZCUST-KLIMK, from: credit_limit, type: decimal, scale: 2}
