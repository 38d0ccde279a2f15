-- A message is two rows with one id. Ids begin with their time, so both tables are partitioned by month of id, and a
-- search by day is a range of ids. There are no foreign keys between them: one statement writes both, and checking
-- would cost as much as the write.

-- What is personal. Written once, so its search indexes are paid for once.
CREATE TABLE message_contents (
  id uuid PRIMARY KEY,
  recipient text COLLATE "C" NOT NULL,
  text text NOT NULL,
  account text COLLATE "C",
  reference text,
  topic text
) PARTITION BY RANGE (id);
CREATE INDEX message_contents_recipient ON message_contents (recipient);
CREATE INDEX message_contents_account ON message_contents (account) WHERE account IS NOT NULL;

-- What changes. Its row lock guards everything else that is about the message.
CREATE TABLE messages (
  id uuid PRIMARY KEY,
  client text NOT NULL,
  category text NOT NULL,
  campaign uuid,
  carrier text,
  status text COLLATE "C" NOT NULL,
  reason text,
  -- Of the last attempt.
  channel text,
  -- Some part has no carrier id, and so may adopt an unmatched receipt.
  unanswered boolean NOT NULL,
  -- Its times, attempts, parts and receipts: Progress in core/domain/message.ts. It is JSON, kept as text so that the
  -- server does not parse it at each write.
  progress text NOT NULL
) PARTITION BY RANGE (id);
CREATE INDEX messages_undelivered ON messages (status, id) WHERE status <> 'delivered';
CREATE INDEX messages_held ON messages (channel) WHERE reason = 'receipts_broken';
CREATE INDEX messages_campaign ON messages (campaign) WHERE campaign IS NOT NULL;

-- What makes a request a repeat: a reference, or a digest of the content. Not partitioned, to be unique across months.
CREATE TABLE message_keys (
  key text COLLATE "C" NOT NULL,
  client text COLLATE "C" NOT NULL,
  message_id uuid NOT NULL,
  -- Null for a reference, which lasts as long as its message.
  keep_until timestamptz,
  PRIMARY KEY (key, client)
);
CREATE INDEX message_keys_passing ON message_keys (keep_until) WHERE keep_until IS NOT NULL;

-- The newest message of each topic to each number.
CREATE TABLE topics (
  key text COLLATE "C" PRIMARY KEY,
  message_id uuid NOT NULL
);

-- The attempts that wait to be sent: at most one a message. A row only says where to look; the claim asks the message.
CREATE TABLE pool (
  message_id uuid PRIMARY KEY,
  due_at timestamptz NOT NULL,
  lane text COLLATE "C" NOT NULL,
  channel text COLLATE "C",
  rank smallint NOT NULL
) WITH (vacuum_truncate = false);
CREATE INDEX pool_unassigned ON pool (lane, due_at, message_id) WHERE channel IS NULL;
CREATE INDEX pool_assigned ON pool (channel, rank, due_at, message_id) WHERE channel IS NOT NULL;

-- The outbox to Temporal: messages whose workflow must be started, or told of a change.
CREATE TABLE relay_notes (
  message_id uuid PRIMARY KEY,
  -- The earliest that the message can need a decision.
  check_at timestamptz NOT NULL,
  rank smallint NOT NULL,
  taken_until timestamptz
) WITH (vacuum_truncate = false);
CREATE INDEX relay_notes_order ON relay_notes (rank, check_at);

-- New messages' notes, a row for each commit. The relay unpacks them when the wire can spare it, or one is due.
CREATE TABLE packed_notes (
  message_ids uuid[] NOT NULL,
  check_ms float8[] NOT NULL,
  first_check_at timestamptz NOT NULL
) WITH (vacuum_truncate = false);
ALTER TABLE packed_notes ALTER message_ids SET STORAGE EXTERNAL, ALTER check_ms SET STORAGE EXTERNAL;
CREATE INDEX packed_notes_order ON packed_notes (first_check_at);

-- The carriers' ids, for as long as receipts are matched.
CREATE TABLE accepted_parts (
  message_id uuid NOT NULL,
  accepted_at timestamptz NOT NULL,
  account integer NOT NULL,
  attempt smallint NOT NULL,
  part smallint NOT NULL,
  key text COLLATE "C" NOT NULL,
  recipient text NOT NULL,
  channel text COLLATE "C" NOT NULL
);
CREATE INDEX accepted_parts_key ON accepted_parts (key);
CREATE INDEX accepted_parts_order ON accepted_parts (channel, accepted_at);

CREATE TABLE unmatched_receipts (
  -- Renewed when a weightier receipt replaces this one, so that matching the old one does not delete the new.
  revision bigserial PRIMARY KEY,
  account integer NOT NULL,
  key text COLLATE "C" NOT NULL,
  handset text COLLATE "C" NOT NULL,
  weight smallint NOT NULL,
  heard json NOT NULL,
  first_at timestamptz NOT NULL,
  retry_at timestamptz NOT NULL,
  UNIQUE (handset, account, key)
);
CREATE INDEX unmatched_receipts_retry ON unmatched_receipts (retry_at);

-- Statistics. Each commit appends what it changed, which locks nothing, and the worker folds that into the roll-ups.
CREATE TABLE tally_changes (
  hour timestamptz NOT NULL,
  category text NOT NULL,
  client text NOT NULL,
  campaign text NOT NULL,
  carrier text NOT NULL,
  channel text NOT NULL,
  status text NOT NULL,
  cause text NOT NULL,
  messages bigint NOT NULL,
  parts bigint NOT NULL,
  resends bigint NOT NULL,
  delivery_ms bigint NOT NULL,
  unstarted bigint NOT NULL,
  -- `hour` is when the messages first fell due, which can be a year after this.
  created_hour timestamptz NOT NULL
) WITH (vacuum_truncate = false);

CREATE TABLE tally_hours (
  LIKE tally_changes,
  PRIMARY KEY (hour, category, client, campaign, carrier, channel, status, cause, created_hour)
) WITH (fillfactor = 70);
CREATE INDEX tally_hours_created ON tally_hours (created_hour);
CREATE INDEX tally_hours_campaign ON tally_hours (campaign) WHERE campaign <> '';

CREATE TABLE tally_totals (
  status text PRIMARY KEY,
  messages bigint NOT NULL,
  parts bigint NOT NULL,
  resends bigint NOT NULL,
  unstarted bigint NOT NULL
) WITH (fillfactor = 30);

-- Exact at every instant, whether or not the worker is running.
CREATE VIEW tallies AS SELECT * FROM tally_hours UNION ALL SELECT * FROM tally_changes;

-- Only numbers about which something is known.
CREATE TABLE numbers (
  number text COLLATE "C" PRIMARY KEY,
  -- Overrides the prefix, for a ported number.
  carrier text,
  blocked boolean NOT NULL DEFAULT false,
  barred_at timestamptz,
  -- Its latest handset failure, until a delivery clears it.
  failed_at timestamptz,
  note text
);

CREATE TABLE number_failures (
  number text COLLATE "C" NOT NULL,
  -- The start of a month in the platform's zone.
  month timestamptz NOT NULL,
  cause text NOT NULL,
  failures integer NOT NULL,
  last_at timestamptz NOT NULL,
  PRIMARY KEY (month, number, cause)
);
