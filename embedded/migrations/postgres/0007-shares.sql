-- Jobs are ordered by the time that each account has used, and no longer by turns. Nothing was estimated for the jobs
-- that are waiting, so they count as long ones of equal cost.
drop index jobs_in_queue_order;
drop index jobs_queued_by_account;
alter table jobs drop column turn;
alter table jobs add column estimate_ms bigint not null default 3000;
alter table jobs add column work_class text collate "C" not null default 'long';
create index jobs_queued_by_account on jobs (account_id, family, queued_at, id) where status = 'queued';
create index jobs_quick_by_account on jobs (account_id, family, work_class, queued_at, id)
  where status = 'queued' and work_class = 'quick';

create table shares (
  family text collate "C" not null,
  account_id text collate "C" not null,
  used_ms bigint not null,
  first_job_id text collate "C" not null,
  unfinished bigint not null,
  primary key (family, account_id)
);
create index shares_in_order on shares (family, used_ms, first_job_id);
insert into shares
  select family, account_id, 0, min(id), count(*) from jobs where completed_at is null group by family, account_id;

-- No older node is connected, so whatever is running has been abandoned. It holds no lease that could lapse.
update jobs set status = 'queued', progress = 0 where completed_at is null and status <> 'queued';
