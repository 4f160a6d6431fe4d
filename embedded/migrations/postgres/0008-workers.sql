-- What a worker must have installed to be given the job, as a JSON list.
alter table jobs add column needs text collate "C" not null default '[]';

-- The attempt that is writing a staged object. Once it is over, the object can go.
alter table pending_deletions add column job_id text collate "C";
alter table pending_deletions add column claim bigint;
create index pending_deletions_staged on pending_deletions (job_id) where job_id is not null;
