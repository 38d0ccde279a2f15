-- The months, in UTC, whose archiving has been asked for at some time.
CREATE TABLE archives (
  month text COLLATE "C" PRIMARY KEY,
  -- Its messages' ids are from the first up to, but without, the second.
  first_id uuid NOT NULL,
  end_id uuid NOT NULL,
  state text NOT NULL DEFAULT 'live' CHECK (state IN ('live', 'clearing', 'archived', 'restoring', 'restored')),
  -- The outbox to Temporal.
  wanted text CHECK (wanted IN ('archive', 'restore')),
  wanted_by text,
  -- Why the last request was given up.
  problem text,
  -- The verified files, within the archive directory.
  folder text,
  -- Files that are being written, or have been replaced. No other folder is ever deleted.
  spare_folder text,
  messages bigint,
  bytes bigint,
  archived_at timestamptz,
  -- Until when the schedule leaves a restored month alone.
  keep_until timestamptz,
  CONSTRAINT files_unless_live CHECK ((folder IS NULL) = (state = 'live'))
);

-- While a month is written out, a trigger on its partitions notes every change. Appending makes no writer wait.
CREATE TABLE archive_changes (month text NOT NULL);

CREATE FUNCTION note_archive_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO archive_changes VALUES (TG_ARGV[0]);
  RETURN NULL;
END $$;

CREATE TABLE erasures (
  id uuid PRIMARY KEY,
  -- Held only until the work is done.
  number text,
  actor text NOT NULL,
  -- Of messages. Set once the database is clean, and once the archives are.
  erased integer,
  erased_from_archives integer,
  problem text,
  retry_at timestamptz NOT NULL DEFAULT now(),
  done_at timestamptz,
  CONSTRAINT forgotten_when_done CHECK ((number IS NULL) = (done_at IS NOT NULL))
);
CREATE INDEX erasures_open ON erasures (retry_at) WHERE done_at IS NULL;
