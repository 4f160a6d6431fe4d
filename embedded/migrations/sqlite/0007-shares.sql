-- Jobs are ordered by the time that each account has used, and no longer by turns. Nothing was estimated for the jobs
-- that are waiting, so they count as long ones of equal cost.
drop index jobs_in_queue_order;
drop index jobs_queued_by_account;
alter table jobs drop column turn;
alter table jobs add column estimate_ms integer not null default 3000;
alter table jobs add column work_class text not null default 'long';
create index jobs_queued_by_account on jobs (account_id, family, queued_at, id) where status = 'queued';
create index jobs_quick_by_account on jobs (account_id, family, work_class, queued_at, id)
  where status = 'queued' and work_class = 'quick';

create table shares (
  family text not null,
  account_id text not null,
  used_ms integer not null,
  first_job_id text not null,
  unfinished integer not null,
  primary key (family, account_id)
) strict, without rowid;
create index shares_in_order on shares (family, used_ms, first_job_id);
insert into shares
  select family, account_id, 0, min(id), count(*) from jobs where completed_at is null group by family, account_id;
