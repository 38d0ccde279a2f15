ALTER TABLE numbers
  -- Failures before it never count towards a bar again.
  ADD lifted_at timestamptz,
  -- What its carrier last said of it.
  ADD answer text,
  ADD answered_at timestamptz;
CREATE INDEX numbers_blocked ON numbers (number) WHERE blocked;
CREATE INDEX numbers_barred ON numbers (number) WHERE barred_at IS NOT NULL;
CREATE INDEX numbers_ported ON numbers (number) WHERE carrier IS NOT NULL;
CREATE INDEX number_failures_number ON number_failures (number);

-- Changes of carrier that unfinished messages have yet to follow.
CREATE TABLE carrier_changes (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  -- Null for a change to the prefix table.
  number text,
  due_at timestamptz NOT NULL
);

-- Conditions that hold now. One becomes an alert only when it has lasted, and any worker may be the one to see that.
CREATE TABLE alert_conditions (
  kind text NOT NULL,
  subject text NOT NULL,
  since timestamptz NOT NULL DEFAULT now(),
  seen_at timestamptz NOT NULL DEFAULT now(),
  PRIMARY KEY (kind, subject)
);
CREATE INDEX alerts_latest ON alerts (kind, subject, id);

-- The last thing that the duty numbers were told of each matter. A text is fixed here before it is handed to intake, so
-- that after a crash the same one is handed in again.
CREATE TABLE alert_texts (
  kind text NOT NULL,
  subject text NOT NULL,
  alert bigint NOT NULL,
  event text NOT NULL CHECK (event IN ('opened', 'cleared')),
  -- When they were last told of an opening.
  alarmed_at timestamptz NOT NULL,
  text text NOT NULL,
  numbers text[] NOT NULL,
  accepted boolean NOT NULL,
  PRIMARY KEY (kind, subject)
);

-- The highest value that each Prometheus counter has shown.
CREATE TABLE metric_counters (
  name text PRIMARY KEY,
  value bigint NOT NULL
);

-- An unconfirmed text is not resent, so that one can never be held and keep its own alert open.
INSERT INTO settings (kind, name, value) VALUES
  ('categories', 'duty-alert', '{"priority": "high", "description": "值班告警 Alert to duty numbers", "lifetime": "6h", "legallyRequired": true, "resend": {"every": "5m", "hours": ["00:00-24:00"], "unconfirmed": false}}'),
  ('alert-rules', 'default', '{}');
