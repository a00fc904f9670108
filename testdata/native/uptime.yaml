rules:
  - {available: web, min: 1}
  - {available: backup, min: 0}
