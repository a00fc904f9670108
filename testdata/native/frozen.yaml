rules:
  - {available: db, max-down: 0}
