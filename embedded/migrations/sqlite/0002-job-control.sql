alter table conversions add column webhook_url text;
alter table conversions add column bulk_webhook_url text;
create index conversions_by_account on conversions (account_id, id);
create index conversions_by_bulk on conversions (bulk_id) where bulk_id is not null;
create index files_by_account on files (account_id, id);

-- The first answer to a request that carried an Idempotency-Key.
create table receipts (
  account_id text not null references accounts (id),
  name text not null,
  fingerprint text not null,
  reply text not null,
  expires_at integer not null,
  primary key (account_id, name)
) strict;
create index receipts_by_expiry on receipts (expires_at);

create table deliveries (
  id text primary key,
  account_id text not null references accounts (id),
  subject_id text not null,
  url text not null,
  event text not null,
  payload text not null,
  status text not null,
  attempts text not null,
  next_at integer,
  created_at integer not null
) strict;
create index deliveries_due on deliveries (next_at) where next_at is not null;
create index deliveries_by_account on deliveries (account_id, id);
create index deliveries_by_age on deliveries (created_at);
