-- A version's words never change. Every process holds all versions, so a send by template asks the database nothing.
CREATE TABLE templates (
  name text NOT NULL,
  version integer NOT NULL,
  text text NOT NULL,
  signature text,
  description text,
  state text NOT NULL CHECK (state IN ('draft', 'approved', 'retired')),
  PRIMARY KEY (name, version)
);

-- Its row lock guards its list and its releases.
CREATE TABLE campaigns (
  id uuid PRIMARY KEY,
  name text NOT NULL,
  client text NOT NULL,
  category text NOT NULL,
  -- With its blanks and its signature.
  text text NOT NULL,
  -- As name@version.
  template text,
  follows uuid,
  send_at timestamptz,
  rate_per_second float8,
  status text NOT NULL CHECK (status IN ('draft', 'scheduled', 'running', 'paused', 'completed', 'canceled')),
  list integer,
  -- Rises with each change to the draft.
  revision integer NOT NULL,
  -- Whoever made or changed the draft, and so cannot approve it.
  authors text[] NOT NULL,
  approved_by text,
  tested_at timestamptz,
  started_at timestamptz,
  -- Set for a canceled campaign only once all of its messages are marked.
  ended_at timestamptz,
  accepted integer NOT NULL,
  -- The last row that a release has passed.
  cursor integer NOT NULL,
  released integer NOT NULL,
  -- Rows that repeated an earlier message within the category's window, and rows canceled before their release.
  skipped integer NOT NULL,
  withdrawn integer NOT NULL,
  -- When its pace allows the next page; after the last page, when that was released.
  paced_until timestamptz
) WITH (fillfactor = 50);
CREATE INDEX campaigns_open ON campaigns (id) WHERE ended_at IS NULL;

-- The outbox to Temporal. A campaign has a note for as long as its workflow should be running.
CREATE TABLE campaign_notes (
  campaign uuid PRIMARY KEY,
  changes integer NOT NULL DEFAULT 1,
  told_changes integer NOT NULL DEFAULT 0,
  told_settings integer NOT NULL DEFAULT 0,
  told_at timestamptz NOT NULL DEFAULT '-infinity'
);

-- An upload fills a new list, which its last commit makes the campaign's.
CREATE TABLE campaign_lists (
  id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  campaign uuid NOT NULL,
  state text NOT NULL DEFAULT 'loading' CHECK (state IN ('loading', 'ready', 'dropped')),
  touched_at timestamptz NOT NULL DEFAULT now(),
  -- ListSummary in core/domain/recipients.ts.
  summary json
);
CREATE INDEX campaign_lists_campaign ON campaign_lists (campaign);

CREATE TABLE campaign_rows (
  list integer NOT NULL,
  -- As a spreadsheet shows it.
  row integer NOT NULL,
  state text NOT NULL CHECK (state IN ('accepted', 'repeated', 'rejected', 'withdrawn')),
  reason text,
  -- Of a repeated row, the first that has the same.
  repeats integer,
  recipient text COLLATE "C",
  account text COLLATE "C",
  text text,
  reference text,
  -- A JSON array, kept so that a changed text or a follow-up can use any column.
  cells text NOT NULL,
  PRIMARY KEY (list, row)
);

-- Which rows of a list can have a number or an account: see core/store/row-filters.ts.
CREATE TABLE campaign_row_filters (
  list integer NOT NULL REFERENCES campaign_lists ON DELETE CASCADE,
  first_row integer NOT NULL,
  last_row integer NOT NULL,
  bits bytea NOT NULL,
  PRIMARY KEY (list, first_row)
);

-- The message of each released row. Apart from the rows, so that a release rewrites none of them.
CREATE TABLE campaign_messages (
  list integer NOT NULL,
  row integer NOT NULL,
  message_id uuid NOT NULL,
  PRIMARY KEY (list, row)
);

-- Recipients that came as JSON, until they are made into a list.
CREATE TABLE campaign_pages (
  campaign uuid NOT NULL,
  page integer NOT NULL,
  names text[] NOT NULL,
  recipients json NOT NULL,
  PRIMARY KEY (campaign, page)
);
