-- Times are milliseconds since the Unix epoch. Ids are version 7 UUIDs, so they sort by age.

create table settings (
  name text primary key,
  value text not null
) strict, without rowid;

-- Running totals that would otherwise take a table scan.
create table counters (
  name text primary key,
  value integer not null
) strict, without rowid;

create table accounts (
  id text primary key,
  name text not null unique,
  tier text not null,
  disabled integer not null,
  created_at integer not null
) strict, without rowid;

create table api_keys (
  id text primary key,
  account_id text not null references accounts (id),
  prefix text not null unique,
  hash text not null unique,
  scopes text not null,
  requests_per_minute integer,
  conversions_per_minute integer,
  created_at integer not null,
  last_used_at integer,
  revoked_at integer
) strict;

create table rate_buckets (
  id text primary key,
  tokens real not null,
  at integer not null
) strict, without rowid;

create table daily_counts (
  account_id text primary key references accounts (id),
  day integer not null,
  conversions integer not null
) strict, without rowid;

create table reservations (
  id text primary key,
  account_id text not null references accounts (id),
  storage_key text not null,
  upload_token text not null,
  size_bytes integer not null,
  expires_at integer not null
) strict;
create index reservations_by_expiry on reservations (expires_at);

create table files (
  id text primary key,
  account_id text not null references accounts (id),
  storage_key text not null,
  name text not null,
  mime text not null,
  size_bytes integer not null,
  sha256 text,
  scanned_with text,
  created_at integer not null,
  expires_at integer not null
) strict;
create index files_by_expiry on files (expires_at);

-- Objects that no file owns, or owns yet. A row is written before its object can be orphaned.
create table discards (
  storage_key text primary key,
  upload_token text,
  remove_at integer not null
) strict, without rowid;

create table conversions (
  id text primary key,
  account_id text not null references accounts (id),
  bulk_id text,
  input_file_id text not null,
  input_name text not null,
  family text not null,
  source_mime text not null,
  target text not null,
  preset text not null,
  options text not null,
  secrets text,
  secret_keys text not null,
  preserve_metadata integer not null,
  priority integer not null,
  turn integer not null,
  run_at integer not null,
  status text not null,
  progress integer not null,
  attempts integer not null,
  claim integer not null,
  error_code text,
  error_message text,
  warnings text not null,
  output_file_id text,
  outage_since integer,
  queued_at integer not null,
  started_at integer,
  completed_at integer
) strict;
create index conversions_in_line on conversions (family, priority, turn, id) where status = 'queued';
create index conversions_in_line_by_account on conversions (account_id, family, turn) where status = 'queued';
create index conversions_by_run_at on conversions (family, run_at) where status = 'queued';
create index conversions_unfinished on conversions (input_file_id) where completed_at is null;
create index conversions_by_end on conversions (completed_at) where completed_at is not null;

create table audit (
  id text primary key,
  at integer not null,
  event text not null,
  account text,
  details text not null
) strict;
