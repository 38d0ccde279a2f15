-- Events as they are committed, in no order. A row holds one commit's events of one type for one client.
CREATE TABLE new_events (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  at timestamptz NOT NULL,
  type text NOT NULL,
  -- Empty for events that only administrators see.
  client text COLLATE "C" NOT NULL,
  count integer NOT NULL,
  records text NOT NULL
) WITH (vacuum_truncate = false);

-- The same rows, moved here once they are seen to be committed. Each event has the next position, with no gaps.
CREATE TABLE event_log (
  last_position bigint PRIMARY KEY,
  at timestamptz NOT NULL,
  type text NOT NULL,
  client text COLLATE "C" NOT NULL,
  count integer NOT NULL,
  records text NOT NULL
);
CREATE INDEX event_log_client ON event_log (client, last_position);

-- Compressing would cost the sending path more than writing does.
ALTER TABLE new_events ALTER records SET STORAGE EXTERNAL;
ALTER TABLE event_log ALTER records SET STORAGE EXTERNAL;

-- The log holds the positions after `forgotten`, up to `head`.
CREATE TABLE event_log_ends (
  one_row boolean PRIMARY KEY DEFAULT true CHECK (one_row),
  forgotten bigint NOT NULL DEFAULT 0,
  head bigint NOT NULL DEFAULT 0
) WITH (fillfactor = 10);
INSERT INTO event_log_ends DEFAULT VALUES;

-- A client is a setting. Its keys are apart from the administrators', so that none can ever be taken for one of theirs.
CREATE TABLE client_keys (
  id uuid PRIMARY KEY,
  client text NOT NULL,
  hash text NOT NULL UNIQUE,
  -- Its last characters, to tell it from the client's other keys.
  hint text NOT NULL,
  created_at timestamptz NOT NULL DEFAULT now()
);

-- Only of clients that have a limit: Usage in core/domain/client.ts, with instants in epoch milliseconds.
CREATE TABLE client_usage (
  client text COLLATE "C" PRIMARY KEY,
  day float8 NOT NULL DEFAULT 0,
  spent integer NOT NULL DEFAULT 0,
  paid_at float8 NOT NULL DEFAULT 0
) WITH (fillfactor = 10);

-- How far each webhook has come. Its address and events are a setting.
CREATE TABLE webhook_states (
  name text PRIMARY KEY,
  sealed_secret text NOT NULL,
  -- The secret before the last rotation, which signs too for a while.
  old_sealed_secret text,
  old_secret_until timestamptz,
  -- The position up to which nothing is left to deliver.
  cursor bigint NOT NULL,
  -- Rises whenever the webhook is taken or moved, which voids the work of whoever held it.
  turn bigint NOT NULL DEFAULT 0,
  held_until timestamptz,
  failures integer NOT NULL DEFAULT 0,
  failing_since timestamptz,
  retry_at timestamptz,
  -- The end of the delivery that failed, so that its retry is the same delivery.
  retry_last bigint,
  last_error text
) WITH (fillfactor = 10);

CREATE TABLE webhook_deliveries (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  webhook text NOT NULL,
  at timestamptz NOT NULL,
  outcome text NOT NULL CHECK (outcome IN ('delivered', 'failed', 'expired')),
  webhook_id text,
  first_position bigint NOT NULL,
  last_position bigint NOT NULL,
  events integer,
  status integer,
  error text,
  duration_ms integer
);
CREATE INDEX webhook_deliveries_order ON webhook_deliveries (webhook, id);
CREATE INDEX webhook_deliveries_troubled ON webhook_deliveries (webhook, id) WHERE outcome <> 'delivered';
