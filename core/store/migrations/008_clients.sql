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
