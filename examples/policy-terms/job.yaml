layout: csv
compression: none

lookups:
  tax: {source: tax.csv, key: product, valid: {from: first_day, to: last_day}}

entities:
  - name: POLICY
    source: policies.csv
    key: policy_no
    columns:
      - {name: POLICY_ID, key_level: 1}
      - PRODUCT
      - BRANCH

  - name: TERM
    source: terms.csv
    parent: POLICY
    key: [policy_no, term_no]
    columns:
      - {name: POLICY_ID, key_level: 1}
      - {name: TERM_ID, key_level: 2}
      - {name: STARTS, type: date, format: DD/MM/YYYY}
      - {name: MONTHS, type: integer, check: {required: true, min: 1, max: 36}}

  - name: EVENT
    source: events.csv
    parent: TERM
    key: [policy_no, term_no, event_no]
    where: {kind: {not: Q}}                 # quotes are not migrated
    columns:
      - {name: POLICY_ID, key_level: 1}
      - {name: TERM_ID, key_level: 2}
      - {name: EVENT_ID, key_level: 3}
      - {name: KIND, clean: {codes: {N: NEW, R: RENEWAL, E: ENDORSEMENT, C: CANCELLATION}}}
      - {name: EFFECTIVE, type: date, format: DD/MM/YYYY}
      - {name: PREMIUM, type: decimal, scale: 2}
      - {name: TAX_PERCENT, from: POLICY.PRODUCT, clean: {lookup: tax.percent, on: EFFECTIVE}, type: decimal, scale: 2}
      - {name: MONTHS, from: TERM.MONTHS, write: false}
      - {name: PRODUCT, from: POLICY.PRODUCT, write: false}
      - {name: BRANCH, from: POLICY.BRANCH, write: false}
    business_totals:
      - {by: MONTHS, sum: PREMIUM}
      - {by: [PRODUCT, BRANCH], sum: PREMIUM}
