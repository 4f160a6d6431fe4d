drop index if exists search_inputs, search_files, search_input_pairs, search_file_pairs;
drop function search_pairs;

-- The index of names, which src/store/names describes. A list is 'jobs' or 'files'.
create table search_segments (
  id text collate "C" primary key,
  list text collate "C" not null,
  account_id text collate "C" not null,
  oldest_id text collate "C" not null,
  newest_id text collate "C" not null,
  weight bigint not null,
  term_parts bigint not null,
  is_group boolean not null,
  group_id text collate "C" not null,
  checked_at bigint not null
);
create index search_segments_by_owner on search_segments (account_id, list, group_id, newest_id);

create table search_parts (
  segment_id text collate "C" not null references search_segments (id) on delete cascade,
  part bigint not null,
  content text collate "C" not null,
  primary key (segment_id, part)
);

-- The records that are in no segment yet. The sweep indexes them, those from before this migration included.
create table search_backlog (
  id text collate "C" not null,
  list text collate "C" not null,
  account_id text collate "C" not null,
  primary key (id, list)
);

insert into search_backlog
select id, 'jobs', account_id from jobs join job_files on job_id = id where role = 'input' and position = 0
union all
select id, 'files', account_id from files;

create index search_backlog_by_owner on search_backlog (account_id, list, id);

-- A job is listed for as long as it has its first input.
create function search_job_added() returns trigger language plpgsql as $$
begin
  insert into search_backlog select id, 'jobs', account_id from jobs where id = new.job_id;
  return null;
end $$;
create trigger search_job_added after insert on job_files for each row
  when (new.role = 'input' and new.position = 0) execute function search_job_added();

create function search_job_removed() returns trigger language plpgsql as $$
begin
  delete from search_backlog where id = old.job_id and list = 'jobs';
  return null;
end $$;
create trigger search_job_removed after delete on job_files for each row
  when (old.role = 'input' and old.position = 0) execute function search_job_removed();

create function search_file_added() returns trigger language plpgsql as $$
begin
  insert into search_backlog values (new.id, 'files', new.account_id);
  return null;
end $$;
create trigger search_file_added after insert on files for each row
  execute function search_file_added();

create function search_file_removed() returns trigger language plpgsql as $$
begin
  delete from search_backlog where id = old.id and list = 'files';
  return null;
end $$;
create trigger search_file_removed after delete on files for each row
  execute function search_file_removed();

analyze search_backlog;
