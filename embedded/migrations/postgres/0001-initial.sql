-- Times are milliseconds since the Unix epoch. Ids are version 7 UUIDs, so they sort by age.
-- Text is collated as "C", so that it sorts by its bytes as in SQLite, whatever the server's locale.

create table settings (
  name text collate "C" primary key,
  value text collate "C" not null
);

-- Running totals that would otherwise take a table scan.
create table counters (
  name text collate "C" primary key,
  value bigint not null
);

create table accounts (
  id text collate "C" primary key,
  name text collate "C" not null unique,
  tier text collate "C" not null,
  disabled bigint not null,
  created_at bigint not null
);

create table api_keys (
  id text collate "C" primary key,
  account_id text collate "C" not null references accounts (id),
  prefix text collate "C" not null unique,
  hash text collate "C" not null unique,
  scopes text collate "C" not null,
  requests_per_minute bigint,
  conversions_per_minute bigint,
  created_at bigint not null,
  last_used_at bigint,
  revoked_at bigint
);

create table rate_buckets (
  id text collate "C" primary key,
  tokens double precision not null,
  at bigint not null
);

create table daily_counts (
  account_id text collate "C" primary key references accounts (id),
  day bigint not null,
  conversions bigint not null
);

create table reservations (
  id text collate "C" primary key,
  account_id text collate "C" not null references accounts (id),
  storage_key text collate "C" not null,
  upload_token text collate "C" not null,
  size_bytes bigint not null,
  expires_at bigint not null
);
create index reservations_by_expiry on reservations (expires_at);

create table files (
  id text collate "C" primary key,
  account_id text collate "C" not null references accounts (id),
  storage_key text collate "C" not null,
  name text collate "C" not null,
  mime text collate "C" not null,
  size_bytes bigint not null,
  sha256 text collate "C",
  scanned_with text collate "C",
  created_at bigint not null,
  expires_at bigint not null
);
create index files_by_expiry on files (expires_at);

-- Objects that no file owns, or owns yet. A row is written before its object can be orphaned.
create table discards (
  storage_key text collate "C" primary key,
  upload_token text collate "C",
  remove_at bigint not null
);

create table conversions (
  id text collate "C" primary key,
  account_id text collate "C" not null references accounts (id),
  bulk_id text collate "C",
  input_file_id text collate "C" not null,
  input_name text collate "C" not null,
  family text collate "C" not null,
  source_mime text collate "C" not null,
  target text collate "C" not null,
  preset text collate "C" not null,
  options text collate "C" not null,
  secrets text collate "C",
  secret_keys text collate "C" not null,
  preserve_metadata bigint not null,
  priority bigint not null,
  turn bigint not null,
  run_at bigint not null,
  status text collate "C" not null,
  progress bigint not null,
  attempts bigint not null,
  claim bigint not null,
  error_code text collate "C",
  error_message text collate "C",
  warnings text collate "C" not null,
  output_file_id text collate "C",
  outage_since bigint,
  queued_at bigint not null,
  started_at bigint,
  completed_at bigint
);
create index conversions_in_line on conversions (family, priority, turn, id) where status = 'queued';
create index conversions_in_line_by_account on conversions (account_id, family, turn) where status = 'queued';
create index conversions_by_run_at on conversions (family, run_at) where status = 'queued';
create index conversions_unfinished on conversions (input_file_id) where completed_at is null;
create index conversions_by_end on conversions (completed_at) where completed_at is not null;

create table audit (
  id text collate "C" primary key,
  at bigint not null,
  event text collate "C" not null,
  account text collate "C",
  details text collate "C" not null
);
