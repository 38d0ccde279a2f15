-- What the sweep knows of the Temporal store that holds our workflows.
CREATE TABLE temporal_store (
  one_row boolean PRIMARY KEY DEFAULT true CHECK (one_row),
  -- Temporal's own id of the namespace. One that is made again under the same name has another.
  namespace_id text NOT NULL,
  -- After a loss, the unfinished messages above this id have yet to be given new workflows.
  restart_after uuid,
  -- Workflows that were terminated before this have been seen to.
  swept_until timestamptz NOT NULL DEFAULT 'epoch'
);

CREATE INDEX inbound_messages_unanswered ON inbound_messages (id) WHERE outcome IS NULL;
