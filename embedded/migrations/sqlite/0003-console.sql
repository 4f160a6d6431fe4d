alter table accounts add column admin integer not null default 0;
update accounts set admin = 1 where name = 'admin';

create table passwords (
  account_id text primary key references accounts (id),
  hash text not null
) strict, without rowid;

-- Console sessions, and one-time links to set a password. Only a hash of each token is stored.
create table tickets (
  hash text primary key,
  account_id text not null references accounts (id),
  kind text not null,
  expires_at integer not null
) strict, without rowid;
create index tickets_by_account on tickets (account_id);
