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
  period_ms integer not null,
  starts_at integer not null,
  status text not null,
  error_code text not null,
  count integer not null,
  primary key (period_ms, starts_at, status, error_code)
) strict, without rowid;

insert into ending_counts
select 150000, completed_at / 150000 * 150000, status, coalesce(error_code, ''), count(*)
from jobs where completed_at is not null group by 2, 3, 4;

insert into ending_counts
select 3600000, starts_at / 3600000 * 3600000, status, error_code, sum(count)
from ending_counts group by 2, 3, 4;

-- The index of names. Only SQLite has the tables that start with search_, and only these triggers write them.
-- An owner is a file, or a job that has an input of that name.
-- A name is kept in lower case and with two spaces after it, so that each of its characters begins a trigram.
create table search_names (
  entry integer primary key,
  owner_id text not null,
  name text not null
) strict;

insert into search_names (owner_id, name)
select job_id, lower(name) || '  ' from job_files join jobs on jobs.id = job_id where role = 'input' and kind <> 'transient'
union all
select id, lower(name) || '  ' from files;

create index search_names_by_owner on search_names (owner_id);

create virtual table search_trigrams using fts5 (
  name, content = search_names, content_rowid = entry,
  tokenize = 'trigram case_sensitive 1', detail = none, columnsize = 0
);
insert into search_trigrams (search_trigrams) values ('rebuild');

-- The same index, as rows that are sorted by trigram.
create virtual table search_terms using fts5vocab (search_trigrams, instance);

create trigger search_name_added after insert on search_names begin
  insert into search_trigrams (rowid, name) values (new.entry, new.name);
end;

create trigger search_name_removed after delete on search_names begin
  insert into search_trigrams (search_trigrams, rowid, name) values ('delete', old.entry, old.name);
end;

-- Names wait here and are indexed 64 at a time, which costs a fraction of indexing each in its own commit.
-- Those from Gotenberg's port are not lasting. They are never indexed, because the index keeps traces of what it held.
create table search_recent (
  lasting integer not null,
  owner_id text not null,
  name text not null,
  primary key (lasting, owner_id, name)
) strict, without rowid;

create trigger search_batch_full after insert on search_recent
when (select count(*) from search_recent where lasting = 1) >= 64 begin
  insert into search_names (owner_id, name) select owner_id, lower(name) || '  ' from search_recent where lasting = 1;
  delete from search_recent where lasting = 1;
end;

create trigger search_input_added after insert on job_files when new.role = 'input' begin
  insert or ignore into search_recent select kind <> 'transient', id, new.name from jobs where id = new.job_id;
end;

create trigger search_input_removed after delete on job_files when old.role = 'input' begin
  delete from search_recent where lasting in (0, 1) and owner_id = old.job_id;
  delete from search_names where owner_id = old.job_id;
end;

-- A file from Gotenberg's port is leased for a minute at a time.
create trigger search_file_added after insert on files begin
  insert or ignore into search_recent values (new.expires_at - new.created_at > 600000, new.id, new.name);
end;

create trigger search_file_removed after delete on files begin
  delete from search_recent where lasting in (0, 1) and owner_id = old.id;
  delete from search_names where owner_id = old.id;
end;
