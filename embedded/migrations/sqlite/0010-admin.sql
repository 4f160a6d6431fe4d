-- An earlier entry gets an actor only where its details or its event prove who it was.
alter table audit add column actor text not null default 'not recorded';
update audit set actor = coalesce(
  json_extract(details, '$.by'),
  case
    when event = 'password.set' then account
    when event = 'file.quarantined' then 'virus scanner'
    when event in ('backup.created', 'backup.restored', 'database.migrated') then 'command line'
  end,
  'not recorded'
);

-- Entries are few and are never deleted, so every combination of the filters has an index.
create index audit_by_time on audit (at, id);
create index audit_by_event on audit (event, at, id);
create index audit_by_account on audit (account, at, id);
create index audit_by_actor on audit (actor, at, id);
create index audit_by_account_event on audit (account, event, at, id);
create index audit_by_actor_event on audit (actor, event, at, id);
create index audit_by_account_actor on audit (account, actor, at, id);
create index audit_by_account_actor_event on audit (account, actor, event, at, id);

alter table api_keys add column label text;

create index jobs_failed on jobs (completed_at) where status = 'failed';

-- The nodes of a cluster that do not scan files or have no sandbox. Each renews its row while it runs.
create table weak_nodes (
  id text primary key,
  name text not null,
  unscanned text,
  unsandboxed text,
  seen_at integer not null
) strict;
