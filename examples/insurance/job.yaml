# An invented insurer's book. next-day/ holds a later extract: copy it here, and run with --incremental.
layout: gis-style

entities:
  - name: CUSTOMER
    source: customers.csv
    key:
      - {from: customer_no, key_table: customer}
    columns:
      - NAME
      - {name: BORN, from: birth_date, type: date, format: DD/MM/YYYY}
      - STREET
      - CITY

  # An image is a policy as it stood for a time.
  - name: POLICY
    source: policies.csv
    partitions: 2
    key:
      - {from: policy_no, key_table: policy}      # key1: 1, 2, 3 ... over all policies
      - {from: image, key_table: policy_image}    # key2: 1, 2, 3 ... within each policy
    total: PREMIUM
    columns:
      - {name: HOLDER, from: customer_no, refers: CUSTOMER}
      - PRODUCT
      - {name: VALID_FROM, type: date}
      - {name: PREMIUM, type: decimal, scale: 2}
      - {name: AGENT, key_table: agent}
      - REASON
