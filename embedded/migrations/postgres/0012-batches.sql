-- The files on an account's Convert page. A row goes when its upload does.
create table batch_items (
  account_id text collate "C" not null references accounts (id),
  id text collate "C" not null,
  file_id text collate "C" not null references files (id) on delete cascade,
  stage text collate "C" not null,
  round bigint not null,
  settings text collate "C",
  secrets text collate "C",
  secret_keys text collate "C" not null,
  fault text collate "C",
  run_at bigint,
  job_id text collate "C",
  primary key (account_id, id)
);
create index batch_items_by_file on batch_items (file_id);
create index batch_items_waiting on batch_items (run_at) where run_at is not null;
