-- A conversion becomes a job with one input and one convert step.

create table jobs (
  id text primary key,
  account_id text not null references accounts (id),
  kind text not null,
  bulk_id text,
  family text not null,
  steps text not null,
  -- A copy of a conversion's target format, for lists to filter by.
  target text,
  secrets text,
  secret_keys text not null,
  output_name text,
  tag text,
  preserve_metadata integer not null,
  priority integer not null,
  webhook_url text,
  bulk_webhook_url text,
  turn integer not null,
  run_at integer not null,
  status text not null,
  progress integer not null,
  attempts integer not null,
  claim integer not null,
  error_code text,
  error_message text,
  warnings text not null,
  outage_since integer,
  queued_at integer not null,
  started_at integer,
  completed_at integer
) strict;

-- A job's inputs, assets and outputs. A row outlives its file, so file_id is not a foreign key.
create table job_files (
  job_id text not null references jobs (id) on delete cascade,
  role text not null,
  position integer not null,
  file_id text not null,
  name text not null,
  mime text not null,
  primary key (job_id, role, position)
) strict, without rowid;

-- A target and a preset are ids from the catalog, so they need no escaping. The options are a JSON object.
insert into jobs
select
  id, account_id, 'conversion', bulk_id, family,
  '[{"op":"convert","to":"' || target || '","preset":"' || preset || '"'
    || case when options = '{}' then '}' else ',' || substr(options, 2) end || ']',
  target, secrets, secret_keys, null, null, preserve_metadata, priority, webhook_url, bulk_webhook_url,
  turn, run_at, status, progress, attempts, claim, error_code, error_message, warnings,
  outage_since, queued_at, started_at, completed_at
from conversions;

insert into job_files
select id, 'input', 0, input_file_id, input_name, source_mime from conversions;

-- The name and type of an output that has been deleted were never recorded.
insert into job_files
select conversions.id, 'output', 0, output_file_id, coalesce(files.name, ''), coalesce(files.mime, '')
from conversions left join files on files.id = output_file_id
where output_file_id is not null;

drop table conversions;

create index jobs_in_queue_order on jobs (family, priority, turn, id) where status = 'queued';
create index jobs_queued_by_account on jobs (account_id, family, turn) where status = 'queued';
create index jobs_by_run_at on jobs (family, run_at) where status = 'queued';
create index jobs_unfinished on jobs (id) where completed_at is null;
create index jobs_by_end on jobs (completed_at) where completed_at is not null;
create index jobs_by_account on jobs (account_id, id);
create index jobs_by_bulk on jobs (bulk_id) where bulk_id is not null;
create index job_files_by_file on job_files (file_id) where role <> 'output';

alter table files add column facts text;

alter table discards rename to pending_deletions;
alter table receipts rename to idempotency_records;
drop index receipts_by_expiry;
create index idempotency_records_by_expiry on idempotency_records (expires_at);
