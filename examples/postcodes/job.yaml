layout: csv
compression: none
max_rejects: 1

lookups:
  regions: {source: regions.csv, key: digit}

entities:
  - name: ADDRESS
    source: addresses.csv
    key:
      - from: customer_no                   # c1, C002 and 3 become 0001, 0002 and 0003
        clean: [{replace: '^[Cc]', with: ""}, {pad: 4}]
    columns:
      - {name: ID, key_level: 1}
      - {name: NAME, clean: [squeeze, title]}
      - name: POSTCODE
        clean:
          - {replace: '^(\d{4})[\s\p{Pd}]*(\d{3})(\s.*)?$', with: '$1-$2'}
          - {nulls: ["0000", 0000-000]}
        check: {pattern: '[1-9][0-9]{3}-[0-9]{3}'}
      - {name: TOWN, clean: [strip_accents, upper, {default: UNKNOWN}]}
      - name: REGION
        from: postcode
        clean: [{slice: [1, 1]}, {nulls: 0}, {lookup: regions.region}]
