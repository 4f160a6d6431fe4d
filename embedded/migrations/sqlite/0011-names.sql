drop trigger search_input_added;
drop trigger search_input_removed;
drop trigger search_file_added;
drop trigger search_file_removed;
drop table search_recent;
drop table search_names;
drop table search_terms;
drop table search_trigrams;

-- The index of names, which src/store/names describes. A list is 'jobs' or 'files'.
create table search_segments (
  id text primary key,
  list text not null,
  account_id text not null,
  oldest_id text not null,
  newest_id text not null,
  weight integer not null,
  term_parts integer not null,
  is_group integer not null,
  group_id text not null,
  checked_at integer not null
) strict, without rowid;
create index search_segments_by_owner on search_segments (account_id, list, group_id, newest_id);

create table search_parts (
  segment_id text not null references search_segments (id) on delete cascade,
  part integer not null,
  content text not null,
  primary key (segment_id, part)
) strict;

-- The records that are in no segment yet. The sweep indexes them, those from before this migration included.
create table search_backlog (
  id text not null,
  list text not null,
  account_id text not null,
  primary key (id, list)
) strict, without rowid;

insert into search_backlog
select id, 'jobs', account_id from jobs join job_files on job_id = id where role = 'input' and position = 0
union all
select id, 'files', account_id from files;

create index search_backlog_by_owner on search_backlog (account_id, list, id);

-- A job is listed for as long as it has its first input.
create trigger search_job_added after insert on job_files when new.role = 'input' and new.position = 0 begin
  insert into search_backlog select id, 'jobs', account_id from jobs where id = new.job_id;
end;

create trigger search_job_removed after delete on job_files when old.role = 'input' and old.position = 0 begin
  delete from search_backlog where id = old.job_id and list = 'jobs';
end;

create trigger search_file_added after insert on files begin
  insert into search_backlog values (new.id, 'files', new.account_id);
end;

create trigger search_file_removed after delete on files begin
  delete from search_backlog where id = old.id and list = 'files';
end;
