-- Sources and pipelines are settings. These tables hold what happens when a pipeline runs.
CREATE TABLE runs (
  id uuid PRIMARY KEY,
  -- Null for a one-off list of steps.
  pipeline text,
  data_date date NOT NULL,
  trigger text NOT NULL,
  -- As it was when the run was asked for.
  definition jsonb NOT NULL,
  overrides jsonb NOT NULL,
  -- That definition's password, encrypted.
  sealed_password text,
  -- Null for a schedule's run, and for one that another's success has started.
  asked_by text,
  -- Set when it first starts, and then changed by its jobs.
  params jsonb,
  status text NOT NULL CHECK (status IN ('waiting', 'running', 'failed', 'succeeded', 'canceled')),
  reason text,
  -- Rises each time that it is let in, and so with each resume. A round is one workflow.
  round integer NOT NULL DEFAULT 0,
  -- When Temporal was last asked to run that workflow.
  told_at timestamptz,
  -- False for a run that was missed, or canceled before its start: its data date is still to be run.
  counts boolean NOT NULL,
  -- The schedule's time, or else that of the request.
  due_at timestamptz NOT NULL,
  -- When it was last known to be wanted, which tells a stale campaign. Null for a backfill.
  fresh_at timestamptz,
  started_at timestamptz,
  -- Set for a canceled run only once its statements have stopped.
  ended_at timestamptz
);
CREATE INDEX runs_by_date ON runs (pipeline, data_date, id);
CREATE INDEX runs_open ON runs (data_date, id) WHERE ended_at IS NULL;
CREATE INDEX runs_troubled ON runs (id) WHERE status = 'failed' OR reason = 'missed';

CREATE TABLE run_steps (
  run uuid NOT NULL,
  -- In the definition's list of steps.
  position integer NOT NULL,
  status text NOT NULL
    CHECK (status IN ('pending', 'running', 'waiting', 'succeeded', 'failed', 'skipped', 'canceled')),
  -- Rises when a worker takes the step or an operator takes it away, which stops whoever had it.
  epoch integer NOT NULL DEFAULT 0,
  -- Rises when an operator has it done again.
  generation integer NOT NULL DEFAULT 1,
  -- Whether its units have been made.
  expanded boolean NOT NULL DEFAULT false,
  parallel integer,
  message text,
  started_at timestamptz,
  ended_at timestamptz,
  campaign uuid,
  approved_by text,
  -- FeedReport in core/domain/pipelines/run.ts.
  report jsonb,
  PRIMARY KEY (run, position)
);

-- One transaction on a source, or one HTTP call.
CREATE TABLE run_units (
  run uuid NOT NULL,
  position integer NOT NULL,
  unit integer NOT NULL,
  -- Its row of the step's forEach query.
  row jsonb NOT NULL,
  status text NOT NULL DEFAULT 'pending'
    CHECK (status IN ('pending', 'running', 'committing', 'succeeded', 'failed', 'unknown')),
  -- Names the attempt that holds the unit. No other may commit.
  token uuid,
  attempts integer NOT NULL DEFAULT 0,
  failures integer NOT NULL DEFAULT 0,
  -- That attempt's transaction in the source, and what tells whether the source has crashed since.
  xid text,
  source_life text,
  code integer,
  message text,
  -- Changes to the parameters, which take effect when the unit succeeds.
  updates jsonb,
  started_at timestamptz,
  ended_at timestamptz,
  PRIMARY KEY (run, position, unit)
) WITH (fillfactor = 70);

-- What jobs have set. A value holds for as long as the definition still says `base`.
CREATE TABLE pipeline_params (
  pipeline text NOT NULL,
  name text NOT NULL,
  value jsonb NOT NULL,
  base jsonb,
  PRIMARY KEY (pipeline, name)
);

-- The Schedules that Temporal has been given.
CREATE TABLE pipeline_schedules (
  pipeline text PRIMARY KEY,
  -- The cron expression and the zone.
  spec text NOT NULL,
  next_at timestamptz,
  ticked_at timestamptz
);

-- One reading of a campaign step's rows.
CREATE TABLE feeds (
  id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  -- pipeline/data date/step, which is also how its references begin.
  scope text NOT NULL,
  -- For the rows that are new, and for those held back. Neither counts as sent until it has started.
  campaign uuid NOT NULL,
  held_campaign uuid,
  created_at timestamptz NOT NULL DEFAULT now(),
  -- Its rows are gone. It stays, to tell a rerun that it cannot know who was texted.
  purged boolean NOT NULL DEFAULT false
);
CREATE INDEX feeds_scope ON feeds (scope, id);

CREATE TABLE feed_rows (
  feed integer NOT NULL,
  key text COLLATE "C" NOT NULL,
  -- Its place in the query's result, and so in its campaign's list.
  row integer NOT NULL,
  -- Why it is held back, and then its cells as a JSON array.
  held text CHECK (held IN ('changed', 'canceled', 'forgotten')),
  cells text,
  PRIMARY KEY (feed, key)
);
CREATE INDEX feed_rows_held ON feed_rows (feed, row) WHERE held IS NOT NULL;
