-- A conversion becomes a job with one input and one convert step.

create table jobs (
  id text collate "C" primary key,
  account_id text collate "C" not null references accounts (id),
  kind text collate "C" not null,
  bulk_id text collate "C",
  family text collate "C" not null,
  steps text collate "C" not null,
  -- A copy of a conversion's target format, for lists to filter by.
  target text collate "C",
  secrets text collate "C",
  secret_keys text collate "C" not null,
  output_name text collate "C",
  tag text collate "C",
  preserve_metadata boolean not null,
  priority bigint not null,
  webhook_url text collate "C",
  bulk_webhook_url text collate "C",
  turn bigint not null,
  run_at bigint not null,
  status text collate "C" not null,
  progress bigint not null,
  attempts bigint not null,
  claim bigint not null,
  error_code text collate "C",
  error_message text collate "C",
  warnings text collate "C" not null,
  outage_since bigint,
  queued_at bigint not null,
  started_at bigint,
  completed_at bigint
);

-- A job's inputs, assets and outputs. A row outlives its file, so file_id is not a foreign key.
create table job_files (
  job_id text collate "C" not null references jobs (id) on delete cascade,
  role text collate "C" not null,
  position bigint not null,
  file_id text collate "C" not null,
  name text collate "C" not null,
  mime text collate "C" not null,
  primary key (job_id, role, position)
);

-- A target and a preset are ids from the catalog, so they need no escaping. The options are a JSON object.
insert into jobs
select
  id, account_id, 'conversion', bulk_id, family,
  '[{"op":"convert","to":"' || target || '","preset":"' || preset || '"'
    || case when options = '{}' then '}' else ',' || substr(options, 2) end || ']',
  target, secrets, secret_keys, null, null, preserve_metadata <> 0, priority, webhook_url, bulk_webhook_url,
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

alter table files add column facts text collate "C";

alter table accounts
  alter column admin drop default,
  alter column admin type boolean using admin <> 0,
  alter column admin set default false,
  alter column disabled type boolean using disabled <> 0;

alter table discards rename to pending_deletions;
alter table receipts rename to idempotency_records;
alter index receipts_by_expiry rename to idempotency_records_by_expiry;

-- Without statistics the planner would treat the new tables as empty until autovacuum reaches them.
analyze jobs, job_files;
