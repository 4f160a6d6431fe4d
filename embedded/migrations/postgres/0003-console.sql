alter table accounts add column admin bigint not null default 0;
update accounts set admin = 1 where name = 'admin';

create table passwords (
  account_id text collate "C" primary key references accounts (id),
  hash text collate "C" not null
);

-- Console sessions, and one-time links to set a password. Only a hash of each token is stored.
create table tickets (
  hash text collate "C" primary key,
  account_id text collate "C" not null references accounts (id),
  kind text collate "C" not null,
  expires_at bigint not null
);
create index tickets_by_account on tickets (account_id);
