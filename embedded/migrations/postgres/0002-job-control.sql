alter table conversions add column webhook_url text collate "C";
alter table conversions add column bulk_webhook_url text collate "C";
create index conversions_by_account on conversions (account_id, id);
create index conversions_by_bulk on conversions (bulk_id) where bulk_id is not null;
create index files_by_account on files (account_id, id);

-- The first answer to a request that carried an Idempotency-Key.
create table receipts (
  account_id text collate "C" not null references accounts (id),
  name text collate "C" not null,
  fingerprint text collate "C" not null,
  reply text collate "C" not null,
  expires_at bigint not null,
  primary key (account_id, name)
);
create index receipts_by_expiry on receipts (expires_at);

create table deliveries (
  id text collate "C" primary key,
  account_id text collate "C" not null references accounts (id),
  subject_id text collate "C" not null,
  url text collate "C" not null,
  event text collate "C" not null,
  payload text collate "C" not null,
  status text collate "C" not null,
  attempts text collate "C" not null,
  next_at bigint,
  created_at bigint not null
);
create index deliveries_due on deliveries (next_at) where next_at is not null;
create index deliveries_by_account on deliveries (account_id, id);
create index deliveries_by_age on deliveries (created_at);
