-- Named settings of every kind: channels, categories, holds and so on. The API checks each value against its schema.
CREATE TABLE settings (
  kind text NOT NULL,
  name text NOT NULL,
  value jsonb NOT NULL,
  -- Its passwords, each encrypted, by field.
  sealed jsonb NOT NULL DEFAULT '{}',
  PRIMARY KEY (kind, name)
);

-- Rises with every change to settings or keys. Each claim reads it, so no change is missed for a lost notification.
CREATE TABLE settings_version (
  one_row boolean PRIMARY KEY DEFAULT true CHECK (one_row),
  version integer NOT NULL
);
INSERT INTO settings_version (version) VALUES (1);

CREATE TABLE api_keys (
  hash text PRIMARY KEY,
  client text NOT NULL,
  created_at timestamptz NOT NULL DEFAULT now()
);

-- Receipt ids are unique within a carrier account, which several channels can share.
CREATE TABLE carrier_accounts (
  id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  protocol text NOT NULL,
  host text NOT NULL,
  account text NOT NULL,
  UNIQUE (protocol, host, account)
);

-- One sequence for all channels, so that a channel that is removed and made again never repeats an epoch.
CREATE SEQUENCE channel_epochs AS integer;

-- What the gateway that holds a channel last said about it.
CREATE TABLE channel_states (
  name text PRIMARY KEY,
  account integer NOT NULL REFERENCES carrier_accounts,
  epoch integer NOT NULL DEFAULT 0,
  gateway text,
  state text NOT NULL DEFAULT 'down' CHECK (state IN ('down', 'up', 'faulted', 'probing')),
  blocked boolean NOT NULL DEFAULT false,
  seen_at timestamptz,
  receiving_since timestamptz,
  heard_at timestamptz,
  backlog_at timestamptz,
  details jsonb NOT NULL DEFAULT '{}'
) WITH (fillfactor = 30);

CREATE TABLE alerts (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  kind text NOT NULL,
  subject text NOT NULL,
  detail text NOT NULL,
  opened_at timestamptz NOT NULL DEFAULT now(),
  cleared_at timestamptz
);
CREATE UNIQUE INDEX alerts_open ON alerts (kind, subject) WHERE cleared_at IS NULL;

CREATE TABLE audit_log (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  at timestamptz NOT NULL DEFAULT now(),
  actor text NOT NULL,
  action text NOT NULL,
  subject text NOT NULL,
  before jsonb,
  after jsonb
);

CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  RAISE EXCEPTION '% is append-only', TG_TABLE_NAME;
END $$;
-- The exception is the session that archives months and erases numbers.
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON audit_log
  WHEN (current_setting('postrider.amends_audit', true) IS DISTINCT FROM 'on') EXECUTE FUNCTION refuse_change();
