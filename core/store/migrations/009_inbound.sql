-- The parts of each recent text from a handset: while they wait for each other, and then to know a repeat.
CREATE TABLE inbound_parts (
  key text COLLATE "C" PRIMARY KEY,
  first_at timestamptz NOT NULL,
  channel text NOT NULL,
  sender text NOT NULL,
  recipient text NOT NULL,
  total smallint NOT NULL,
  -- [{number, encoding, data}], with the bytes in base64.
  pieces json NOT NULL,
  passed boolean NOT NULL
);
CREATE INDEX inbound_parts_age ON inbound_parts (passed, first_at);

-- Ids begin with their time, as those of messages do.
CREATE TABLE inbound_messages (
  id uuid PRIMARY KEY,
  channel text NOT NULL,
  sender text COLLATE "C" NOT NULL,
  recipient text NOT NULL,
  text text NOT NULL,
  incomplete boolean NOT NULL,
  keyword text,
  deadline timestamptz NOT NULL,
  held_until timestamptz NOT NULL,
  outcome text,
  error text,
  reply uuid,
  answered_at timestamptz,
  CONSTRAINT answered_with_outcome CHECK ((outcome IS NULL) = (answered_at IS NULL))
);
CREATE INDEX inbound_messages_sender ON inbound_messages (sender, id);
CREATE INDEX inbound_messages_keyword ON inbound_messages (keyword, id);
CREATE INDEX inbound_messages_unusual ON inbound_messages (outcome, id) WHERE outcome <> 'answered';
CREATE INDEX inbound_messages_replied ON inbound_messages (sender, answered_at) WHERE reply IS NOT NULL;

-- The outbox to Temporal: inbound messages whose workflow has yet to start.
CREATE TABLE inbound_notes (
  id uuid PRIMARY KEY,
  answered boolean NOT NULL DEFAULT false
);
CREATE INDEX inbound_notes_order ON inbound_notes (answered, id);

CREATE TABLE subscriptions (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  number text COLLATE "C" NOT NULL,
  -- Empty for a subscription of the number alone.
  account text COLLATE "C" NOT NULL,
  category text NOT NULL,
  -- The utility vouches that the number belongs to the account. A keyword never sets this.
  binds boolean NOT NULL,
  since timestamptz NOT NULL DEFAULT now(),
  UNIQUE (number, account, category)
);
CREATE INDEX subscriptions_account ON subscriptions (account);

-- A row for one category overrides the number's row for all, whose category is empty.
CREATE TABLE opt_outs (
  number text COLLATE "C" NOT NULL,
  category text NOT NULL,
  stopped boolean NOT NULL,
  PRIMARY KEY (number, category)
);

-- Every consent and withdrawal, written with the change that it made.
CREATE TABLE consents (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  at timestamptz NOT NULL DEFAULT now(),
  number text COLLATE "C" NOT NULL,
  account text NOT NULL,
  category text NOT NULL,
  action text NOT NULL CHECK (action IN ('subscribe', 'unsubscribe', 'stop', 'start')),
  via text NOT NULL CHECK (via IN ('api', 'file', 'keyword')),
  -- A key's name, or the id of the customer's own text.
  actor text NOT NULL,
  evidence text
);
CREATE INDEX consents_number ON consents (number, id);
CREATE INDEX consents_account ON consents (account);

UPDATE settings SET value = value || '{"kind": "subscribed"}' WHERE kind = 'categories' AND name IN ('bill', 'direct-debit');
INSERT INTO settings (kind, name, value) VALUES ('inbound-rules', 'default', '{}');
