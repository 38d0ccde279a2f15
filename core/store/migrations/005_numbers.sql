ALTER TABLE numbers
  -- Failures before it never count towards a bar again.
  ADD lifted_at timestamptz,
  -- What its carrier last said of it.
  ADD answer text,
  ADD answered_at timestamptz;
CREATE INDEX numbers_blocked ON numbers (number) WHERE blocked;
CREATE INDEX numbers_barred ON numbers (number) WHERE barred_at IS NOT NULL;
CREATE INDEX number_failures_number ON number_failures (number);

-- Changes of carrier that unfinished messages have yet to follow.
CREATE TABLE carrier_changes (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  -- Null for a change to the prefix table.
  number text,
  due_at timestamptz NOT NULL
);
