-- The running totals every few seconds of the last half hour. Their differences are the live rates.
CREATE TABLE traffic_samples (
  at timestamptz PRIMARY KEY,
  accepted bigint NOT NULL,
  parts bigint NOT NULL,
  delivered bigint NOT NULL,
  failed bigint NOT NULL
);
