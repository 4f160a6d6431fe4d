-- Each filter of a list has an index that ends in the id, so that a page is read from its end.
drop index jobs_by_account;
create index jobs_by_account on jobs (account_id, kind, id);
create index jobs_by_status on jobs (account_id, kind, status, family, id);
create index jobs_by_target on jobs (account_id, kind, target, status, family, id) where target is not null;
create index jobs_by_tag on jobs (account_id, kind, tag, status, family, id) where tag is not null;
drop index jobs_by_bulk;
create index jobs_by_bulk on jobs (bulk_id, id) where bulk_id is not null;
drop index job_files_by_file;
create index job_files_by_file on job_files (file_id, job_id) where role <> 'output';
create index files_by_type on files (account_id, mime, id);
create index deliveries_by_status on deliveries (account_id, status, id);
create index deliveries_by_subject on deliveries (subject_id, id);

-- How many jobs ended in each period of 150 seconds, and of an hour. A job with no error has the code ''.
create table ending_counts (
  period_ms bigint not null,
  starts_at bigint not null,
  status text collate "C" not null,
  error_code text collate "C" not null,
  count bigint not null,
  primary key (period_ms, starts_at, status, error_code)
);

insert into ending_counts
select 150000, completed_at / 150000 * 150000, status, coalesce(error_code, ''), count(*)
from jobs where completed_at is not null group by 2, 3, 4;

insert into ending_counts
select 3600000, starts_at / 3600000 * 3600000, status, error_code, sum(count)
from ending_counts group by 2, 3, 4;

-- The index of names. Where pg_trgm is missing or not allowed, a search gives the same answer more slowly.
do $$
begin
  create extension if not exists pg_trgm;
  create index search_inputs on job_files using gin (lower(name) gin_trgm_ops)
    with (gin_pending_list_limit = 256) where role = 'input';
  create index search_files on files using gin (lower(name) gin_trgm_ops) with (gin_pending_list_limit = 256);
exception when insufficient_privilege or undefined_file or undefined_object or feature_not_supported then
  raise warning 'Names are not indexed: %', sqlerrm;
end $$;

-- Each character of a name, and each two in a row. These find the text that pg_trgm cannot.
-- The cost keeps the planner from calling it for every row of a table.
create function search_pairs(name text) returns text[] language plpgsql immutable strict parallel safe cost 1000 as $$
declare
  pairs text[] := string_to_array(name, null);
begin
  for place in 1 .. length(name) - 1 loop
    pairs := pairs || substr(name, place, 2);
  end loop;
  return pairs;
end $$;

create index search_input_pairs on job_files using gin (search_pairs(lower(name)))
  with (gin_pending_list_limit = 256) where role = 'input';
create index search_file_pairs on files using gin (search_pairs(lower(name))) with (gin_pending_list_limit = 256);

analyze jobs, job_files, files;
