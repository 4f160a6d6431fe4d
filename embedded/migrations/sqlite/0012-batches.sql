-- The files on an account's Convert page. A row goes when its upload does.
create table batch_items (
  account_id text not null references accounts (id),
  id text not null,
  file_id text not null references files (id) on delete cascade,
  stage text not null,
  round integer not null,
  settings text,
  secrets text,
  secret_keys text not null,
  fault text,
  run_at integer,
  job_id text,
  primary key (account_id, id)
) strict, without rowid;
create index batch_items_by_file on batch_items (file_id);
create index batch_items_waiting on batch_items (run_at) where run_at is not null;
