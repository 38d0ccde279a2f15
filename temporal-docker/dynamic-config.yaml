# The width of the id column in PostgreSQL.
limit.maxIDLength:
  - value: 255
