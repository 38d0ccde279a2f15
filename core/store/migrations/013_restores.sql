-- A restored database does not know what was sent after its back-up. This notices one, and holds its unfinished work.
CREATE TABLE restore_state (
  one_row boolean PRIMARY KEY DEFAULT true CHECK (one_row),
  -- Where this data was when it was last opened. Null until then.
  home text,
  timeline text,
  -- The rest is of the latest restore.
  noticed_at timestamptz,
  cause text,
  last_message uuid,
  -- Every unfinished message up to that one carries the mark.
  marked boolean NOT NULL DEFAULT false,
  campaigns uuid[] NOT NULL DEFAULT '{}',
  runs uuid[] NOT NULL DEFAULT '{}',
  ended_at timestamptz
);
INSERT INTO restore_state DEFAULT VALUES;

-- One transaction, so that no process sees the restored data without the hold.
CREATE FUNCTION hold_restored(why text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  paused uuid[];
  stopped uuid[];
BEGIN
  -- Counters leap over the values that were given out after the back-up, which running processes and clients remember.
  UPDATE settings_version SET version = version + 100000;
  PERFORM setval('channel_epochs', nextval('channel_epochs') + 100000);
  UPDATE event_log_ends SET head = greatest(head, (extract(epoch FROM now()) * 100000)::bigint);

  WITH changed AS (UPDATE campaigns SET status = 'paused' WHERE status IN ('scheduled', 'running') RETURNING id)
  SELECT coalesce(array_agg(id), '{}') INTO paused FROM changed;
  WITH changed AS (
    UPDATE runs SET status = 'failed', ended_at = now(), reason = 'Stopped by a restore: it may have gone further since the back-up'
    WHERE status IN ('waiting', 'running') RETURNING id
  )
  SELECT coalesce(array_agg(id), '{}') INTO stopped FROM changed;
  UPDATE run_steps SET status = 'failed', epoch = epoch + 1, message = 'Stopped by a restore', ended_at = now()
  WHERE run = ANY(stopped) AND status IN ('running', 'waiting');

  UPDATE restore_state SET noticed_at = now(), cause = why, marked = false, ended_at = NULL,
    last_message = (SELECT id FROM messages ORDER BY id DESC LIMIT 1), campaigns = campaigns || paused, runs = runs || stopped;
  INSERT INTO audit_log (actor, action, subject, after)
  VALUES ('postrider', 'restore.hold', 'platform', jsonb_build_object('cause', why));
  NOTIFY postrider_settings;
END $$;

-- Called on every new connection, since a server can be replaced under running processes.
CREATE FUNCTION notice_restore() RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  known restore_state;
  -- A dump gives its tables new oids. The embedded server is also told which copy of its directory it runs on.
  here text := concat_ws('/', (SELECT system_identifier FROM pg_control_system()),
    (SELECT oid FROM pg_database WHERE datname = current_database()), 'restore_state'::regclass::oid,
    current_setting('postrider.directory', true));
  line text;
BEGIN
  IF pg_is_in_recovery() THEN
    RAISE read_only_sql_transaction USING MESSAGE = 'the server is a standby, or is still recovering';
  END IF;
  line := left(pg_walfile_name(pg_current_wal_lsn()), 8);
  IF EXISTS (SELECT FROM restore_state WHERE home = here AND timeline = line) THEN RETURN; END IF;

  -- The settings' lock comes first in every change.
  PERFORM FROM settings_version FOR UPDATE;
  SELECT * INTO known FROM restore_state FOR UPDATE;
  IF known.home <> here THEN
    PERFORM hold_restored('The data was restored from a back-up, or copied');
  ELSIF known.home = here AND known.timeline <> line
    AND current_setting('postrider.failover', true) IS DISTINCT FROM 'lossless' THEN
    PERFORM hold_restored('The server was recovered to a point in time, or a standby was promoted');
  END IF;
  UPDATE restore_state SET home = here, timeline = line;
END $$;
