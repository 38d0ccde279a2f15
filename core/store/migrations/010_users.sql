-- Every name that has ever acted. Messages, references and the audit log go by name, so a row outlives its owner.
CREATE TABLE actors (
  -- Without case or width, so that no name can pass for another.
  folded text PRIMARY KEY,
  name text NOT NULL UNIQUE,
  kind text NOT NULL CHECK (kind IN ('user', 'key', 'client')),
  -- Of a key: everyone who has made it, directly or through other keys.
  makers text[] NOT NULL DEFAULT '{}'
);

CREATE TABLE users (
  name text PRIMARY KEY REFERENCES actors (name),
  role text NOT NULL CHECK (role IN ('viewer', 'operator', 'admin')),
  -- Null until a link has been used.
  password_hash text,
  -- Who was given the user's latest link, and so could have used it.
  linked_by text,
  linked_at timestamptz,
  created_at timestamptz NOT NULL DEFAULT now(),
  signed_in_at timestamptz
);

-- One-time links that set a password. One without a name makes the first administrator.
CREATE TABLE user_links (
  hash text PRIMARY KEY,
  name text UNIQUE REFERENCES users ON DELETE CASCADE,
  expires_at timestamptz NOT NULL
);

CREATE TABLE sessions (
  hash text PRIMARY KEY,
  name text NOT NULL REFERENCES users ON DELETE CASCADE,
  started_at timestamptz NOT NULL DEFAULT now(),
  used_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX sessions_name ON sessions (name);

-- Browsers in which a user has signed in. They have attempts of their own, which no stranger can spend.
CREATE TABLE user_browsers (
  name text NOT NULL REFERENCES users ON DELETE CASCADE,
  hash text NOT NULL,
  used_at timestamptz NOT NULL DEFAULT now(),
  PRIMARY KEY (name, hash)
);

CREATE TABLE password_attempts (
  counter text PRIMARY KEY,
  spent integer NOT NULL,
  ends_at timestamptz NOT NULL
);
CREATE INDEX password_attempts_end ON password_attempts (ends_at);
